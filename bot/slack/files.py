"""Outbox entries that carry a file, or follow one. They leave the conversation's lane, so no words wait for them."""

from contextlib import suppress

from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Outgoing, Post, undelivered, waiting_for_staff_channel
from bot.slack.place import STAFF_CHANNEL
from bot.tasks import PermanentFailure
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

LARGEST_PHOTO = 20 * 2**20


class AfterWords(Outgoing):
    """Waits in the conversation's lane for what was queued before it, and then moves to the lane for its files."""

    moved: bool = False

    @property
    def lane(self) -> str:
        return super().lane.replace("out:", "files:", 1) if self.moved else super().lane

    async def run(self, desk: Desk, lease: Lease) -> None:
        await (self.send(desk, lease) if self.moved else super().run(desk, lease))

    async def apply(self, tx: Tx) -> None:
        self.model_copy(update={"moved": True}).queue(tx)

    async def send(self, desk: Desk, lease: Lease) -> None:
        raise NotImplementedError


class Upload(AfterWords):
    # Escaped. It goes above the file.
    comment: str = ""

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        raise NotImplementedError

    async def send(self, desk: Desk, lease: Lease) -> None:
        tx, posted = await self.locate(desk, lease)
        with desk.slack.patience.with_file_or_edit(lease):
            name, data = await self.content(desk, tx)
            channel, thread = await desk.slack.channel_of(self.to), posted.ts if posted else self.to.thread
            async with waiting_for_staff_channel(desk, channel), self.or_by_dm(desk, lease):
                lease.check()
                await desk.slack.upload(name, data, channel, thread or None, self.comment)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        if self.to == STAFF_CHANNEL:
            Post(about=self.about, card=notice(f"⚠️ A file could not be passed on ({cause}).")).queue(tx)
            return
        self.tell_staff(tx, "A file", cause)
        if not self.reply:
            Post(to=self.to, card=notice("Sorry, I could not send you that file. Staff have a note of it.")).queue(tx)


class CopyFile(Upload):
    """Staff cannot open a file in a customer's DM, nor the customer one in the staff channel."""

    file: str

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        return await desk.slack.download(self.file, LARGEST_PHOTO)


class React(AfterWords):
    """Ticks a staff member's reply. It queues behind the words and the files, so a tick means "all delivered"."""

    channel: str
    ts: str

    async def send(self, desk: Desk, lease: Lease) -> None:
        if await (await desk.store.begin([undelivered(self.ts)])).text(undelivered(self.ts)):
            return
        with suppress(PermanentFailure), desk.slack.patience.with_file_or_edit(lease):
            await desk.slack.call("reactions.add", channel=self.channel, timestamp=self.ts, name="white_check_mark")
