"""Block Kit's rules. Slack refuses a whole call for one bad block, and so does this."""

from collections.abc import Collection, Iterable
from typing import Any

from bot.sandbox.blocks import Json, elements_of, options_of
from bot.sandbox.errors import Refusal

_PICKERS = {
    "static_select",
    "users_select",
    "conversations_select",
    "datepicker",
    "timepicker",
    "checkboxes",
    "radio_buttons",
}
_MULTI_SELECTS = {"multi_static_select", "multi_users_select", "multi_conversations_select"}
_ELEMENTS_ALLOWED_IN = {
    "actions": _PICKERS | {"button", "overflow"},
    "section": _PICKERS | _MULTI_SELECTS | {"button", "overflow", "image"},
    "input": _PICKERS | _MULTI_SELECTS | {"plain_text_input", "number_input", "email_text_input"},
    "context": {"plain_text", "mrkdwn", "image"},
}
_MOST_OPTIONS = {
    "static_select": 100,
    "multi_static_select": 100,
    "checkboxes": 10,
    "radio_buttons": 10,
    "overflow": 5,
}


def accept_blocks(blocks: Any, most: int = 50) -> list[Json]:
    """Check the blocks, and give them the ids that Slack makes up for those that lack one."""
    _count(blocks, "blocks", most, least=0)
    for index, block in enumerate(blocks):
        try:
            block.setdefault("block_id", f"auto-{index}")
            _block(block)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"blocks/{index}: {refusal.detail}") from None
        except (AttributeError, KeyError, TypeError) as error:
            raise Refusal("invalid_blocks", f"blocks/{index}: malformed ({error!r})") from None
    _unique((block["block_id"] for block in blocks), "block_id")
    return list(blocks)


def accept_view(view: Any, kind: str) -> Json:
    try:
        _require(isinstance(view, dict) and view.get("type") == kind, f"the view must be of type {kind}")
        blocks = accept_blocks(view.get("blocks"), most=100)
        _string(view.get("private_metadata", ""), "private_metadata", 3000, least=0)
        _string(view.get("callback_id", ""), "callback_id", 255, least=0)
        if kind == "modal":
            _text(view.get("title"), "title", 24)
            _optional_texts(view, submit=24, close=24)
            has_inputs = any(block["type"] == "input" for block in blocks)
            _require("submit" in view or not has_inputs, "a modal with inputs needs a submit button")
    except Refusal as refusal:
        raise Refusal("invalid_arguments", refusal.detail) from None
    return {"private_metadata": "", "callback_id": "", **view}


def _block(block: Json) -> None:
    _string(block["block_id"], "block_id", 255)
    match kind := block["type"]:
        case "section":
            _require("text" in block or "fields" in block, "a section needs text or fields")
            if "text" in block:
                _text(block["text"], "text", 3000, mrkdwn=True)
            if "fields" in block:
                _count(block["fields"], "fields", 10)
            for field in block.get("fields", ()):
                _text(field, "field", 2000, mrkdwn=True)
        case "header":
            _text(block["text"], "text", 150)
        case "context":
            _count(block["elements"], "elements", 10)
        case "actions":
            _count(block["elements"], "elements", 25)
        case "input":
            _text(block["label"], "label", 2000)
            _optional_texts(block, hint=2000)
            _require("element" in block, "an input needs an element")
        case "image":
            _image(block)
        case _:
            _require(kind == "divider", f"unsupported block type {kind!r}")
    elements = elements_of(block)
    for index, element in enumerate(elements):
        allowed = _ELEMENTS_ALLOWED_IN.get(kind, ())
        _require(element["type"] in allowed, f"unsupported element {element['type']!r} in {kind}")
        if element["type"] == "image":
            _image(element)
        elif kind == "context":
            _text(element, "element", 3000, mrkdwn=True)
        else:
            element.setdefault("action_id", f"auto-{index}")
            _control(element)
    _unique((element["action_id"] for element in elements if "action_id" in element), "action_id")


def _control(element: Json) -> None:
    for key, most in {"action_id": 255, "value": 2000, "url": 3000}.items():
        if key in element:
            _string(element[key], key, most)
    _optional_texts(element, placeholder=150)
    if element["type"] == "button":
        _text(element["text"], "button text", 75)
        _require(element.get("style", "primary") in ("primary", "danger"), "unknown button style")
    if element["type"] in _MOST_OPTIONS:
        _options(element)
    _require(element.get("max_length", 1) <= 3000, "max_length must be at most 3000")
    if confirm := element.get("confirm"):
        _text(confirm["text"], "confirm text", 300, mrkdwn=True)
        _optional_texts(confirm, title=100, confirm=30, deny=30)


def _options(element: Json) -> None:
    for group in element.get("option_groups") or [element]:
        _count(group["options"], "options", _MOST_OPTIONS[element["type"]])
    options = options_of(element)
    for option in options:
        _text(option["text"], "option text", 75, mrkdwn=element["type"] in ("checkboxes", "radio_buttons"))
        _string(option["value"], "option value", 150)
        _optional_texts(option, description=75, mrkdwn=True)
    _unique((option["value"] for option in options), "option value")
    if "initial_options" in element:
        _count(element["initial_options"], "initial_options", len(options))
    initial = [element["initial_option"]] if "initial_option" in element else element.get("initial_options")
    _require(all(option in options for option in initial or ()), "an initial option is not among the options")


def _image(image: Json) -> None:
    _string(image["alt_text"], "alt_text", 2000)
    if "slack_file" not in image:
        _string(image["image_url"], "image_url", 3000)


def _optional_texts(owner: Json, *, mrkdwn: bool = False, **limits: int) -> None:
    for key, most in limits.items():
        if key in owner:
            _text(owner[key], key, most, mrkdwn=mrkdwn)


def _text(text: Any, name: str, most: int, *, mrkdwn: bool = False) -> None:
    keys = {"plain_text": {"emoji"}, **({"mrkdwn": {"verbatim"}} if mrkdwn else {})}
    _require(isinstance(text, dict) and text.get("type") in keys, f"{name} must be {' or '.join(keys)}")
    _require(text.keys() <= {"type", "text", *keys[text["type"]]}, f"{name} has an unknown property")
    _string(text.get("text"), name, most)


def _string(value: Any, name: str, most: int, least: int = 1) -> None:
    fits = isinstance(value, str) and least <= len(value) <= most
    _require(fits, f"{name} must be {least} to {most} characters")


def _count(items: Collection[Any], name: str, most: int, least: int = 1) -> None:
    fits = isinstance(items, list) and least <= len(items) <= most
    _require(fits, f"{name} must be a list of {least} to {most} items")


def _unique(values: Iterable[str], name: str) -> None:
    seen = set()
    for value in values:
        _require(value not in seen, f"{name} {value!r} is used twice")
        seen.add(value)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Refusal("invalid_blocks", complaint)
