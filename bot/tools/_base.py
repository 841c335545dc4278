"""What a tool is: typed arguments, a description for the model, a body, and perhaps a rule for staff."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict

from bot.conversation import cases
from bot.conversation.memory import Thread, TurnState
from bot.conversation.tickets import Ticket, most_pressing
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import one_line
from bot.tools._arguments import LONG_TEXT, SHORT_TEXT, Terse, is_needless, with_choices
from shop import requests
from shop.bookings import Booking
from shop.errors import Refusal
from shop.requests import PausedCall, Proposal, Request
from shop.setup import Setup
from shop.storage.tx import Tx

Result = dict[str, Any]
ToolSpec = dict[str, Any]
WAITING = "waiting for staff"

# Free text, which a card may repeat. From an unproven model, only the customer's own words get through.
Label = Annotated[str, SHORT_TEXT]
Remark = Annotated[str, LONG_TEXT]


class EmailNeeded(Exception):
    """Ends the transaction, which must not wait on Slack. It runs again with the customer's address."""


class _RehearsalOver(Exception):
    """Undoes what a proposal held."""


@dataclass
class Visit:
    """Whom a tool acts for. The customer comes from the Slack event, never from the model."""

    desk: Desk
    tx: Tx
    customer: str
    place: Place
    thread: Thread
    turn: TurnState
    said: str
    files: Sequence[str] = ()
    call_id: str = ""
    more_asked: bool = False
    # The call comes from the customer's own press.
    by_button: bool = False
    # None until a tool has asked for it, and a refusal if Slack could not say.
    known_email: str | Refusal | None = None
    # The fingerprints of the writes in the reply that is being run.
    asked_in_this_reply: set[str] = field(default_factory=set)

    @property
    def email(self) -> str:
        """Asked of Slack afresh in each turn, so an address that someone has given up opens nothing."""
        if self.known_email is None:
            raise EmailNeeded
        if isinstance(self.known_email, Refusal):
            raise self.known_email
        return self.known_email

    async def tell(self, card: Card, *, privately: bool = False) -> None:
        # Receipts for what has been done so far go first.
        await self.tx.publish()
        to = self.place.private_for(self.customer) if privately else self.place
        Post(to=to, customer=self.customer if to.shared else "", card=card).queue(self.tx)
        self.turn.told = True

    def is_secret(self, booking: Booking) -> bool:
        """Others read a channel's thread, so it shows only the bookings that belong to it."""
        return self.place.shared and Place.of(booking.origin).key != self.place.key

    def take_up(self, booking: Booking) -> None:
        """News of the booking comes here from now on, or by DM if it is not for this thread's readers."""
        booking.origin = (self.place.private_for(self.customer) if self.is_secret(booking) else self.place).origin


@dataclass(frozen=True)
class Outcome:
    result: Result
    # Shown if it answers the customer by itself, or if the model's own words cannot be trusted.
    card: Card | None = None
    # Shown beside the model's words too, since the customer needs its buttons.
    essential: bool = False
    # The change itself sends the customer a receipt.
    told: bool = False
    # Nothing has happened: the card asks the customer first.
    asks: bool = False
    # Its card goes by DM when others can read the thread.
    private: bool = False


