"""What Slack has not taken, as an admin sees and mends it from the command line."""

import pytest

from bot.cli.doctor import doctor
from bot.cli.replay import list_set_aside, replay
from bot.sandbox import CUSTOMER
from bot.slack import backlog
from shop.errors import Refusal


async def test_a_refused_post_is_listed_and_delivered_by_its_id(desk, configure, capsys):
    desk.slack.fail("chat.postMessage", "invalid_blocks")
    assert not await desk.say("hello", "Hello\x1b there!")
    capsys.readouterr()
    await list_set_aside()
    [line, _] = capsys.readouterr().out.splitlines()
    assert line.endswith("Post  out:U0CUSTOMER/  Hello there!")
    id = line.split()[0]
    for ids, everything, refusal in (([], False, "either"), ([id], True, "either"), ([id, "1-x"], False, "1-x")):
        with pytest.raises(Refusal, match=refusal):
            await replay(ids, everything)
    await replay([id], False)
    await replay([], True)
    await desk.settle()
    assert len(desk.dm()) == 1
    assert "Nothing is set aside" in capsys.readouterr().out


async def test_doctor_fails_while_a_post_is_held_up(menu_desk, configure, capsys, monkeypatch):
    monkeypatch.setattr(backlog, "HELD_UP_AFTER_SECONDS", -1)
    configure(OPENAI_API_KEY="", OPENAI_BASE_URL="", FRONTDESK_MODEL="")
    with menu_desk.slack.failing("chat.postMessage", "500"):
        await menu_desk.slack.say(CUSTOMER, "hello")
        await menu_desk.slack.until(lambda: menu_desk.slack.calls["chat.postMessage"])
        with pytest.raises(Refusal):
            await doctor()
    assert "FAULT Slack is not taking messages" in capsys.readouterr().out
