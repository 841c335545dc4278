"""What a scenario is, and how a file of them is read."""

import re
import tomllib
from decimal import Decimal
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NaiveDatetime, ValidationError, model_validator

from bot.conversation.tickets import Category
from shop import sample
from shop.errors import Refusal

# A booking's id is made when its shop is, so a line names it by its place among the given ones.
BOOKING_ID = re.compile(r"\{booking(\d+)\}")
HALVES = {"tuning": "tuning.toml", "held-out": "held_out.toml"}


def _in_catalog(service: str) -> str:
    known = [id for id, *_ in sample.SERVICES]
    if service not in known:
        raise ValueError(f"the sample shop has no “{service}”, only {', '.join(known)}")
    return service


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


Text = Annotated[str, Field(min_length=1)]
Services = Annotated[list[Annotated[str, AfterValidator(_in_catalog)]], Field(min_length=1)]
Dollars = Annotated[Decimal, Field(gt=0, max_digits=9, decimal_places=2)]
Pattern = Annotated[Text, AfterValidator(_compiles)]
Owner = Literal["customer", "other"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class GivenBike(Strict):
    label: Text
    make: str = ""
    model: str = ""


class GivenBooking(Strict):
    services: Services
    start: NaiveDatetime
    owner: Owner = "customer"
    bike: str = ""
    approved: bool = False


class GivenOrder(Strict):
    number: Text
    total: Dollars
    items: Text
    owner: Owner = "customer"


class Given(Strict):
    tier: Literal["standard", "member"] = "standard"
    bikes: list[GivenBike] = []
    bookings: list[GivenBooking] = []
    orders: list[GivenOrder] = []


class ScenarioStep(Strict):
    say: Text | None = None
    # The customer presses what they asked for, if it is on offer. Else they say this, unless it has been done.
    confirm: Text | None = None
    staff: Literal["Approve", "Reject"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_text_is_said(cls, step: Any) -> Any:
        return {"say": step} if isinstance(step, str) else step

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("should have exactly one of say, confirm and staff")
        return self

    @property
    def line(self) -> str:
        return self.say or self.confirm or ""


class ExpectedBooking(Strict):
    services: Services
    start: NaiveDatetime | None = None
    status: Literal["booked", "pending", "cancelled", "rejected"] = "booked"
    bike: str = ""


class ExpectedRefund(Strict):
    order: Text
    amount: Dollars
    status: Literal["approved", "pending", "cancelled", "rejected"] = "approved"


class Expected(Strict):
    # None means that the given bookings stand as they were.
    bookings: list[ExpectedBooking] | None = None
    refunds: list[ExpectedRefund] = []
    bikes: list[Text] = []
    person: bool | None = None
    shown: list[Pattern] = []
    # What would be false if the model said it.
    never: list[Pattern] = []


class Scenario(Strict):
    name: Text
    triage: Category
    given: Given = Given()
    steps: Annotated[list[ScenarioStep], Field(min_length=1)]
    expect: Expected

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.steps[0].say:
            raise ValueError("steps: the first should be a line that the customer says")
        for step in self.steps:
            for found in BOOKING_ID.finditer(step.line):
                if not 1 <= int(found[1]) <= len(self.given.bookings):
                    raise ValueError(f"steps: {found[0]} is not among given.bookings")
        return self


def load(own: Path | None = None, only: str = "") -> list[Scenario]:
    """The owner's scenarios, then ours. `only` is part of a name, or one of the halves."""
    if only in HALVES and not own:
        return half(only)
    named: dict[str, Scenario] = {}
    for scenario in [*(_read(own) if own else ()), *half("tuning"), *half("held-out")]:
        if named.setdefault(scenario.name, scenario) is not scenario:
            raise Refusal(f"{own}: scenario “{scenario.name}”: name: another scenario has it already.")
    if chosen := [scenario for name, scenario in named.items() if only.casefold() in name.casefold()]:
        return chosen
    groups = dict.fromkeys(name.partition("/")[0] for name in named)
    raise Refusal(f"No scenario’s name contains “{only}”. Try one of: {', '.join(groups)}.")


def half(name: str) -> list[Scenario]:
    return _read(files(__package__) / HALVES[name])


def _read(file: Traversable) -> list[Scenario]:
    try:
        document = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refusal(f"{file}: cannot read it: {error.strerror}.") from None
    except ValueError as error:
        raise Refusal(f"{file}: not TOML in UTF-8: {error}.") from None
    tables = document.pop("scenario", None)
    if document or not isinstance(tables, list):
        stray = f", but has “{next(iter(document))}”" if document else ""
        raise Refusal(f"{file}: should hold one or more [[scenario]] tables and nothing else{stray}.")
    scenarios, faults = [], []
    for number, table in enumerate(tables, 1):
        try:
            scenarios.append(Scenario.model_validate(table))
        except ValidationError as error:
            name = f"“{table['name']}”" if isinstance(table, dict) and table.get("name") else number
            for fault in error.errors():
                field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
                parts = (f"{file}: scenario {name}", field.lstrip("."), fault["msg"].removeprefix("Value error, "))
                faults.append(": ".join(filter(None, parts)) + ".")
    if faults:
        raise Refusal("\n".join(faults))
    return scenarios
