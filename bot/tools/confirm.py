from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from bot.cards import confirmations
from bot.tools._base import Outcome, Preview, Tool, Visit
from shop import bookings
from shop.errors import Refusal

NOT_DONE = "not done until the customer presses Confirm"


class Confirm(Tool):
    """Show exactly what a call would do, and make that call when the customer presses Confirm."""

    rule = "As the call that it confirms."
    button_only = True
    writes = True
    once_per_card = True

    calling: str
    arguments: dict[str, Any] = {}
    # From the button: the question that it answers, and a digest of what its card showed.
    topic: str = ""
    shown: str = ""
    # The customer has pressed already, on a card that no longer holds.
    changed: bool = False
    more_asked: bool = False

    @classmethod
    def of(cls, call: Tool, *, changed: bool = False) -> "Confirm":
        return cls(calling=call.name, arguments=call.model_dump(mode="json", exclude_defaults=True), changed=changed)

    @property
    def call(self) -> Tool:
        try:
            return Tool.defined[self.calling].model_validate(self.arguments)
        except (KeyError, ValidationError):
            raise Refusal("That button no longer works.") from None

    async def run(self, visit: Visit) -> Outcome:
        if self.shown and not await confirmations.is_open(visit.tx, visit.customer, self.topic, self.shown):
            raise Refusal("That question is closed: it has been answered, or a later one has replaced it.")
        visit.more_asked |= self.more_asked
        call = await self.call.resolve(visit)
        if isinstance(call, Confirm):
            call = call.call
        # A call that lacks something resolves to a list to choose from.
        preview = await call.preview(visit) if call.name == self.calling else None
        if not preview:
            return await call.run(visit)
        if self.shown != _digest(preview):
            return await self._ask(visit, call, preview)
        answer = confirmations.confirmed(preview.title, preview.facts)
        await confirmations.settle(visit.tx, visit.customer, self.topic, answer)
        return await call.run(visit)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        return await self.call.alternatives(visit)

    def is_private(self) -> bool:
        return self.calling in Tool.defined and Tool.defined[self.calling].private

    def card_topic(self) -> str:
        return f"confirm {self.calling} {sorted((name, value) for name, value in self.arguments.items() if value)}"

    async def _ask(self, visit: Visit, call: Tool, preview: Preview) -> Outcome:
        topic, shown = self.topic or _topic_in_turn(visit, call, preview), _digest(preview)
        pressing = Confirm.of(call).model_copy(update={"topic": topic, "shown": shown, "more_asked": visit.more_asked})
        button = pressing.model_dump()
        card = confirmations.question(visit.customer, *preview, button, changed=self.changed or bool(self.shown))
        booking_id = getattr(call, "booking_id", None)
        about = await bookings.own(visit.tx, visit.customer, booking_id) if booking_id else None
        services, request = getattr(call, "service_ids", None) or (), getattr(call, "request_id", None) or ""
        card = await confirmations.ask(visit.tx, visit.customer, topic, card, about, shown, services, request)
        facts = {name: fact for name, fact in preview.facts.items() if fact}
        result = {"status": NOT_DONE, "card": preview.title} | facts
        private = bool(about and about.id not in visit.thread.bookings)
        return Outcome(result, card, essential=True, asks=True, private=private)


def _topic_in_turn(visit: Visit, call: Tool, preview: Preview) -> str:
    """A later message on a topic replaces its question, but one message may ask for two of a kind."""
    topic = _hash(call.question_topic())
    asked = visit.turn.questions.setdefault(topic, [])
    if _digest(preview) not in asked:
        asked.append(_digest(preview))
    return f"{topic}-{asked.index(_digest(preview))}"


def _digest(preview: Preview) -> str:
    return _hash(repr(preview.facts))


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
