"""Private answers. Slack does not store them, so they are neither searched for nor kept up."""

import time

from bot.slack import live
from bot.slack.blocks import Card
from bot.slack.desk import Desk
from bot.slack.place import Place
from bot.tasks import Task
from shop.storage.lanes import Lease, created_at

# A private answer that comes later than this only confuses.
WHISPER_SECONDS = 300


class Whisper(Task):
    """An answer that only one person sees, by the response URL of their press or else in the channel."""

    user: str
    card: Card
    where: Place = Place()
    response_url: str = ""
    replace: bool = False

    @property
    def lane(self) -> str:
        return f"whisper:{self.user}"

    async def run(self, desk: Desk, lease: Lease) -> None:
        if time.time() - created_at(lease.entry_id) > WHISPER_SECONDS:
            return
        message = (await live.as_it_stands(desk, self.card)).fields() | (
            {"thread_ts": self.where.thread} if self.where.thread else {}
        )
        if self.response_url:
            options = {"response_type": "ephemeral", "replace_original": self.replace}
            await desk.slack.respond(self.response_url, message | options)
        else:
            channel = await desk.slack.channel_of(self.where)
            await desk.slack.call("chat.postEphemeral", channel=channel, user=self.user, **message)
