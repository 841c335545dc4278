"""What was set aside can be listed and replayed from the command line."""

import pytest

from bot.cli.replay import list_set_aside, replay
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
