"""What a subcommand is given, and how it asks before it acts."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256

from bot.cards.screens import Screen
from bot.slack.blocks import Card, Modal
from bot.slack.desk import Desk
from shop.storage.tx import Tx


class Unconfirmed(Exception):
    """Undoes all that the subcommand did, and shows its preview with a Confirm button."""

    def __init__(self, preview: Card, digest: str) -> None:
        self.preview = preview
        self.digest = digest


@dataclass(frozen=True)
class Invocation:
    desk: Desk
    user: str
    # What follows the subcommand's name.
    text: str
    # The digest of the preview on which Confirm was pressed.
    confirmed: str = ""

    def confirm(self, preview: Card) -> None:
        """Returns only if this very preview was confirmed. If things have changed since, it is shown afresh."""
        digest = sha256(repr(preview).encode()).hexdigest()[:16]
        if digest != self.confirmed:
            raise Unconfirmed(preview, digest)


Answer = Card | Modal | Screen
Handler = Callable[[Tx, Invocation], Awaitable[Answer]]


def opens(name: str) -> Handler:
    async def handler(tx: Tx, call: Invocation) -> Screen:
        return Screen(name=name)

    return handler
