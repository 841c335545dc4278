"""What a tool of someone else's can count on: it frees its own hold, and its refusal undoes only its own call."""

import pytest

from bot import tools
from bot.agent import prompt
from bot.sandbox import STAFF
from bot.slack.blocks import notice
from bot.tools._base import GuardedTool, Tool
from shop.errors import Refusal
from shop.requests import Proposal
from tests.support.model_server import call, calls
from tests.support.rig import FRIDAY_9

HELD = "fd:rentals"


@pytest.fixture
def own_tools(monkeypatch):
    monkeypatch.setattr(Tool, "defined", dict(tools.registry()))

    class Rent(GuardedTool):
        """Rent a bike."""

        subject: str

        async def propose(self, visit):
            visit.tx.do("SADD", HELD, self.subject)
            return Proposal(title="Rental", summary="a rental", facts={}, why="Always.", subject=self.subject)

        @classmethod
        async def release(cls, tx, request):
            tx.do("SREM", HELD, request.proposal.subject)

    class Waver(Tool):
        """Speak, and then refuse."""

        async def run(self, visit):
            await visit.tell(notice("One moment."))
            raise Refusal("No.")

    del Tool.defined[Rent.name]
    Rent.name, Waver.name = "rent", "waver"
    Tool.defined.update(rent=Rent, waver=Waver)
    for cached in (tools.registry, prompt.specs):
        cached.cache_clear()
    yield
    for cached in (tools.registry, prompt.specs):
        cached.cache_clear()


@pytest.mark.parametrize(("subject", "ending"), [("RENT-1", "reject"), ("R-1", "withdraw"), ("B-1", "expire")])
async def test_a_hold_is_freed_by_its_own_tool_whatever_it_is_called(menu_desk, own_tools, subject, ending):
    desk = menu_desk
    [paused] = await desk.call("rent", subject=subject)
    assert await desk.store.redis.sismember(HELD, subject)
    if ending == "reject":
        await desk.press(desk.staff_cards()[0], "Reject", STAFF)
    elif ending == "withdraw":
        await desk.press(paused, "Withdraw request")
    else:
        await desk.wait(days=5)
    assert not await desk.store.redis.exists(HELD)
    assert subject in desk.staff_cards()[0].shown and not desk.staff_cards()[0].buttons


async def test_a_tool_that_speaks_and_then_refuses_loses_no_earlier_staff_card(desk, own_tools):
    both = calls(call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9), call("waver"))
    await desk.say("Book it, and waver", both, call("lookup_service"))
    assert ["Approve" in card.buttons for card in desk.staff_cards()] == [True]
    assert sum("needs approval" in message.shown for message in desk.dm()) == 1
