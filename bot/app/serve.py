"""Starts a desk: its clients, its worker and its connection to Slack."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic_core import from_json
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp

from bot import metrics
from bot.agent import trust
from bot.agent.desk import AgentDesk, Trace
from bot.agent.prompt import read_instructions
from bot.app import database, wiring
from bot.app.socket_mode import SocketMode
from bot.background import Routine
from bot.health import Health
from bot.listeners.bolt import build_app
from bot.listeners.heard import is_noise
from bot.listeners.lookout import Lookout
from bot.listeners.overview import morning
from bot.settings import Settings, reveal
from bot.slack import backlog
from bot.slack.api import SlackApi, open_slack
from bot.tasks import PermanentFailure, TryLater
from bot.worker import Worker
from shop.errors import Refusal
from shop.storage.store import Clock, Store, system_clock

if TYPE_CHECKING:
    from bot.agent.providers import Provider

START_ATTEMPTS = 5


@asynccontextmanager
async def running(
    settings: Settings, *, clock: Clock = system_clock, trace: Trace | None = None
) -> AsyncIterator[Worker[AgentDesk]]:
    """A desk that answers until the block ends. Intake stops first, so that work in hand can finish."""
    if missing := settings.missing_to_run():
        raise Refusal("\n".join(missing))
    wiring.register()
    instructions = read_instructions(settings.instructions)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(database.open_store(settings, clock))
        await _check_durable(settings, store)
        slack = await stack.enter_async_context(open_slack(settings))
        slack.identity = await _identify(slack)
        provider = open_provider(settings)
        if provider:
            stack.push_async_callback(provider.close)
        await store.transact(morning.schedule)
        desk = AgentDesk(settings, store, slack, provider, instructions, trace)
        worker = await stack.enter_async_context(Worker(desk))
        await store.transact(partial(trust.schedule, desk))
        health = Health()
        health.add(partial(database.fault, store), worker.poller.fault, slack.fault, partial(backlog.fault, store))
        await _take_events(stack, desk, health)
        if settings.metrics_port is not None:
            site = metrics.application(store)
            await _listen(stack, site, settings.metrics_host, settings.metrics_port, "FRONTDESK_METRICS_PORT")
        yield worker


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """Ends the block, once and in good order, on Ctrl-C, SIGTERM or a closed terminal."""
    task = asyncio.current_task()
    assert task

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        yield


async def forever() -> None:
    await asyncio.Event().wait()


def open_provider(settings: Settings) -> "Provider | None":
    if not settings.has_model:
        return None
    # The SDK takes most of a second to import, which a desk without a model need not wait for.
    from bot.agent.providers import Provider

    try:
        return Provider(
            model=settings.model,
            api_key=reveal(settings.openai_api_key),
            base_url=settings.openai_base_url,
            api=settings.model_api,
            timeout=settings.seconds_for_model,
        )
    except ValueError:
        raise Refusal("OPENAI_API_KEY: has characters that no key has. Copy it again.") from None


async def _check_durable(settings: Settings, store: Store) -> None:
    if not settings.trust_redis and (faults := await database.durability_faults(store.redis)):
        override = "If your provider keeps the data safe another way, set FRONTDESK_TRUST_REDIS=true."
        raise Refusal("\n".join([*faults, override]))


async def _identify(slack: SlackApi) -> dict[str, str]:
    for attempt in range(START_ATTEMPTS):
        try:
            return await slack.call("auth.test")
        except PermanentFailure as refusal:
            raise Refusal(f"SLACK_BOT_TOKEN: Slack refused it ({refusal}).") from None
        except TryLater as later:
            await asyncio.sleep(later.seconds or 0.1 * 2**attempt)
    raise Refusal("Slack cannot be reached. Check the network, and SLACK_API_URL if it is set.")


async def _take_events(stack: AsyncExitStack, desk: AgentDesk, health: Health) -> None:
    """Returns once Slack can reach the desk. Until then the health check says why it cannot."""
    settings, lookout = desk.settings, Lookout(desk.store, desk.slack)
    app = build_app(desk, lookout)
    socket = SocketMode(desk, app) if settings.slack_app_token else None
    if socket:
        health.add(socket.fault)
    await _listen(stack, _public_site(health, None if socket else app), settings.host, settings.port, "FRONTDESK_PORT")
    if socket:
        await stack.enter_async_context(socket)
        lookout.is_reachable = socket.is_open
    await lookout.report()
    health.add((await stack.enter_async_context(Routine("lookout", lookout.look))).fault)


def _public_site(health: Health, app: AsyncApp | None) -> web.Application:
    site = web.Application()
    site.router.add_get("/healthz", health.answer)
    if app:
        site.router.add_post("/slack/events", _events_for(app))
    return site


def _events_for(app: AsyncApp) -> Handler:
    async def events(request: web.Request) -> web.Response:
        try:
            # Half of all events are echoes of our own posts. They change nothing, so they need not go through Bolt.
            if b'"bot_id"' in (body := await request.read()) and is_noise(from_json(body).get("event", {})):
                return web.Response()
            return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))
        except (ValueError, AttributeError, TypeError):
            raise web.HTTPBadRequest from None

    return events


async def _listen(stack: AsyncExitStack, site: web.Application, host: str, port: int, variable: str) -> None:
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=3)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    try:
        await web.TCPSite(runner, host, port, backlog=1024).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise Refusal(f"{variable}: cannot listen on {host}:{port} ({cause}).") from None
