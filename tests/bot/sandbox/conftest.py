"""A sandbox, the real SDK's client, and a bare Bolt app connected over either transport."""

import aiohttp
import pytest
from aiohttp import web
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox import Sandbox


@pytest.fixture
async def slack():
    async with Sandbox(retry_delays=(0, 0, 0)) as slack:
        yield slack


@pytest.fixture
async def client(slack):
    env = slack.env()
    async with aiohttp.ClientSession() as session:
        yield AsyncWebClient(env["SLACK_BOT_TOKEN"], env["SLACK_API_URL"], session=session, retry_handlers=[])


@pytest.fixture
async def connect(slack, client):
    """Start another copy of an app. Its listeners finish before the ack, so tests need not wait."""
    closers = []

    async def connect(transport="socket"):
        secret = slack.env(socket_mode=False)["SLACK_SIGNING_SECRET"]
        app = AsyncApp(
            client=client,
            signing_secret=secret,
            process_before_response=True,
            ignoring_self_events_enabled=False,
        )
        if transport == "socket":
            before = slack.connections
            handler = AsyncSocketModeHandler(app, slack.env()["SLACK_APP_TOKEN"], ping_interval=0.1)
            closers.append(handler.close_async)
            await handler.connect_async()
            await slack.until(lambda: slack.connections > before)
        else:
            runner = web.AppRunner(app.web_app())
            closers.append(runner.cleanup)
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            slack.request_urls.append(f"http://127.0.0.1:{runner.addresses[0][1]}/slack/events")
        return app

    yield connect
    for close in closers:
        await close()


@pytest.fixture(params=["socket", "http"])
def transport(request):
    return request.param


@pytest.fixture
async def app(connect, transport):
    return await connect(transport)
