"""The Bolt app. Each listener only stores what came in; the ack follows, and an error makes Slack resend."""

import logging
import os
import re
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot import logs, metrics
from bot.agent.desk import AgentDesk
from bot.listeners import interactions
from bot.listeners.commands import dispatch
from bot.listeners.intake import MessageListener
from bot.listeners.lookout import Lookout
from bot.listeners.overview import home
from bot.settings import reveal

ANY = re.compile("")


def build_app(desk: AgentDesk, lookout: Lookout) -> AsyncApp:
    identity = desk.slack.identity
    known = AuthorizeResult(
        enterprise_id=identity.get("enterprise_id"),
        team_id=identity.get("team_id"),
        bot_user_id=identity["user_id"],
        bot_id=identity.get("bot_id"),
        bot_token=desk.slack.client.token,
    )

    async def authorize() -> AuthorizeResult:
        # Bolt's own calls auth.test on the first event, and acks and drops that event if the call fails.
        return known

    # With this in the environment, Bolt would switch to OAuth for many workspaces.
    os.environ.pop("SLACK_CLIENT_SECRET", None)
    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.ERROR)
    app = AsyncApp(
        logger=logger,
        name="frontdesk",
        client=desk.slack.client,
        signing_secret=reveal(desk.settings.slack_signing_secret) or "",
        authorize=authorize,
        process_before_response=True,
        ignoring_self_events_enabled=False,
        attaching_function_token_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )
    messages = MessageListener(desk, lookout)

    @app.event("message")
    @app.event("app_mention")
    async def on_message(event: dict[str, Any]) -> None:
        await messages.hear(event)

    @app.event("app_home_opened")
    async def on_home(event: dict[str, Any]) -> None:
        await home.opened(desk, event)

    @app.command("/desk")
    async def on_command(ack: AsyncAck, command: dict[str, Any]) -> None:
        await ack(await dispatch.commanded(desk, command) or "")

    @app.block_action(ANY)
    async def on_press(ack: AsyncAck, body: dict[str, Any]) -> None:
        await interactions.pressed(desk, body)
        await ack()

    @app.view_submission(ANY)
    async def on_submission(ack: AsyncAck, body: dict[str, Any]) -> None:
        await ack(await interactions.submitted(desk, body) or "")

    @app.error
    async def on_error(error: Exception) -> None:
        metrics.FAILURES.labels("listener").inc()
        logs.failure("listener failed", error)

    return app
