"""Slack's Web API, with its failures sorted into "try later" and "never"."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast
from urllib.request import getproxies, proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot import logs, metrics
from bot.settings import Settings, reveal
from bot.slack import failures
from bot.slack.failures import Patience, ShutOut
from bot.slack.place import STAFF_CHANNEL, Place
from bot.tasks import PermanentFailure, TryLater
from shop.customers import Contact

TIMEOUT_SECONDS = 10
FILE_TIMEOUT = aiohttp.ClientTimeout(total=120)
SLACK_HOSTS = [
    f"{name}.{domain}" for name in ("files", "files-origin", "hooks") for domain in ("slack.com", "slack-gov.com")
]
MOST_REDIRECTS = 3
TRUST_TOKEN_SECONDS = 60
# The desk can say nothing without these.
ESSENTIAL_METHODS = ("chat.postMessage", "conversations.open")
# The rest take only forms.
JSON_METHODS = ("chat.", "views.", "reactions.", "files.complete")


class SlackApi:
    def __init__(self, settings: Settings, session: aiohttp.ClientSession) -> None:
        self.session = session
        self.staff_channel = settings.staff_channel or ""
        # The SDK's one default retry would post twice on a dropped connection.
        self.client = AsyncWebClient(
            reveal(settings.slack_bot_token),
            base_url=settings.slack_api_url.rstrip("/") + "/",
            session=session,
            retry_handlers=[],
        )
        # The SDK would take one from the environment too, but knows nothing of NO_PROXY.
        self.client.proxy = proxy_for(URL(settings.slack_api_url))
        self.identity: dict[str, Any] = {}
        self.patience = Patience()
        self._token_refused = ""
        self._token_worked = time.monotonic()
        self._not_before: dict[tuple[str, str], float] = {}

    async def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        # Posts are limited channel by channel, so one busy channel need not hold up the others.
        bucket = (method, arguments["channel"] if method == "chat.postMessage" else "")
        if (wait := self._not_before.get(bucket, 0) - time.monotonic()) > 0:
            raise TryLater(wait)
        self._not_before.pop(bucket, None)
        try:
            if method.startswith(JSON_METHODS):
                response = await self.client.api_call(method, json=arguments)
            else:
                # The SDK turns a token into the header only from among the query's parameters.
                token = {"token": arguments.pop("token")} if "token" in arguments else None
                response = await self.client.api_call(method, data=arguments, params=token)
        except SlackApiError as error:
            metrics.FAILURES.labels("slack").inc()
            raise self._sorted(bucket, error.response) from None
        except (aiohttp.ClientError, TimeoutError):
            metrics.FAILURES.labels("slack").inc()
            raise TryLater(may_have_happened=True) from None
        if method != "apps.connections.open":
            self._token_refused, self._token_worked = "", time.monotonic()
        return cast(dict[str, Any], response.data)

    async def fault(self) -> str | None:
        """For the health check. A desk with nothing to send would not otherwise find out."""
        if self._token_refused or time.monotonic() - self._token_worked > TRUST_TOKEN_SECONDS:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.try_call("auth.test"), 2)
        return f"Slack refuses the bot token ({self._token_refused})" if self._token_refused else None

    async def try_call(self, method: str, **arguments: Any) -> None:
        """For niceties, whose failure harms nothing."""
        with suppress(TryLater, PermanentFailure):
            await self.call(method, **arguments)

    async def channel_of(self, place: Place) -> str:
        if place == STAFF_CHANNEL:
            return self.staff_channel
        return place.channel or (await self.call("conversations.open", users=place.user))["channel"]["id"]

    async def contact(self, user: str) -> Contact:
        person = (await self.call("users.info", user=user))["user"]
        profile = person.get("profile", {})
        name = profile.get("real_name") or person.get("real_name") or person.get("name") or ""
        # Anyone can type an address into a profile; it owns orders only once Slack has confirmed it.
        email = profile.get("email") if person.get("is_email_confirmed", True) else None
        return Contact(id=user, name=name, email=(email or "").lower())

    def link(self, place: Place, ts: str = "") -> str:
        message = (place.thread or ts).replace(".", "")
        workspace = self.identity.get("url", "https://slack.com/").rstrip("/")
        return f"{workspace}/archives/{place.channel}" + (f"/p{message}" if message else "")

    async def respond(self, url: str, message: dict[str, Any]) -> None:
        async with self._request("POST", url, json=message):
            pass

    async def upload(self, name: str, data: bytes, channel: str, thread: str | None, comment: str = "") -> None:
        slot = await self.call("files.getUploadURLExternal", filename=name, length=len(data))
        async with self._request("POST", slot["upload_url"], data=data):
            pass
        await self.call(
            "files.completeUploadExternal",
            files=[{"id": slot["file_id"], "title": name}],
            channel_id=channel,
            thread_ts=thread,
            initial_comment=comment or None,
        )

    async def download(self, file_id: str, most_bytes: int) -> tuple[str, bytes]:
        """A file's name and content. Events from shared channels hold only a stub, so Slack is asked afresh."""
        file = (await self.call("files.info", file=file_id))["file"]
        too_large = PermanentFailure(f"larger than {most_bytes // 2**20} MB")
        if file.get("size", 0) > most_bytes:
            raise too_large
        data = bytearray()
        headers = {"Authorization": f"Bearer {self.client.token}"}
        # A PDF's `url_private` leads to a viewer.
        address = file.get("url_private_download") or file.get("url_private", "")
        async with self._request("GET", address, headers=headers) as response:
            if response.content_type == "text/html" and file.get("mimetype") != "text/html":
                raise PermanentFailure("Slack sent a sign-in page instead of the file")
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > most_bytes:
                    raise too_large
        return file.get("name") or "file", bytes(data)

    @asynccontextmanager
    async def _request(self, verb: str, address: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        """Payloads and redirects can name any host, so each address is checked before it is reached."""
        url = URL(address)
        try:
            for _ in range(1 + MOST_REDIRECTS):
                self._check_host(url)
                async with self.session.request(
                    verb, url, allow_redirects=False, timeout=FILE_TIMEOUT, proxy=proxy_for(url), **options
                ) as response:
                    if response.status == 200:
                        yield response
                        return
                    if response.status == 429 or response.status >= 500:
                        raise TryLater
                    if verb != "GET" or "Location" not in response.headers:
                        raise PermanentFailure(f"HTTP {response.status}")
                    url = url.join(URL(response.headers["Location"]))
        except (aiohttp.ClientError, TimeoutError):
            raise TryLater from None
        raise PermanentFailure("too many redirects")

    def _check_host(self, url: URL) -> None:
        on_slack = url.scheme == "https" and url.host in SLACK_HOSTS and url.port == 443
        if not on_slack and not (url.absolute and url.origin() == URL(self.client.base_url).origin()):
            raise PermanentFailure("not hosted by Slack")

    def _sorted(self, bucket: tuple[str, str], response: Any) -> Exception:
        if getattr(response, "status_code", None) == 429:
            after = response.headers.get("Retry-After", "")
            wait = int(after) if after.isdigit() else 1
            self._not_before[bucket] = time.monotonic() + wait
            return TryLater(wait)
        data = getattr(response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        method = bucket[0]
        if not code or code in failures.OUTCOME_UNKNOWN or response.status_code >= 500:
            return TryLater(may_have_happened=True)
        if code in failures.NOT_NOW:
            return TryLater()
        if code in failures.TOKEN_REFUSED and method != "apps.connections.open":
            if not self._token_refused and self.identity:
                logs.log.error("slack refuses the bot token; messages wait until it works", code=code)
            self._token_refused = code
            return PermanentFailure(code) if method == "auth.test" else ShutOut()
        return ShutOut() if code == "missing_scope" and method in ESSENTIAL_METHODS else PermanentFailure(code)


def proxy_for(url: URL) -> str | None:
    if url.host in ("127.0.0.1", "localhost") or proxy_bypass(url.host or ""):
        return None
    proxies = getproxies()
    return proxies.get("https") or proxies.get("http")


@asynccontextmanager
async def open_slack(settings: Settings) -> AsyncIterator[SlackApi]:
    timeout = aiohttp.ClientTimeout(total=None, sock_connect=TIMEOUT_SECONDS, sock_read=TIMEOUT_SECONDS)
    async with aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar()) as session:
        yield SlackApi(settings, session)
