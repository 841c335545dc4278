"""A thread's memory. It is bounded and it expires, so a turn costs the same however old the thread is."""

from datetime import date, timedelta
from itertools import takewhile
from typing import Any, TypeVar

from pydantic import BaseModel

from bot.slack.blocks import Card
from bot.slack.place import Place
from bot.slack.text import clip
from shop.storage import keys
from shop.storage.record import Record
from shop.storage.tx import Tx

T = TypeVar("T")
# History is kept in Chat Completions' shape, with any fields that a provider added.
# What a person typed also has its `ts`, which no provider is sent.
Message = dict[str, Any]

LIFETIME = timedelta(days=30)
MOST_MESSAGES = 40
MOST_CHARACTERS = 16_000
MOST_RECALLED = 30
MENU_RAN = "The desk’s menu ran "


class HeldCard(BaseModel):
    card: Card
    topic: str = ""
    step: int = 0
    # Shown even beside the model's own words, since the customer needs its buttons.
    essential: bool = False


class TurnState(BaseModel):
    """Stored with each step, so that a process which takes over carries on instead of starting again."""

    entry: str
    steps: int = 0
    # The result of each write so far, by its fingerprint.
    written: dict[str, dict[str, Any]] = {}
    # Held until the turn ends, since a later step may overtake them.
    cards: list[HeldCard] = []
    told: bool = False
    relayed: bool = False
    correction: str | None = None
    corrected: bool = False
    # The category that the model gave the message, if it gave one.
    category: str = ""
    # What each call so far asked for, to notice a model that goes round in circles.
    called: list[str] = []
    # The digests of the confirm cards so far, by topic.
    questions: dict[str, list[str]] = {}
    # The message is stale or was edited, so any write waits for the customer's press.
    ask_first: bool = False


class Thread(Record):
    kind = "thread"
    lifetime = LIFETIME

    messages: list[Message] = []
    turn: TurnState | None = None
    # The bookings and refunds that have come up here, which the model is told of even once they are closed.
    bookings: list[str] = []
    refunds: list[str] = []
    # The services last discussed, and the day and booking of the last search for times.
    services: list[str] = []
    day: date | None = None
    moving: str = ""
    files: list[str] = []
    # The fingerprints of recent writes, which carrying on after a decision must not repeat.
    writes: list[str] = []
    # The booking or refund that the latest call made, if it made one: what "that" means.
    last_made: str = ""
    # Cards whose buttons have done their one job, each with the id of what it made.
    spent: list[tuple[str, str]] = []
    # Messages that made or changed a booking or refund; and those whose answer was cut short by an edit.
    acted_on: list[str] = []
    unanswered: list[str] = []

    @property
    def last_ts(self) -> str:
        return max((message.get("ts", "") for message in self.messages), default="")

    def add(self, role: str, text: str, ts: str = "") -> None:
        self.messages.append({"role": role, "content": text} | ({"ts": ts} if ts else {}))

    def note(self, text: str) -> None:
        self.add("system", text)

    def find(self, ts: str) -> Message | None:
        return next((message for message in self.messages if message.get("ts") == ts), None)

    def drop(self, message: Message) -> None:
        """The desk's answer goes with a customer's message, since it may repeat the words."""
        at = self.messages.index(message)
        later = self.messages[at + 1 :] if message["role"] == "user" else []
        turn = list(takewhile(lambda each: each["role"] != "user", later))
        self.messages[at : at + 1 + len(turn)] = filter(_is_news, turn)

    def customer_messages(self) -> list[str]:
        return [message["content"] for message in self.messages if message["role"] == "user"]

    def trim(self) -> None:
        """Drops half at a time, so the provider's cached prefix survives the turns in between."""
        if _exceeds(self.messages, MOST_MESSAGES, MOST_CHARACTERS):
            self.messages = trimmed(self.messages, MOST_MESSAGES // 2, MOST_CHARACTERS // 2)

    def transcript(self, most: int = 12, until: str = "") -> str:
        """The customer's words are whole, since staff have no other way to read them."""
        lines = []
        for message in takewhile(lambda message: not until or message.get("ts", "") <= until, self.messages):
            text = message.get("content") or ""
            if message["role"] in ("user", "assistant") and text:
                lines.append(f"Customer: {text}" if message["role"] == "user" else f"Desk: {clip(text, 280)}")
            used = [call["function"]["name"] for call in message.get("tool_calls") or ()]
            if message["role"] == "system" and text.startswith(MENU_RAN):
                used = text.removeprefix(MENU_RAN).split()[:1]
            lines += [f"Desk: [{name.replace('_', ' ')}]" for name in used]
        return "\n".join(["…", *lines[-most:]] if len(lines) > most else lines)


async def load(tx: Tx, place: Place) -> Thread:
    if thread := await tx.get(Thread, place.key):
        return thread
    # A thread opened inside a DM starts from what was said in the DM.
    if dm := await tx.get(Thread, place.conversation, guard=False):
        return dm.model_copy(update={"id": place.key, "turn": None}, deep=True)
    return Thread(id=place.key)


def as_written(place: Place, user: str, text: str) -> str:
    """Where several people write, the model is told who did."""
    return f"[{user}] {text}" if place.shared else text


def note_author(tx: Tx, user: str, place: Place) -> None:
    """Lets `forget` find every thread that someone wrote in."""
    tx.do("SADD", keys.threads_of(user), place.key)


def trimmed(messages: list[Message], most: int, characters: int) -> list[Message]:
    """The longest tail that fits and does not open with a tool's result."""
    first, size = len(messages), 0
    for index in reversed(range(len(messages))):
        size += _size(messages[index])
        if len(messages) - index > most or size > characters:
            break
        if messages[index]["role"] != "tool" and not messages[index].get("tool_calls"):
            first = index
    return messages[first:]


def remember(known: list[T], *more: T) -> None:
    """Adds to one of a thread's short lists, forgetting the oldest."""
    known[:] = [*(item for item in known if item not in more), *dict.fromkeys(more)][-MOST_RECALLED:]


def _is_news(message: Message) -> bool:
    """Such as a decision, or what staff said: no part of the answer that it follows."""
    return message["role"] == "system" and not message["content"].startswith(MENU_RAN)


def _exceeds(messages: list[Message], most: int, characters: int) -> bool:
    return len(messages) > most or sum(map(_size, messages)) > characters


def _size(message: Message) -> int:
    is_plain = message.get("content") and message.keys() <= {"role", "content", "ts"}
    return len(message["content"]) if is_plain else len(str(message))
