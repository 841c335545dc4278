"""`frontdesk init`."""

import json
import os
import re
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import typer
from pydantic import TypeAdapter, ValidationError

from bot.app.database import open_store
from bot.settings import AppToken, BotToken, ChannelId, Secret, Settings, UserIds, explain
from shop import admin, hours, rota, sample
from shop.audit import AuditEntry
from shop.errors import Refusal
from shop.language import money
from shop.language.clocks import parse_spans
from shop.language.days import SHORT_WEEKDAYS, parse_weekdays
from shop.setup import Mechanic, Setup, Span
from shop.storage import keys
from shop.storage.tx import Tx

T = TypeVar("T")

ENV_FILE = Path(".env")


async def init(stock_sample: bool, currency: str) -> None:
    settings, currency = Settings.load(), money.currency_code(currency)
    async with open_store(settings) as store:
        if stock_sample:
            print(await store.transact(partial(_stock_sample, currency=currency)))
            return
        await _check_vacant(tx := await store.begin())
        # The event loop's own handler would hold Ctrl-C back until the question was answered.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        shop = _ask_about_shop(tx.setup, currency)
        _add_to_env(_ask_for_missing(settings))
        await store.transact(partial(_open_shop, answers=shop))
    print(
        f"\n{shop.name} is set up: {hours.say_hours(shop)}. Its settings are in {ENV_FILE}. Next:\n"
        "  frontdesk import services FILE   load your price list, or type /desk in Slack to be guided\n"
        "  frontdesk doctor                 check Slack, Redis and the model\n"
        "  frontdesk run                    open the desk"
    )


async def _stock_sample(tx: Tx, currency: str) -> str:
    if await _is_sample(tx):
        return "The sample shop is here already. Nothing was changed."
    await sample.stock(tx, currency)
    return f"Stocked the sample shop, {sample.NAME}."


async def _is_sample(tx: Tx) -> bool:
    return any(
        AuditEntry.model_validate_json(first).action == "shop.sampled" for first in await tx.items(keys.AUDIT, 0, 0)
    )


async def _check_vacant(tx: Tx) -> None:
    # An import may have come first. A shop that nobody has given hours or mechanics is still to be set up.
    if tx.setup.hours or tx.setup.mechanics:
        raise Refusal(
            f"There is a shop here already ({tx.setup.name}), and it was left as it is. Change it with /desk in "
            "Slack, or point FRONTDESK_DATA_DIR or REDIS_URL somewhere empty for a new one."
        )


async def _open_shop(tx: Tx, answers: Setup) -> None:
    await _check_vacant(tx)
    _currency(tx.setup, answers.currency)
    setup = tx.edit_setup()
    for field in answers.model_fields_set:
        setattr(setup, field, getattr(answers, field))
    setup.chosen = sorted(answers.model_fields_set)
    tx.audit("init", "shop.opened", setup.name)


def _currency(so_far: Setup, text: str) -> str:
    code = money.currency_code(text)
    if so_far.services and code != so_far.currency:
        raise Refusal(f"The prices imported here were read as {so_far.currency}. For {code}, start in an empty folder.")
    return code


def _ask_about_shop(so_far: Setup, usual_currency: str) -> Setup:
    name = _ask("Shop name", admin.checked_name)
    time_zone = _ask("Time zone, such as Europe/Berlin", rota.zone_named)
    currency = _ask("Currency", partial(_currency, so_far), usual_currency)
    amount = partial(money.parse_amount, currency=currency)
    return Setup(
        name=name,
        time_zone=time_zone,
        currency=currency,
        hours=_ask_for_hours(),
        mechanics=_ask("Mechanics' names, comma-separated", _mechanics),
        booking_limit=_ask("Staff approve bookings above", amount, "150"),
        refund_limit=_ask("Staff approve refunds above", amount, "50"),
    )


def _ask_for_hours() -> dict[int, list[Span]]:
    week, usual = {}, "9am-6pm"
    for day in _ask("Days you are open", parse_weekdays, "Mon-Fri"):
        question = f"Hours on {SHORT_WEEKDAYS[day]}"
        usual, week[day] = _ask(question, lambda text: (text, parse_spans(text)), usual)
    return week


def _ask_for_missing(settings: Settings) -> dict[str, str]:
    """The variables to add to .env. Those that are set already are not asked for."""
    new = {}
    if (folder := settings.data_dir.expanduser().resolve()) != settings.data_dir:
        new["FRONTDESK_DATA_DIR"] = str(folder)
    if not settings.slack_bot_token:
        new["SLACK_BOT_TOKEN"] = _ask("Slack bot token (xoxb-…)", _setting(BotToken), hidden=True)
    if not (settings.slack_app_token or settings.slack_signing_secret):
        question = "Slack app token for Socket Mode (xapp-…), or Enter for HTTP"
        new["SLACK_APP_TOKEN"] = _ask(question, _setting(AppToken), "", hidden=True)
        if not new["SLACK_APP_TOKEN"]:
            new["SLACK_SIGNING_SECRET"] = _ask("Slack signing secret", _setting(Secret), hidden=True)
    if not settings.staff_channel:
        new["FRONTDESK_STAFF_CHANNEL"] = _ask("Id of the private staff channel (C…)", _setting(ChannelId))
    if not settings.admins:
        new["FRONTDESK_ADMINS"] = _ask("Admins' member ids (U…), comma-separated", _setting(UserIds))
    if not settings.has_model:
        new["OPENAI_API_KEY"] = _ask("OpenAI API key, or Enter to go without", _setting(Secret), "", hidden=True)
    return {name: value for name, value in new.items() if value}


def _add_to_env(variables: dict[str, str]) -> None:
    """Only appends, so that nothing in the file is lost. Of two lines for one variable, the later counts."""
    lines = [
        f"{name}={value if re.fullmatch(r'[-A-Za-z0-9_./,]+', value) else json.dumps(value, ensure_ascii=False)}\n"
        for name, value in variables.items()
    ]
    try:
        with ENV_FILE.open("a", encoding="utf-8") as file:
            os.fchmod(file.fileno(), 0o600)
            file.writelines(["\n", *lines] if file.tell() else lines)
    except OSError as error:
        raise Refusal(f"Cannot write {ENV_FILE.resolve()}: {error.strerror}. The shop was not set up.") from None


def _ask(question: str, read: Callable[[str], T], default: str | None = None, *, hidden: bool = False) -> T:
    while True:
        answer = typer.prompt(question, default, hide_input=hidden and sys.stdin.isatty(), show_default=bool(default))
        if answer.strip() or default is not None:
            try:
                return read(answer.strip())
            except Refusal as refusal:
                print(refusal)


def _setting(kind: Any) -> Callable[[str], str]:
    def read(text: str) -> str:
        try:
            if text:
                TypeAdapter(kind).validate_python(text)
        except ValidationError as error:
            raise Refusal(f"That {explain(error.errors()[0])}.") from None
        return text

    return read


def _mechanics(text: str) -> dict[str, Mechanic]:
    return {admin.id_for(name): Mechanic(name=name) for name in rota.names_in(text)}
