"""Outbox entries that carry a file."""

from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Outgoing, Post
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

LARGEST_PHOTO = 20 * 2**20


class Upload(Outgoing):
    # Escaped. It goes above the file.
    comment: str = ""

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        raise NotImplementedError

    async def run(self, desk: Desk, lease: Lease) -> None:
        tx, posted = await self.locate(desk, lease)
        name, data = await self.content(desk, tx)
        thread = posted.ts if posted else self.to.thread
        await desk.slack.upload(name, data, await desk.slack.channel_of(self.to), thread or None, self.comment)


class CopyFile(Upload):
    """Staff cannot open a file in a customer's DM, nor the customer one in the staff channel."""

    file: str

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        return await desk.slack.download(self.file, LARGEST_PHOTO)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        Post(about=self.about, card=notice(f"⚠️ A file could not be passed on ({cause}).")).queue(tx)
