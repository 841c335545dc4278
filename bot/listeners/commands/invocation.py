"""What a subcommand is given, and how it asks before it acts."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from bot.cards.screens import Screen
from bot.slack.blocks import MOST_BLOCKS, Card, Modal, actions, button
from bot.slack.desk import Desk
from shop.storage.tx import Tx


class NeedsEmail(Exception):
    """Undoes the subcommand, which runs again once Slack has been asked: no transaction waits on the network."""

    def __init__(self, customer: str) -> None:
        self.customer = customer


class Unconfirmed(Exception):
    """Undoes all that the subcommand did, and shows its preview with a Confirm button."""

    def __init__(self, preview: Card, digest: str, emails: Mapping[str, str]) -> None:
        self.preview = preview
        self.digest = digest
        self.emails = emails

    def card(self, line: str) -> Card:
        yes = button("Confirm", "confirm_command", str(Confirmation(line, self.digest, self.emails)), "danger")
        buttons = actions(yes, button("Leave it", "drop_command", self.digest))
        return Card(self.preview.text, [*self.preview.as_blocks()[: MOST_BLOCKS - 2], *filter(None, [buttons])])


class Confirmation(NamedTuple):
    """What a Confirm button carries: all that it takes to run the line again."""

    line: str
    digest: str
    emails: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.digest}?{urlencode(self.emails)} {self.line}"

    @classmethod
    def read(cls, value: str) -> Self:
        head, _, line = value.partition(" ")
        digest, _, emails = head.partition("?")
        return cls(line, digest, dict(parse_qsl(emails, keep_blank_values=True)))


@dataclass(frozen=True)
class Invocation:
    desk: Desk
    user: str
    # What follows the subcommand's name.
    text: str
    # The digest of the preview on which Confirm was pressed.
    confirmed: str = ""
    # The addresses that Slack has given so far, by customer.
    emails: Mapping[str, str] = field(default_factory=dict)

    def email_of(self, customer: str) -> str:
        if customer not in self.emails:
            raise NeedsEmail(customer)
        return self.emails[customer]

    def confirm(self, preview: Card) -> None:
        """Returns only if this very preview was confirmed. If things have changed since, it is shown afresh."""
        digest = sha256(repr(preview).encode()).hexdigest()[:16]
        if digest != self.confirmed:
            raise Unconfirmed(preview, digest, self.emails)


Answer = Card | Modal | Screen
Handler = Callable[[Tx, Invocation], Awaitable[Answer]]


def opens(name: str) -> Handler:
    async def handler(tx: Tx, call: Invocation) -> Screen:
        return Screen(name=name)

    return handler
