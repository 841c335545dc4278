"""Reads from Slack what was written since some moment, and counts the calls that this takes."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from typing import Any

from bot.listeners.heard import Event, Heard, read
from bot.slack.api import SlackApi
from bot.slack.place import Place
from bot.tasks import TryLater

PAGE = 200


@dataclass
class Reading:
    # Oldest first.
    messages: list[Heard] = field(default_factory=list)
    # For the threads that hang from a channel's recent messages: whether each has new replies.
    threads: dict[str, bool] = field(default_factory=dict)


class History:
    def __init__(self, slack: SlackApi, since: float) -> None:
        self.slack = slack
        self.since = since
        self.calls = 0

    async def conversations(self, types: str) -> list[str]:
        """Those that the desk is in."""
        pages = self._pages("users.conversations", types=types, exclude_archived="true")
        return [channel["id"] async for page in pages for channel in page["channels"]]

    async def of(self, place: Place) -> Reading:
        return await (self._thread(place) if place.thread else self._top_level(place.channel))

    async def _top_level(self, channel: str) -> Reading:
        """The first page goes back further than is asked, which shows new replies to older messages."""
        found: list[Event] = []
        async for page in self._pages("conversations.history", channel=channel):
            found += page["messages"]
            if not found or float(found[-1]["ts"]) <= self.since:
                break
        threads = {each["ts"]: float(each["latest_reply"]) > self.since for each in found if "latest_reply" in each}
        # A reply that was also sent to the channel is read in its thread, after those before it.
        new = [heard for heard in self._new(found, channel) if not heard.is_reply]
        # So is a channel's message that has replies, since staff may have answered it by hand.
        return Reading([heard for heard in new if not threads.get(heard.place.thread)], threads)

    async def _thread(self, place: Place) -> Reading:
        pages = self._pages("conversations.replies", channel=place.channel, ts=place.thread, oldest=f"{self.since:.6f}")
        found = self._new([message async for page in pages for message in page["messages"]], place.channel)
        # In a DM, a thread's first message belongs to the top level.
        return Reading([heard for heard in found if heard.place.thread])

    def _new(self, messages: list[Event], channel: str) -> list[Heard]:
        """Those that were written or edited since."""
        found = []
        for message in messages:
            edited = message.get("edited", {}).get("ts", "")
            is_new = float(edited or message["ts"]) > self.since
            if is_new and (heard := read(message | {"channel": channel}, self.slack.identity["user_id"])):
                found.append(replace(heard, version=edited))
        return sorted(found, key=lambda heard: heard.ts)

    async def _pages(self, method: str, **arguments: Any) -> AsyncIterator[dict[str, Any]]:
        cursor = None
        while cursor != "":
            self.calls += 1
            try:
                page = await self.slack.call(method, limit=PAGE, cursor=cursor, **arguments)
            except TryLater as later:
                if not (cursor and later.seconds):
                    raise
                # Starting again, a long history would meet the rate limit at the same page for ever.
                await asyncio.sleep(later.seconds)
                continue
            yield page
            cursor = page.get("response_metadata", {}).get("next_cursor", "")
