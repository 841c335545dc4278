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
    # From the button: a digest of what its card showed.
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
        call = await self.call.resolve(visit)
        if isinstance(call, Confirm):
            call = call.call
        preview = await call.preview(visit) if call.writes else None
        if not preview or self.shown == _digest(preview):
            visit.more_asked |= self.more_asked
            if preview:
                answer = confirmations.confirmed(preview.title, preview.facts)
                await confirmations.settle(visit.tx, visit.customer, self.card_topic(), answer)
            return await call.run(visit)
        button = {"calling": call.name, "arguments": Confirm.of(call).arguments, "shown": _digest(preview)}
        card = confirmations.question(
            visit.customer,
            *preview,
            button | {"more_asked": visit.more_asked},
            changed=self.changed or bool(self.shown),
        )
        booking_id = getattr(call, "booking_id", None)
        about = await bookings.own(visit.tx, visit.customer, booking_id) if booking_id else None
        card = await confirmations.ask(visit.tx, visit.customer, Confirm.of(call).card_topic(), card, about)
        result = {"status": NOT_DONE, "card": preview.title} | {
            name: fact for name, fact in preview.facts.items() if fact
        }
        return Outcome(result, card, essential=True, asks=True)

    async def alternatives(self, visit: Visit) -> Outcome | None:
        return await self.call.alternatives(visit)

    def is_private(self) -> bool:
        return self.calling in Tool.defined and Tool.defined[self.calling].private

    def card_topic(self) -> str:
        return f"confirm {self.calling} {sorted((name, value) for name, value in self.arguments.items() if value)}"


def _digest(preview: Preview) -> str:
    return sha256(repr(preview.facts).encode()).hexdigest()[:12]
