"""Outbox entries that carry a file."""

from bot.slack.blocks import notice
from bot.slack.desk import Desk
from bot.slack.outbox import Outgoing, Post
from shop.bookings import Booking
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

LARGEST_PHOTO = 20 * 2**20


class Upload(Outgoing):
    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        raise NotImplementedError

    async def run(self, desk: Desk, lease: Lease) -> None:
        tx, posted = await self.locate(desk, lease)
        name, data = await self.content(desk, tx)
        thread = posted.ts if posted else self.to.thread
        await desk.slack.upload(name, data, await desk.slack.channel_of(self.to), thread or None)


class CopyFile(Upload):
    """Staff cannot open a file in a customer's DM, nor the customer one in the staff channel."""

    file: str

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        return await desk.slack.download(self.file, LARGEST_PHOTO)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        Post(about=self.about, card=notice(f"⚠️ A file could not be passed on ({cause}).")).queue(tx)


class CalendarFile(Upload):
    booking: str

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        from shop.files.invite import calendar_file

        tx = await desk.store.begin([Booking.key(self.booking)])
        booking, setup = await tx.need(Booking, self.booking), tx.setup
        plan = booking.plan
        return f"{booking.id}.ics", calendar_file(
            uid=f"{booking.id}@front-desk",
            title=f"{plan.quote.work} at {setup.name}",
            start=plan.start.replace(tzinfo=setup.zone),
            end=plan.end.replace(tzinfo=setup.zone),
            location=setup.facts.get("address", ""),
            sequence=booking.revision,
        )
