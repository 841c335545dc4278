"""Buttons and forms: how a handler is registered, who may use it, and how its answer gets back.

A handler runs in a transaction, which commits before the ack. It may run more than once, so it only reads
and writes through `tx`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from bot.desk import Desk
from bot.slack.blocks import Block, Card, Modal, notice
from bot.slack.outbox import Whisper
from bot.slack.place import Place
from bot.tasks import Hopeless, TryLater
from shop.errors import Refusal
from shop.storage.tx import Tx

Role = Literal["anyone", "staff", "admin"]
H = TypeVar("H")


@dataclass(frozen=True)
class Press:
    desk: Desk
    user: str
    value: str
    label: str
    # The conversation of the card that was pressed. On the Home tab, the presser's DM.
    place: Place
    ts: str
    surface: Literal["message", "ephemeral", "home"]
    response_url: str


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


# A card is shown to the presser alone; a modal is opened.
PressHandler = Callable[[Tx, Press], Awaitable[Card | Modal | None]]
# A card takes the form's place.
FormHandler = Callable[[Tx, Form], Awaitable[Card | None]]

_buttons: dict[str, tuple[Role, PressHandler]] = {}
_forms: dict[str, tuple[Role, FormHandler]] = {}


def on_press(action: str, role: Role) -> Callable[[PressHandler], PressHandler]:
    return _registrar(_buttons, action, role)


def on_submit(form: str, role: Role) -> Callable[[FormHandler], FormHandler]:
    return _registrar(_forms, form, role)


def require(tx: Tx, user: str, role: Role) -> None:
    """Slack has no permissions on buttons or commands, so every use is checked here."""
    if role == "admin" and not tx.is_admin(user):
        raise Refusal("Only admins can do that. Nothing was changed.")
    if role == "staff" and not tx.is_staff(user):
        raise Refusal("Only staff can do that. Nothing was changed.")


async def pressed(desk: Desk, body: dict[str, Any]) -> None:
    action = body["actions"][0]
    if not (registered := _buttons.get(action["action_id"].partition(":")[0])):
        return
    (role, handler), press = registered, _read_press(desk, body, action)

    async def work(tx: Tx) -> Modal | None:
        try:
            with tx.attempt():
                require(tx, press.user, role)
                answer = await handler(tx, press)
        except Refusal as refusal:
            answer = notice(str(refusal))
        if isinstance(answer, Modal):
            return answer
        _answer(tx, press, answer)
        return None

    if modal := await desk.store.transact(work):
        await open_modal(desk, body["trigger_id"], modal)


async def open_modal(desk: Desk, trigger_id: str, modal: Modal) -> bool:
    try:
        await desk.slack.call("views.open", trigger_id=trigger_id, view=modal.view())
    except (TryLater, Hopeless):
        return False
    return True


async def submitted(desk: Desk, body: dict[str, Any]) -> dict[str, Any]:
    """Returns the ack's body."""
    view = body["view"]
    if not (registered := _forms.get(view.get("callback_id"))):
        return {}
    role, handler = registered
    values = {block: _value(next(iter(inputs.values()))) for block, inputs in view["state"]["values"].items()}
    form = Form(desk, body["user"]["id"], view.get("private_metadata", ""), values)

    async def work(tx: Tx) -> Card | None:
        require(tx, form.user, role)
        return await handler(tx, form)

    try:
        answer = await desk.store.transact(work)
    except Refusal as refusal:
        field = refusal.field if isinstance(refusal, FieldError) else next(iter(values), "")
        return {"response_action": "errors", "errors": {field: str(refusal)}}
    if not answer:
        return {}
    done = {"type": "modal", "title": view["title"], "blocks": answer.as_blocks()}
    return {"response_action": "update", "view": done}


def _answer(tx: Tx, press: Press, answer: Card | None) -> None:
    if answer:
        Whisper(user=press.user, card=answer, where=press.place, response_url=press.response_url).queue(tx)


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
    )


def _value(state: Block) -> Any:
    if "selected_options" in state:
        return [option["value"] for option in state["selected_options"] or ()]
    if option := state.get("selected_option"):
        return option["value"]
    given = next((state[name] for name in state if name == "value" or name.startswith("selected_")), None)
    return given.strip() if isinstance(given, str) else given or ""


def _registrar(table: dict[str, tuple[Role, H]], name: str, role: Role) -> Callable[[H], H]:
    def register(handler: H) -> H:
        table[name] = role, handler
        return handler

    return register
