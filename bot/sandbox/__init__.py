"""A strict Slack on loopback, for the demo, the terminal chat and the tests."""

from bot.sandbox.delivery import NotAcknowledged
from bot.sandbox.slack import Sandbox
from bot.sandbox.things import Message, View
from bot.sandbox.workspace import (
    ADMIN,
    CUSTOMER,
    GENERAL_CHANNEL,
    HELP_CHANNEL,
    OTHER_CUSTOMER,
    OTHER_STAFF,
    STAFF,
    STAFF_CHANNEL,
)

__all__ = [
    "ADMIN",
    "CUSTOMER",
    "GENERAL_CHANNEL",
    "HELP_CHANNEL",
    "OTHER_CUSTOMER",
    "OTHER_STAFF",
    "STAFF",
    "STAFF_CHANNEL",
    "Message",
    "NotAcknowledged",
    "Sandbox",
    "View",
]
