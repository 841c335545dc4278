"""What a tool is: typed arguments, a description for the model, a body, and perhaps a rule for staff."""

import inspect
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from bot.cards.announce import announce
from bot.conversation import cases
from bot.conversation.memory import Thread, TurnState
from bot.conversation.tickets import Ticket, most_pressing
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.text import clip, one_line
from shop import requests
from shop.requests import PausedCall, Proposal
from shop.storage.tx import Tx

Result = dict[str, Any]
ToolSpec = dict[str, Any]
WAITING = "waiting for staff"

# Free text is shortened rather than refused: its length is no reason to turn a customer away.
Label = Annotated[str, AfterValidator(lambda text: clip(one_line(text), 100))]
Remark = Annotated[str, AfterValidator(lambda text: clip(text.strip(), 1000))]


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
    call_id: str = ""
    more_asked: bool = False

    async def tell(self, card: Card, *, privately: bool = False) -> None:
        # Receipts for what has been done so far go first.
        await announce(self.tx)
        Post(to=self.place.private_for(self.customer) if privately else self.place, card=card).queue(self.tx)
        self.turn.told = True


@dataclass(frozen=True)
class Outcome:
    result: Result
    # Shown if it answers the customer by itself, or if the model's own words cannot be trusted.
    card: Card | None = None
    # Shown beside the model's words too, since the customer needs its buttons.
    essential: bool = False
    # The change itself sends the customer a receipt.
    told: bool = False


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
    # The kinds of simple request that its card answers in full, saving a second model call.
    answers: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = cls.__module__.rpartition(".")[2]
        if not cls.name.startswith("_"):
            Tool.defined[cls.name] = cls

    @classmethod
    def spec(cls) -> ToolSpec:
        parameters = cls.model_json_schema(schema_generator=_Terse)
        description = one_line(inspect.cleandoc(parameters.pop("description", "")))
        del parameters["title"], parameters["additionalProperties"]
        return {
            "type": "function",
            "function": {"name": cls.name, "description": description, "parameters": parameters},
        }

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


class GuardedTool(Tool):
    """A tool that may have to wait for staff. It runs in two halves, which can be days apart."""

    writes = True
    once_per_card = True

    async def propose(self, visit: Visit) -> Proposal:
        """Holds what the call needs, and says what would happen and whether staff must agree."""
        raise NotImplementedError

    async def carry_out(self, visit: Visit, subject: str, approved_by: str | None) -> Outcome:
        raise NotImplementedError

    async def run(self, visit: Visit) -> Outcome:
        return await self.submit(visit, await self.propose(visit))

    async def submit(self, visit: Visit, proposal: Proposal) -> Outcome:
        if proposal.why is None:
            return await self.carry_out(visit, proposal.subject, approved_by=None)
        call = PausedCall(
            id=visit.call_id,
            tool=self.name,
            arguments=self.model_dump(mode="json", exclude_defaults=True),
            more_asked=visit.more_asked,
            private=self.private,
        )
        request = await requests.open_request(visit.tx, visit.customer, visit.place.origin, call, proposal)
        ticket, case = await visit.tx.get(Ticket, visit.place.key), await cases.current(visit.tx, visit.place)
        if triaged := [each.priority for each in (ticket, case and case.alert) if each]:
            request.priority = most_pressing(*triaged)
        result = {"status": WAITING, "request_id": request.id, "id": proposal.subject}
        return Outcome(result | {"for": proposal.summary, "why": proposal.why}, told=True)


class _Terse(GenerateJsonSchema):
    """Leaves out what costs tokens on every request and tells a model nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "number"}
