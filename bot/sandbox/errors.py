"""How Slack says no."""


class Refusal(Exception):
    """One of Slack's error codes, and what exactly was wrong where Slack would say."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}" if detail else code)
        self.code = code
        self.detail = detail
