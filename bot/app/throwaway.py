"""The real desk on a sample shop and the sandbox Slack, all thrown away afterwards."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import SecretStr

from bot.agent.desk import AgentDesk
from bot.app import serve
from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, OTHER_STAFF, STAFF, STAFF_CHANNEL, Sandbox
from bot.settings import ModelSettings, Settings
from bot.worker import Worker
from shop import sample
from shop.storage.store import Clock, system_clock
from shop.storage.tx import Tx


def settings_for(slack: Sandbox, model: ModelSettings, /, **others: Any) -> Settings:
    """Built without reading the environment, which may name a real shop's Redis or workspace."""
    env = slack.env(socket_mode=True)
    ours: dict[str, Any] = {
        "slack_bot_token": SecretStr(env["SLACK_BOT_TOKEN"]),
        "slack_app_token": SecretStr(env["SLACK_APP_TOKEN"]),
        "slack_api_url": env["SLACK_API_URL"],
        "staff_channel": STAFF_CHANNEL,
        "admins": [ADMIN],
        "staff": [STAFF, OTHER_STAFF],
        "port": 0,
    }
    return Settings.model_construct(**dict(model) | ours | others)


async def stock(tx: Tx, currency: str = "USD") -> None:
    await sample.stock(tx, currency, CUSTOMER)
    tx.edit_setup().help_channels = [HELP_CHANNEL]


@asynccontextmanager
async def sample_desk(
    slack: Sandbox, model: ModelSettings, currency: str = "USD", clock: Clock = system_clock
) -> AsyncIterator[Worker[AgentDesk]]:
    with TemporaryDirectory(prefix="frontdesk-") as folder:
        # Piped input comes faster than anyone types.
        settings = settings_for(slack, model, data_dir=Path(folder), messages_per_minute=10**6)
        async with serve.running(settings, clock=clock, trace=slack.trace) as worker:
            await worker.desk.store.transact(partial(stock, currency=currency))
            yield worker
