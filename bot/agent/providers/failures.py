"""Sorts a server's errors by what can be done about them."""

import re
from typing import Any

from bot.agent.model import ModelFailure, Outage, PromptRefused, PromptTooLong

# Servers agree on no error codes, so these are sought in an error's code, type and message alike.
BILLING = re.compile(r"insufficient_quota|credit.balance|(spend|usage)_limit")
WRONG_ROUTE = re.compile(r"reasoning_effort|v1/responses")
TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|maximum number of tokens")
FILTERED = re.compile(r"content_filter|invalid_prompt|_policy")
MISCONFIGURED = re.compile(
    r"api.key|model_not_found|(valid|unknown) model|(unknown|unsupported)_parameter"
    r"|support tools|tools param|tool.choice"
)
CONVERSATION_PARAMS = ("messages", "input", "prompt")
# A server's prose may quote the key or the customer. Only a bare code is safe to repeat.
BARE_CODE = re.compile(r"[a-z_]{1,40}")
ADVICE = {
    401: "check the API key",
    403: "check what the API key may use",
    404: "check the model's name and the base URL",
}


class Hiccup(Outage):
    """An outage that may be over in a moment."""

    def __init__(self, cause: str, retry_after: float = 0.0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class WrongRoute(Outage):
    """The model wants another reasoning effort, or the other API."""


def failure(status: int, body: object, retry_after: float = 0.0) -> ModelFailure:
    # llama.cpp answers 500 to tools that it was not started for, and to what a chat template refuses.
    if status == 500 and "jinja" in str(body).lower():
        status = 400
    sorted_out = _sort(status, body, retry_after)
    # A conversation that is too long is often explained in terms of the limit on its reply.
    if status in (400, 422) and not isinstance(sorted_out, PromptTooLong):
        sorted_out.server_said = str(body).lower()
    return sorted_out


def _sort(status: int, body: object, retry_after: float) -> ModelFailure:
    error = _error_in(body)
    code, kind, param, message = (str(error.get(key) or "") for key in ("code", "type", "param", "message"))
    said = f"{code} {kind} {param} {message}".lower()
    details = [word for word in (code or kind, param) if BARE_CODE.fullmatch(word)]
    cause = ", ".join([f"The model's server answered {status}", *details])

    if BILLING.search(said):
        return Outage(f"{cause}: check the account's credit and spending limits")
    if status in (400, 404, 422) and WRONG_ROUTE.search(said):
        return WrongRoute(f"{cause}: the model does not take tools on this API")
    if status == 413 or (status in (200, 400, 422) and TOO_LONG.search(said)):
        return PromptTooLong(f"{cause}: the conversation is too long")
    if status in (200, 400) and FILTERED.search(said):
        return PromptRefused(cause)
    if status in (400, 422):
        about_settings = MISCONFIGURED.search(said) or (param and not param.startswith(CONVERSATION_PARAMS))
        return Outage(f"{cause}: check the model settings") if about_settings else PromptRefused(cause)
    if status in (409, 429) or (status >= 500 and status != 504):
        return Hiccup(cause, retry_after)
    if status == 200:
        return Outage(f"{cause}: an error came in place of a reply")
    return Outage(f"{cause}: {ADVICE[status]}" if status in ADVICE else cause)


def _error_in(body: object) -> dict[str, Any]:
    match body:
        case [first, *_]:  # Gemini wraps its errors in a list.
            return _error_in(first)
        case {"error": error} if error:
            return _error_in(error)
        case dict():
            return body
        case _:
            return {"message": body}
