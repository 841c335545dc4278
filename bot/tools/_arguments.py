"""The kinds of argument that tools share, and how a model is shown them."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from bot.slack.text import clip, one_line
from shop.language.days import MONTHS, WEEKDAYS
from shop.language.words import folded, slug
from shop.setup import Setup

# A catalog this small rides in the prompt and in the schemas, so that a price needs no search.
MOST_SERVICES_LISTED = 40

# Free text is shortened rather than refused: its length is no reason to turn a customer away.
SHORT_TEXT = AfterValidator(lambda text: clip(one_line(text), 100))
LONG_TEXT = AfterValidator(lambda text: clip(text.strip(), 1000))

ServiceId = Annotated[str, WithJsonSchema({"type": "string", "format": "service"})]
Search = Annotated[str, WithJsonSchema({"type": "string", "format": "search"})]
# The model passes on what the customer said, and the shop does the arithmetic.
Day = Annotated[str, WithJsonSchema({"type": "string", "format": "day"})]
Clock = Annotated[str, WithJsonSchema({"type": "string", "format": "clock"})]

_DAYS = (
    "today|tomorrow|day after tomorrow|next week",
    f"(next )?({'|'.join(WEEKDAYS)})( next week)?",
    "the [0-9]{1,2}(st|nd|rd|th)",
    f"[0-9]{{1,2}} ({'|'.join(MONTHS)})",
)
_PATTERNS = {"day": f"^({'|'.join(_DAYS)})$", "clock": "^[0-9]{1,2}(:[0-9]{2})?(am|pm)?$"}


class Terse(GenerateJsonSchema):
    """Leaves out what costs tokens on every request and tells a model nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "number"}


def with_choices(schema: JsonSchemaValue, setup: Setup, *, patterns: bool) -> JsonSchemaValue:
    """An argument's schema with this shop's choices. `patterns` are for a server that enforces them as it writes."""
    if "items" in schema:
        return schema | {"items": with_choices(schema["items"], setup, patterns=patterns)}
    kind, rest = schema.get("format"), {key: value for key, value in schema.items() if key != "format"}
    if kind == "service":
        choices = [*setup.services, *(ids_by_name(setup) if patterns else ())]
        return rest | {"enum": choices} if _is_listed(setup) else rest
    if kind == "search":
        return rest
    if kind in _PATTERNS:
        return rest | {"pattern": _PATTERNS[kind]} if patterns else rest
    return schema


def ids_by_name(setup: Setup) -> dict[str, str]:
    """A small model starts on "full-overhaul" for "tune-up-full". Barred from that, it would pick any other service."""
    names = {slug(service.name): id for id, service in setup.services.items()}
    return {name: id for name, id in names.items() if name and name not in setup.services}


def is_needless(schema: JsonSchemaValue, setup: Setup) -> bool:
    """A model that sees the whole catalog has no need to search it."""
    return schema.get("format") == "search" and _is_listed(setup)


def _is_listed(setup: Setup) -> bool:
    return 0 < len(setup.services) <= MOST_SERVICES_LISTED


def is_quoted(text: str, source: str) -> bool:
    """Whether the text stands in the source, give or take case, accents, spaces and punctuation."""
    letters, among = (re.sub(r"[\W_]", "", folded(each)) for each in (text, source))
    return letters in among if letters else text in source