class Preview(NamedTuple):
    """Exactly what a write would do, as the customer is shown it."""

    title: str
    facts: dict[str, str]
    needs_staff: bool = False
    # Worth knowing, but no part of what is agreed to.
    aside: str = ""


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    defined: ClassVar[dict[str, type["Tool"]]] = {}
    name: ClassVar[str]
    rule: ClassVar[str] = "Never needs staff."
    # It changes something, so asking twice in one turn does it once.
    writes: ClassVar[bool] = False
    # Its details go by DM when others can read the thread.
    private: ClassVar[bool] = False
    button_only: ClassVar[bool] = False
    # A card's buttons for it stop working once one of them has.
    once_per_card: ClassVar[bool] = False
    # Offered only to a model whose own words customers do not see.
    cards_only: ClassVar[bool] = False
    # Where it is offered: as a native tool, on the JSON route, or both.
    routes: ClassVar[tuple[str, ...]] = ("native", "json")
    # Left out on the JSON route, where each choice costs a small model accuracy.
    extra_arguments: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = cls.__module__.rpartition(".")[2]
        if not cls.name.startswith("_"):
            Tool.defined[cls.name] = cls

    @classmethod
    def description(cls) -> str:
        return one_line(cls.__doc__ or "")

    @classmethod
    def spec(cls, setup: Setup, *, brief: bool = False) -> ToolSpec:
        parameters = cls.model_json_schema(schema_generator=Terse)
        for key in ("title", "description", "additionalProperties"):
            parameters.pop(key, None)
        parameters["properties"] = {
            name: with_choices(schema, setup, patterns=brief)
            for name, schema in parameters["properties"].items()
            if not (brief and (name in cls.extra_arguments or is_needless(schema, setup)))
        }
        function = {"name": cls.name, "description": cls.description(), "parameters": parameters}
        return {"type": "function", "function": function}

    async def resolve(self, visit: Visit) -> "Tool":
        """The exact call that is meant, with "friday" as a date; or another tool, which asks for what is missing."""
        return self

    async def preview(self, visit: Visit) -> Preview | None:
        """What to show the customer before an unproven model's write. None lets it happen at once."""
        arguments = self.model_dump(mode="json", exclude_none=True)
        facts = {name.replace("_", " ").capitalize(): str(value) for name, value in arguments.items()}
        return Preview(self.name.replace("_", " ").capitalize(), facts)

    async def run(self, visit: Visit) -> Outcome:
        raise NotImplementedError

    async def alternatives(self, visit: Visit) -> Outcome | None:
        """What to offer when the calendar has no room."""
        return None

    def card_topic(self) -> str:
        """A later step on the same topic overtakes its card, as a booking does the times that led to it."""
        return self.name

    def fingerprint(self) -> str:
        """Equal for two calls that ask for the same thing."""
        return self.model_dump_json(exclude_defaults=True)

    def question_topic(self) -> str:
        """Equal for two calls of which the later, if neither is confirmed yet, is a correction of the earlier."""
        return f"{self.name} {self.fingerprint()}"

    def repeated(self) -> str | None:
        """The error for the second of two equal writes in a turn, if the model may have meant two things."""
        return None

    def is_private(self) -> bool:
        return self.private

    async def is_about_a_secret(self, visit: Visit) -> bool:
        id = getattr(self, "booking_id", None) if visit.place.shared else None
        booking = await visit.tx.get(Booking, id.strip().upper()) if id else None
        return bool(booking and booking.customer == visit.customer and visit.is_secret(booking))


class GuardedTool(Tool):
    """A tool that may have to wait for staff. It runs in two halves, which can be days apart."""

    writes = True
    once_per_card = True

    async def propose(self, visit: Visit) -> Proposal:
        """Holds what the call needs, and says what would happen and whether staff must agree."""
        raise NotImplementedError

    async def carry_out(self, visit: Visit, subject: str, approved_by: str | None) -> Outcome:
        raise NotImplementedError

    @classmethod
    async def release(cls, tx: Tx, request: Request) -> None:
        """Lets go of what `propose` held, when the request is rejected, withdrawn, expires or fails."""

    async def run(self, visit: Visit) -> Outcome:
        return await self.submit(visit, await self.propose(visit))

    async def preview(self, visit: Visit) -> Preview:
        rehearsal = replace(visit, thread=visit.thread.model_copy(deep=True))
        with suppress(_RehearsalOver), visit.tx.attempt():
            proposal = await self.propose(rehearsal)
            raise _RehearsalOver
        return Preview(proposal.title, proposal.facts, needs_staff=proposal.why is not None)

    async def submit(self, visit: Visit, proposal: Proposal) -> Outcome:
        if proposal.why is None:
            return await self.carry_out(visit, proposal.subject, approved_by=None)
        call = PausedCall(
            id=visit.call_id,
            tool=self.name,
            arguments=self.model_dump(mode="json", exclude_defaults=True),
            more_asked=visit.more_asked,
            private=self.private or await self.is_about_a_secret(visit),
        )
        request = await requests.open_request(visit.tx, visit.customer, visit.place.origin, call, proposal)
        ticket, case = await visit.tx.get(Ticket, visit.place.key), await cases.current(visit.tx, visit.place)
        if triaged := [each.priority for each in (ticket, case and case.alert) if each]:
            request.priority = most_pressing(*triaged)
        result = {"status": WAITING, "request_id": request.id, "id": proposal.subject}
        return Outcome(result | {"for": proposal.summary, "why": proposal.why}, told=True)
