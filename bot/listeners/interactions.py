"""Buttons and forms: how a handler is declared, who may use it, and how its answer gets back.

A handler runs in a transaction, which commits before the ack. It may run more than once, so it only reads
and writes through `tx`.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.cards.roles import Role, require
from bot.cards.screens import OpenScreen, Refresh, RefreshBehind, Screen, Surface
from bot.slack.blocks import Block, Card, Modal, notice, plain
from bot.slack.desk import Desk
from bot.slack.place import Place
from bot.slack.whispers import Whisper
from bot.tasks import PermanentFailure, TryLater
from shop.errors import Refusal
from shop.storage import keys
from shop.storage.tx import Tx

REMEMBER_FORM_SECONDS = 3600
FORM_DID_NOT_OPEN = Card("Slack did not open the form. Please try again.")


@dataclass(frozen=True)
class Press:
    desk: Desk
    user: str
    value: str
    label: str
    # The conversation of the card that was pressed. On the Home tab, the presser's DM.
    place: Place
    ts: str
    surface: Surface
    response_url: str
    # The screen that the button is on, if it is on one.
    screen: Screen | None = None

    def showing(self, screen: Screen) -> OpenScreen:
        return OpenScreen(screen=screen, surface=self.surface, place=self.place, response_url=self.response_url)


@dataclass(frozen=True)
class Form:
    desk: Desk
    user: str
    # What the form is about, as given when it was opened.
    subject: str
    values: dict[str, Any]


class FieldError(Refusal):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def refusals_on(field: str) -> Iterator[None]:
    """Shows any refusal from the block beside that field of the form."""
    try:
        yield
    except Refusal as refusal:
        raise FieldError(field, str(refusal)) from None


# A card is shown to the presser alone; a modal is opened; a screen takes the place of the one pressed.
PressHandler = Callable[[Tx, Press], Awaitable[Card | Modal | Screen | None]]
# A card takes the form's place, or tops the private screen from which the form was opened.
FormHandler = Callable[[Tx, Form], Awaitable[Card | None]]

Reads = Callable[[Press], str]


@dataclass(frozen=True)
class OnPress:
    action: str
    role: Role
    handler: PressHandler
    # The key that the handler will want first, which saves a busy button a trip to Redis.
    reads: Reads | None


@dataclass(frozen=True)
class OnSubmit:
    form: str
    role: Role
    handler: FormHandler


# Filled by bot/app/wiring.py.
BUTTONS: dict[str, OnPress] = {}
FORMS: dict[str, OnSubmit] = {}


def on_press(action: str, role: Role, reads: Reads | None = None) -> Callable[[PressHandler], OnPress]:
    return lambda handler: OnPress(action, role, handler, reads)


def on_submit(form: str, role: Role) -> Callable[[FormHandler], OnSubmit]:
    return lambda handler: OnSubmit(form, role, handler)


async def pressed(desk: Desk, body: dict[str, Any]) -> None:
    action = body["actions"][0]
    name = action["action_id"].partition(":")[0]
    if not (route := BUTTONS.get(name)):
        return
    press = _read_press(desk, body, action)
    source = press.showing(press.screen) if press.screen else None

    async def work(tx: Tx) -> Modal | None:
        try:
            with tx.attempt():
                require(tx, press.user, route.role)
                answer = await route.handler(tx, press)
        except Refusal as refusal:
            answer = notice(str(refusal))
        if isinstance(answer, Modal):
            return answer
        if isinstance(answer, Screen):
            Refresh(user=press.user, where=press.showing(answer)).queue(tx)
            return None
        await show(answer, tx)
        return None

    async def show(answer: Card | None, tx: Tx) -> None:
        if source:
            _redraw(tx, press.user, source, answer)
        if answer and (not source or source.surface == "message"):
            Whisper(user=press.user, card=answer, where=press.place, response_url=press.response_url).queue(tx)

    if modal := await desk.store.transact(work, [route.reads(press)] if route.reads else []):
        if source:
            modal = modal._replace(subject=f"{modal.subject}\n{source.model_dump_json()}")
        if not await open_modal(desk, body["trigger_id"], modal):
            await desk.store.transact(partial(show, FORM_DID_NOT_OPEN))


async def open_modal(desk: Desk, trigger_id: str, modal: Modal) -> bool:
    try:
        await desk.slack.call("views.open", trigger_id=trigger_id, view=modal.view())
    except (TryLater, PermanentFailure):
        return False
    return True


async def submitted(desk: Desk, body: dict[str, Any]) -> dict[str, Any]:
    """Returns the ack's body."""
    view = body["view"]
    if not (route := FORMS.get(view.get("callback_id"))):
        return {}
    values = {block: _value(next(iter(inputs.values()))) for block, inputs in view["state"]["values"].items()}
    subject, _, opened_from = view.get("private_metadata", "").partition("\n")
    form = Form(desk, body["user"]["id"], subject, values)
    source = OpenScreen.model_validate_json(opened_from) if opened_from else None
    # After a late ack Slack leaves the form open, and its user submits it again.
    done_already = keys.mark("form", view["id"])

    async def work(tx: Tx) -> Card | None:
        require(tx, form.user, route.role)
        if await tx.text(done_already):
            return Card("This form was saved the first time you sent it.")
        tx.do("SET", done_already, 1, "EX", REMEMBER_FORM_SECONDS)
        answer = await route.handler(tx, form)
        if source:
            _redraw(tx, form.user, source, answer)
        return answer if not source or source.surface == "message" else None

    try:
        answer = await desk.store.transact(work)
    except Refusal as refusal:
        field = refusal.field if isinstance(refusal, FieldError) else next(iter(values), "")
        return {"response_action": "errors", "errors": {field: str(refusal)}}
    if not answer:
        return {}
    done = {"type": "modal", "title": view["title"], "close": plain("Done"), "blocks": answer.as_blocks()}
    return {"response_action": "update", "view": done}


