"""What Slack reports when a person fills in a field or picks an option."""

from collections.abc import Mapping
from typing import Any

from bot.sandbox.blocks import Json, label_of, options_of

# An element reports `selected_<noun>` and starts from `initial_<noun>`. Text fields have a `value`.
_NOUNS = {
    "static_select": "option",
    "overflow": "option",
    "radio_buttons": "option",
    "multi_static_select": "options",
    "checkboxes": "options",
    "users_select": "user",
    "multi_users_select": "users",
    "conversations_select": "conversation",
    "multi_conversations_select": "conversations",
    "datepicker": "date",
    "timepicker": "time",
}
UNTOUCHED: Any = object()


def takes_several(element: Json) -> bool:
    return _NOUNS.get(element["type"], "").endswith("s")


def state_of(element: Json, given: Any, names: Mapping[str, str]) -> Json:
    """The element's state once `given` is entered: labels, names, values or ids, as a person would."""
    noun = _NOUNS.get(element["type"], "value")
    if given is UNTOUCHED:
        value = element.get(f"initial_{noun}", [] if takes_several(element) else None)
    elif takes_several(element):
        several = [given] if given and isinstance(given, str) else given or ()
        value = [_pick(element, noun[:-1], str(one), names) for one in several]
    else:
        value = None if given in (None, "") else _pick(element, noun, str(given), names)
    return {"type": element["type"], "value" if noun == "value" else f"selected_{noun}": value}


def fill(blocks: list[Json], given: Mapping[str, Any], names: Mapping[str, str]) -> tuple[Json, dict[str, str]]:
    """A form's `state.values`, and the complaints that Slack's own client makes before sending it."""
    inputs = [block for block in blocks if block["type"] == "input"]
    known = [key for block in inputs for key in (block["block_id"], label_of(block))]
    if unknown := given.keys() - set(known):
        raise LookupError(f"The form has no {sorted(unknown)}, only {known}")
    values, errors = {}, {}
    for block in inputs:
        block_id, element = block["block_id"], block["element"]
        state = state_of(element, given.get(block_id, given.get(label_of(block), UNTOUCHED)), names)
        values[block_id] = {element["action_id"]: state}
        _, value = state.values()
        least, most = element.get("min_length", 0), element.get("max_length", 3000)
        if not value and not block.get("optional"):
            errors[block_id] = "Please complete this required field."
        elif state.get("value") and not least <= len(value) <= most:
            errors[block_id] = f"Please enter {least} to {most} characters."
    return values, errors


def _pick(element: Json, noun: str, given: str, names: Mapping[str, str]) -> Any:
    choices: Json
    if noun == "option":
        options = options_of(element)
        choices = {label_of(option): option for option in options}
        choices |= {option["value"]: option for option in options}
    elif noun in ("user", "conversation"):
        choices = {key: id for id, name in names.items() for key in (name, id)}
    else:
        return given
    if given not in choices:
        raise LookupError(f"{given!r} is not one of {list(choices)}")
    return choices[given]
