"""`frontdesk doctor`. It posts nothing and changes nothing in the shop."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from aiohttp import ClientError
from redis import RedisError, ResponseError
from slack_sdk.errors import SlackApiError

from bot.agent import probe, trust
from bot.agent.model import ModelFailure
from bot.agent.prompt import read_instructions
from bot.app import daily_backups, database, serve, socket_mode
from bot.settings import Settings, reveal
from bot.slack import backlog
from bot.slack.api import SlackApi, open_slack
from bot.tasks import PermanentFailure, TryLater
from shop import hours
from shop.errors import Refusal
from shop.setup import Setup
from shop.storage import set_aside
from shop.storage.store import Store

# As in manifest.yml, which is not installed with the package.
SCOPES = frozenset(
    {"app_mentions:read", "chat:write", "commands", "reactions:write", "files:read", "files:write"}
    | {"channels:history", "channels:read", "groups:history", "groups:read", "im:history", "im:read", "im:write"}
    | {"users:read", "users:read.email"}
)
OLD_BACKUP_SECONDS = 2 * 24 * 3600
UNREACHABLE = "Slack is busy or out of reach. Check the network, and SLACK_API_URL if it is set."


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAULT"]
    text: str


async def doctor() -> None:
    faults = 0
    async for finding in Examination().findings():
        print(f"{finding.verdict:<6}{finding.text}", flush=True)
        faults += finding.verdict == "FAULT"
    if faults:
        raise Refusal(f"{faults} {'fault' if faults == 1 else 'faults'} to fix.")
    print("No faults found.")


def check(holds: object, good: str, fix: str) -> Finding:
    return Finding("ok", good) if holds else Finding("FAULT", fix)


class Examination:
    def __init__(self) -> None:
        self.settings, self.wrong = Settings.salvage()
        self.setup = Setup()
        self.standing = trust.Standing()

    async def findings(self) -> AsyncIterator[Finding]:
        for line in self.wrong.values():
            yield Finding("FAULT", line)
        for line in self.settings.missing_to_run():
            if not any(variable in line for variable in self.wrong):
                yield Finding("FAULT", line)
        # A default in place of a wrong address would have us check some other service.
        parts = (
            ("Redis and the shop", self._storage, "REDIS_URL"),
            ("Slack", self._slack, "SLACK_API_URL"),
            ("The model", self._model, "OPENAI_BASE_URL"),
        )
        for name, part, address in parts:
            if address in self.wrong:
                yield Finding("note", f"{name} cannot be checked until {address} is right.")
                continue
            try:
                async for finding in part():
                    yield finding
            except Refusal as refusal:
                yield Finding("FAULT", str(refusal))
            except RedisError as error:
                yield Finding("FAULT", f"Redis failed ({error}). Check the server and REDIS_URL.")

    async def _storage(self) -> AsyncIterator[Finding]:
        async with database.open_store(self.settings) as store:
            if fault := await database.fault(store):
                yield Finding("FAULT", f"{fault}, so nothing can be stored. See Redis in docs/operations.md.")
            if held := await backlog.fault(store):
                yield Finding("FAULT", f"{held}. Check the token and the channels below, and status.slack.com.")
            if aside := await set_aside.entries(store):
                yield Finding("note", f"Set aside: {len(aside)}. `frontdesk set-aside` lists them.")
            if not self.settings.redis_url:
                yield self._daily_backups()
            async for finding in self._durability(store):
                yield finding
            tx = await store.begin()
            self.setup, self.standing = tx.setup, await tx.get(trust.Standing, "model") or self.standing
        for finding in self._shop():
            yield finding

    async def _durability(self, store: Store) -> AsyncIterator[Finding]:
        faults, fsync = await database.durability_faults(store.redis), None
        with suppress(ResponseError):
            fsync = (await store.redis.config_get("appendfsync")).get("appendfsync")
        for fault in faults:
            yield Finding("note" if self.settings.trust_redis else "FAULT", fault)
        if fsync is None:
            yield Finding("note", "Redis does not say when it writes to disk. Ask its provider what a crash loses.")
        elif fsync != "always":
            yield Finding("note", "A power cut could lose Redis's latest writes: set `appendfsync always`.")
        elif not faults:
            yield Finding("ok", "Redis writes every change to disk and evicts nothing.")

    def _daily_backups(self) -> Finding:
        if made := daily_backups.made_so_far(daily_backups.folder_in(self.settings.data_dir)):
            if time.time() - made[-1].stat().st_mtime > OLD_BACKUP_SECONDS:
                return Finding("note", f"The latest daily backup, {made[-1]}, is old. The log may say why.")
            return Finding("ok", f"The latest daily backup is {made[-1]}. Copy backups to another machine too.")
        return Finding("note", "There is no daily backup yet. A running desk makes one.")

    def _shop(self) -> Iterator[Finding]:
        setup = self.setup
        yield check(
            any(setup.hours.values()),
            f"{setup.name} has hours: {hours.say_hours(setup)} ({setup.time_zone}).",
            "The shop has no opening hours: run `frontdesk init`, or `/desk hours` in Slack.",
        )
        yield check(
            setup.services,
            f"Services: {len(setup.services)}.",
            "The shop has no services: run `frontdesk import services FILE`, or see `/desk help` in Slack.",
        )
        yield check(
            setup.mechanics,
            f"Mechanics: {len(setup.mechanics)}.",
            "The shop has no mechanics: run `frontdesk init`, or see `/desk help` in Slack.",
        )
        yield check(
            self._approvers,
            f"People who can approve: {len(self._approvers)}.",
            "Nobody can approve a request: set FRONTDESK_ADMINS to your Slack member id.",
        )
        if setup.paused:
            yield Finding("note", "The desk is paused: `/desk resume` reopens it.")

    @property
    def _approvers(self) -> list[str]:
        return sorted({*self.settings.admins, *self.settings.staff, *self.setup.team.admins, *self.setup.team.staff})

    async def _slack(self) -> AsyncIterator[Finding]:
        settings = self.settings
        async with open_slack(settings) as slack:
            if token := reveal(settings.slack_app_token):
                yield await _socket(slack, token)
            elif settings.slack_signing_secret:
                yield Finding("note", "Only Slack can test SLACK_SIGNING_SECRET: verify the app's Request URL there.")
            if not settings.slack_bot_token:
                return
            answer = await _ask(slack, "auth.test")
            fix = "Copy it from the app's OAuth & Permissions page. Scopes and channels are checked once it works."
            good = f"SLACK_BOT_TOKEN works, in {answer.get('team')}."
            yield check(answer["ok"], good, _refused("SLACK_BOT_TOKEN", answer, fix))
            if not answer["ok"]:
                return
            yield await _scopes(slack)
            async for finding in self._channels(slack):
                yield finding
            for user in self._approvers:
                answer = await _ask(slack, "users.info", user=user)
                if not answer["ok"]:
                    yield Finding("FAULT", _refused(f"The approver {user}", answer, "Check the member id."))
                elif answer["user"].get("deleted"):
                    yield Finding("note", f"The approver {user} has left the workspace: take them off the staff.")

    async def _channels(self, slack: SlackApi) -> AsyncIterator[Finding]:
        staff = self.settings.staff_channel
        for id in dict.fromkeys(filter(None, [staff, *self.setup.help_channels])):
            answer = await _ask(slack, "conversations.info", channel=id)
            channel, invite = answer.get("channel", {}), "type `/invite @Front Desk` there."
            name = f"The {'staff' if id == staff else 'help'} channel {channel.get('name', id)}"
            if not answer["ok"]:
                yield Finding("FAULT", _refused(name, answer, f"Check its id, and {invite}"))
                continue
            yield check(channel.get("is_member"), f"{name} has the desk in it.", f"{name} lacks the desk: {invite}")
            if channel.get("is_archived"):
                yield Finding("FAULT", f"{name} is archived: unarchive it, or choose another.")
            if id == staff:
                fix = "so others can read customers' details: use a private channel of your own staff."
                shared = channel.get("is_ext_shared") or channel.get("is_pending_ext_shared")
                yield check(channel.get("is_private"), f"{name} is private.", f"{name} is public, {fix}")
                yield check(not shared, f"{name} is not shared outside.", f"{name} is shared outside, {fix}")

    async def _model(self) -> AsyncIterator[Finding]:
        settings = self.settings
        try:
            instructions = read_instructions(settings.instructions)
        except Refusal as refusal:
            yield Finding("FAULT", str(refusal))
            instructions = read_instructions(None)
        if not (provider := serve.open_provider(settings)):
            yield Finding("note", "No model is set, so the built-in stand-in answers. Set OPENAI_API_KEY for one.")
            return
        try:
            found = None
            if trust.is_probed(settings):
                found = self.standing.findings.get(trust.key_for(settings, instructions))
                found = found or await trust.examine(provider, settings, instructions)
            manner = trust.manner_given(settings, found)
            await probe.try_a_real_request(provider.patient(), instructions, self.setup, manner)
            can_check = not manner.trusted or await probe.gives_verdicts(provider.patient())
        except ModelFailure as error:
            raise Refusal(f"{error}. Its settings are OPENAI_API_KEY, OPENAI_BASE_URL and FRONTDESK_MODEL.") from None
        finally:
            await provider.close()
        yield Finding("ok", f"{settings.model} answers a conversation like a customer's.")
        if not can_check:
            fix = "so none of its words can be posted: set FRONTDESK_MODEL_TRUST=cards."
            yield Finding("FAULT", f"{settings.model} gives no readable verdict, {fix}")
        if not found:
            yield Finding("note", f"FRONTDESK_MODEL_TRUST is {settings.model_trust}, so the probe is skipped.")
        elif found.actions.right:
            yield Finding("ok" if found.passed else "note", found.say(settings.model))
        else:
            yield Finding("FAULT", f"{found.say(settings.model)} Set FRONTDESK_MODEL to a model that supports tools.")


async def _ask(slack: SlackApi, method: str, **arguments: str) -> dict[str, Any]:
    try:
        return await slack.call(method, **arguments)
    except PermanentFailure as refusal:
        return {"ok": False, "error": str(refusal)}
    except TryLater:
        raise Refusal(UNREACHABLE) from None


async def _socket(slack: SlackApi, token: str) -> Finding:
    """An event that Slack sends down this connection is not acknowledged, so it goes to the desk next."""
    try:
        socket, connections = await socket_mode.open_socket(slack, token)
    except PermanentFailure as refusal:
        fix = "Make an app-level token with the scope connections:write, and turn Socket Mode on."
        return Finding("FAULT", _refused("SLACK_APP_TOKEN", {"error": refusal}, fix))
    except socket_mode.HandshakeFailed as failure:
        return Finding("FAULT", f"Slack's socket does not open ({failure}). {socket_mode.ADVICE}")
    except TryLater:
        raise Refusal(UNREACHABLE) from None
    await socket.close()
    return Finding("ok", f"SLACK_APP_TOKEN works, and the socket opens. Other connections: {connections - 1}.")


async def _scopes(slack: SlackApi) -> Finding:
    """Slack names a token's scopes only in a header."""
    try:
        headers = (await slack.client.auth_test()).headers
    except (SlackApiError, ClientError, TimeoutError):
        return Finding("FAULT", UNREACHABLE)
    if not (granted := headers.get("x-oauth-scopes")):
        return Finding("note", "Slack did not list the app's scopes. Compare them with manifest.yml.")
    missing = sorted(SCOPES - set(granted.replace(",", " ").split()))
    fix = f"The app lacks the scopes {', '.join(missing)}: add them under OAuth & Permissions, and reinstall it."
    if missing == ["im:read"]:
        return Finding("note", f"{fix} Until then, it catches up only on the DMs that it knows.")
    return check(not missing, "The app has every scope that it needs.", fix)


def _refused(what: str, answer: dict[str, Any], fix: str) -> str:
    return f"{what}: Slack answers {answer.get('error')}. {fix}"