def _redraw(tx: Tx, user: str, source: OpenScreen, banner: Card | None) -> None:
    if source.surface == "message":
        # A screen that everyone sees is a live card, which redraws itself.
        return
    inboxes = {lane for lane, *_ in tx.pushes if lane.startswith("in:") and source.surface == "home"}
    if inboxes and not banner:
        banner = Card("💬 My answer is in the *Messages* tab.")
    refresh = Refresh(user=user, where=source, banner=banner)
    refresh.queue(tx)
    for inbox in inboxes:
        RefreshBehind(inbox=inbox, refresh=refresh).queue(tx)


def _read_press(desk: Desk, body: dict[str, Any], action: Block) -> Press:
    user, container, message = body["user"]["id"], body.get("container") or {}, body.get("message") or {}
    channel = (body.get("channel") or {}).get("id") or container.get("channel_id") or ""
    ts = container.get("message_ts") or message.get("ts") or ""
    thread = message.get("thread_ts") or container.get("thread_ts") or ""
    ephemeral = container.get("is_ephemeral")
    if channel.startswith("D"):
        # A message with replies names itself as its thread, yet it stands at the DM's top level.
        place = Place(channel, "" if thread == ts else thread, user)
    else:
        place = Place(channel, thread) if channel else Place(user=user)
    chosen = action.get("selected_option") or action
    return Press(
        desk=desk,
        user=user,
        value=chosen.get("value") or "",
        label=(chosen.get("text") or {}).get("text", ""),
        place=place,
        ts=ts,
        surface="ephemeral" if ephemeral else "message" if channel else "home",
        response_url=body.get("response_url") or "",
        screen=Screen.of_block(action.get("block_id", "")),
    )


def _value(state: Block) -> Any:
    if "selected_options" in state:
        return [option["value"] for option in state["selected_options"] or ()]
    if option := state.get("selected_option"):
        return option["value"]
    given = next((state[name] for name in state if name == "value" or name.startswith("selected_")), None)
    return given.strip() if isinstance(given, str) else given or ""
