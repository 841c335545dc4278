"""Writing to Slack once, though it has no idempotency key.

Each post carries its outbox entry's id as metadata. When an attempt's outcome is unknown, the conversation is
searched for that id before anything is sent again, and once more a little later.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from bot import logs, metrics
from bot.slack import failures
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.live import Posted
from bot.tasks import PermanentFailure, Task, TryLater
from shop.storage.lanes import Lease, LeaseLost, created_at
from shop.storage.tx import Tx

CLOCK_SKEW_SECONDS = 300
SECOND_LOOK_AFTER = timedelta(seconds=15)
REPLACED = Card("_Replaced by a newer card._")


async def post(desk: Desk, lease: Lease, card: Card, channel: str, thread: str, *, broadcast: bool) -> str:
    """Returns the message's timestamp."""
    lease.check()
    sent = await desk.slack.call(
        "chat.postMessage",
        channel=channel,
        thread_ts=thread or None,
        reply_broadcast=(broadcast and bool(thread)) or None,
        unfurl_links=False,
        unfurl_media=False,
        metadata={"event_type": "front_desk_post", "event_payload": {"id": lease.entry_id}},
        **card.fields(),
    )
    return str(sent["ts"])


async def update(desk: Desk, channel: str, ts: str, card: Card) -> bool:
    """Returns False if the message has been deleted."""
    try:
        # Blocks are always sent, or Slack would keep the old ones, buttons and all.
        await desk.slack.call("chat.update", channel=channel, ts=ts, **Card(card.text, card.as_blocks()).fields())
    except PermanentFailure as refusal:
        if str(refusal) != "message_not_found":
            raise
        return False
    return True


class SecondLook(Task):
    """Puts right a write that reached Slack late: after its timeout, or from a process that was frozen."""

    # The live card that was written, if it was one.
    about: str = ""

    async def schedule(self, tx: Tx) -> None:
        tx.wake(str(self), tx.now + SECOND_LOOK_AFTER)

    @asynccontextmanager
    async def if_overtaken(self, desk: Desk) -> AsyncIterator[None]:
        try:
            yield
        except LeaseLost:
            await desk.store.transact(self.schedule)
            raise


class Deduplicate(SecondLook):
    channel: str
    thread: str
    entry: str

    async def before_resending(self, desk: Desk, lease: Lease) -> list[str]:
        """If Slack will not let us look, a possible double is better than a conversation that falls silent."""
        try:
            return await self.copies(desk)
        except PermanentFailure:
            return []
        except TryLater as later:
            lease.failed_searches += failures.is_a_failed_try(later)
            if lease.failed_searches < failures.MOST_FAILED_TRIES:
                raise
            return []

    async def copies(self, desk: Desk) -> list[str]:
        found, cursor = [], None
        while cursor != "":
            page = await desk.slack.call(
                "conversations.replies" if self.thread else "conversations.history",
                channel=self.channel,
                ts=self.thread or None,
                oldest=str(created_at(self.entry) - CLOCK_SKEW_SECONDS),
                include_all_metadata="true",
                limit=200,
                cursor=cursor,
            )
            found += [message["ts"] for message in page["messages"] if _entry_of(message) == self.entry]
            cursor = page.get("response_metadata", {}).get("next_cursor", "")
        return sorted(found)

    async def run(self, desk: Desk, lease: Lease) -> None:
        try:
            await self._delete_extra_copies(desk)
        except PermanentFailure as refusal:
            if str(refusal) not in failures.CHANNEL_CLOSED:
                raise
            # The desk is expected back in the staff channel. Anywhere else, an extra copy has to stay.
            if self.channel == desk.slack.staff_channel:
                raise failures.ShutOut from None

    async def _delete_extra_copies(self, desk: Desk) -> None:
        copies = await self.copies(desk)
        posted = await desk.store.assume().get(Posted, self.about) if self.about else None
        # Every process that looks must choose the same survivor.
        keep = posted.ts if posted and posted.ts in copies else min(copies, default="")
        for ts in copies:
            if ts != keep:
                await desk.slack.call("chat.delete", channel=self.channel, ts=ts)
                metrics.FAILURES.labels("doubled_post").inc()
                logs.log.warning("deleted a doubled post", channel=self.channel, ts=ts)
        if posted and copies and posted.ts > copies[-1]:
            # A newer card has come since, and the copy that it replaced may not be the survivor.
            await update(desk, self.channel, keep, REPLACED)


def _entry_of(message: dict[str, Any]) -> object:
    return (message.get("metadata") or {}).get("event_payload", {}).get("id")
