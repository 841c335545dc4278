"""Reading Block Kit: the texts, controls and options that blocks hold."""

from collections.abc import Iterator, Mapping
from typing import Any

from bot.sandbox import mrkdwn

Json = dict[str, Any]


def elements_of(block: Json) -> list[Json]:
    return [*block.get("elements", ()), *(block[key] for key in ("accessory", "element") if key in block)]


def options_of(element: Json) -> list[Json]:
    groups = element.get("option_groups") or [element]
    return [option for group in groups for option in group.get("options", ())]


def label_of(thing: Json) -> str:
    """What is written on a button, an option, an input or a closed select."""
    text = thing.get("text") or thing.get("label") or thing.get("placeholder") or {"text": ""}
    return mrkdwn.decode(text["text"])


def texts_of(block: Json) -> list[Json]:
    """The block's own text objects, in reading order, without those of its controls."""
    found = [block.get(key) for key in ("title", "label", "text", "hint")]
    found += block.get("fields", [])
    found += block["elements"] if block["type"] == "context" else []
    return [text for text in found if text and "text" in text]


def read(text: Json, names: Mapping[str, str]) -> str:
    return mrkdwn.read(text["text"], names) if text["type"] == "mrkdwn" else mrkdwn.decode(text["text"])


def controls(blocks: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each (block, element) that acts as soon as it is used, unlike a form's inputs."""
    for block in blocks:
        if block["type"] != "input":
            yield from ((block, element) for element in elements_of(block) if "action_id" in element)
