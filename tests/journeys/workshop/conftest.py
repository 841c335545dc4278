from dataclasses import dataclass

import pytest

from bot.sandbox import ADMIN, STAFF
from tests.support.rig import Rig


@dataclass
class Counter:
    """Staff at work in Slack."""

    desk: Rig

    async def run(self, line, user=ADMIN):
        answer = await self.desk.slack.command(user, f"/desk {line}")
        await self.desk.settle()
        return answer

    async def says(self, line, user=ADMIN):
        return (await self.run(line, user)).shown

    async def press(self, on, label, user=ADMIN, nth=0):
        """Returns the presser's Home, or their latest private answer, as it is afterwards."""
        slack = self.desk.slack
        await slack.press(user, on, label, nth)
        await self.desk.settle()
        return next(reversed(slack.ephemerals(user)), None) if hasattr(on, "channel") else slack.home(user)

    async def fill(self, on, label, user=ADMIN, **values):
        """Opens a form from a private answer, and returns that answer as it is after the form."""
        await self.press(on, label, user)
        assert await self.desk.submit(values, user) == {}
        return self.desk.slack.ephemerals(user)[-1]

    async def home(self, user=STAFF):
        await self.desk.slack.open_home(user)
        await self.desk.settle()
        return self.desk.slack.home(user)

    async def walk_in(self, name="Wanda Walker", phone="555 0100", services="tune-up-basic", **values):
        await self.run("walk-in", STAFF)
        assert await self.desk.submit({"name": name, "phone": phone, "services": services, **values}) == {}
        self.desk.slack.close_modal(STAFF)
        return (await self.desk.bookings())[-1]

    async def pages(self, first, user=ADMIN):
        pages = [first]
        while "Next page" in pages[-1].buttons:
            pages.append(await self.press(pages[-1], "Next page", user))
        return pages

    async def setup(self):
        return (await self.desk.store.begin()).setup

    async def stored(self):
        """All that Redis holds, as text."""
        redis = self.desk.store.redis
        readers = {
            b"string": redis.get,
            b"list": lambda key: redis.lrange(key, 0, -1),
            b"set": redis.smembers,
            b"zset": lambda key: redis.zrange(key, 0, -1),
            b"hash": redis.hgetall,
        }
        return {key.decode(): await readers[await redis.type(key)](key) for key in await redis.keys()}


@pytest.fixture
def counter(desk):
    return Counter(desk)


@pytest.fixture
def counter_of():
    return Counter
