"""Names that Redis or a posted card may hold must go on meaning something, whatever the code comes to call them.

After adding a record, a task, a field, a card or a button, add its name to the list with:

    WRITE_NAMES=1 pytest tests/bot/app/test_stored_names.py

That never takes a name off. Delete its line by hand if nothing needs the stored value any more, or once a step in
shop/storage/migrations.py has renamed it.
"""

import importlib
import os
import pkgutil
import typing
from pathlib import Path

from pydantic import AliasChoices, BaseModel

import bot
from bot import tools
from bot.agent.inbox import Decided
from bot.app import wiring
from bot.cards import screens
from bot.cards.screens import OpenScreen, Refresh
from bot.listeners import interactions
from bot.slack import live
from bot.slack.outbox import Post, Redraw
from bot.slack.place import Place
from bot.tasks import Task
from shop.audit import AuditEntry
from shop.storage import keys
from shop.storage.record import Record

FROZEN = Path(__file__).with_name("stored_names.txt")
BASES = ("Outgoing", "AfterWords", "Upload", "Edit", "SecondLook", "InboxEntry")
DECLARED = (live.LiveCard, screens.ScreenKind, interactions.OnPress, interactions.OnSubmit)


def is_ours(kind):
    return kind.__module__.startswith(("bot.", "shop."))


def descendants(base):
    return [kind for child in base.__subclasses__() for kind in (child, *descendants(child))]


def within(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from within(argument)


def fields(prefix, model, above=()):
    """The model's fields and closed choices, and those of the models inside it."""
    yield prefix
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        for stored in alias.choices if isinstance(alias, AliasChoices) else [name]:
            yield f"{prefix}.{stored}"
        for part in within(field.annotation):
            if typing.get_origin(part) is typing.Literal and name != "v":
                yield from (f"{prefix}.{name}={choice}" for choice in typing.get_args(part))
            elif isinstance(part, type) and issubclass(part, BaseModel) and part not in (model, *above):
                for stored in alias.choices if isinstance(alias, AliasChoices) else [name]:
                    yield from fields(f"{prefix}.{stored}", part, (model, *above))


def stored_names():
    wiring.register()
    place = Place("D1", "1.1", "U1")
    lanes = (
        Decided(place=place, user="U1", request="Q-1"),
        Post(to=place),
        Post(about="request:Q-1"),
        Redraw(about="request:Q-1"),
        Refresh(user="U1", where=OpenScreen(screen=screens.HOME, surface="home")),
    )
    models = {f"record {kind.kind}": kind for kind in descendants(Record) if hasattr(kind, "kind")}
    # A task that others are built on is never queued under its own name.
    models |= {f"task {name}": kind for name, kind in Task.kinds.items() if name not in BASES}
    models |= {f"tool {name}": kind for name, kind in tools.registry().items()} | {"audit": AuditEntry}
    return {
        *(name for prefix, model in models.items() if is_ours(model) for name in fields(prefix, model)),
        *(f"lane {task.lane}" for task in lanes),
        *(f"key {key}" for name, key in vars(keys).items() if name.isupper()),
        *(f"card {name}" for name in live.KINDS),
        *(f"screen {name}" for name in screens.KINDS),
        *(f"button {name}" for name in interactions.BUTTONS),
        *(f"form {name}" for name in interactions.FORMS),
    }


def test_no_stored_name_is_dropped_and_each_new_one_is_listed():
    now, frozen = stored_names(), set(FROZEN.read_text().splitlines())
    dropped, added = sorted(frozen - now), sorted(now - frozen)
    assert not dropped, "stored data or a posted card may still hold these: see this file's docstring"
    if os.environ.get("WRITE_NAMES"):
        FROZEN.write_text("".join(f"{name}\n" for name in sorted(now)))
    else:
        assert not added, "run WRITE_NAMES=1 pytest tests/bot/app/test_stored_names.py"


def test_every_card_screen_button_and_form_is_wired():
    wiring.register()
    tables = (live.KINDS, screens.KINDS, interactions.BUTTONS, interactions.FORMS)
    wired = [each for table in tables for each in table.values()]
    for found in pkgutil.walk_packages(bot.__path__, "bot."):
        if found.name != "bot.__main__":
            declared = [
                each for each in vars(importlib.import_module(found.name)).values() if isinstance(each, DECLARED)
            ]
            assert all(each in wired for each in declared), f"add {found.name} to bot/app/wiring.py"
