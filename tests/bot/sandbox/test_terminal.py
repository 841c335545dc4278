"""The terminal chat, fed through a pipe."""

import asyncio
import os
import threading

import pytest

from bot.sandbox import STAFF, STAFF_CHANNEL
from bot.sandbox.terminal import chat
from tests.bot.sandbox.kit import serve_toy_desk


async def settled():
    """The toy desk finishes before it acknowledges."""


@pytest.fixture
def keyboard(monkeypatch):
    read_end, write_end = os.pipe()
    with open(read_end) as stdin, open(write_end, "w") as keyboard:
        monkeypatch.setattr("sys.stdin", stdin)
        yield keyboard


@pytest.fixture
async def transcript(slack, connect, keyboard, capsys):
    serve_toy_desk(await connect(), slack)

    async def transcript(*lines):
        with keyboard:
            keyboard.write("\n".join(lines))
        await chat(slack, settled)
        return capsys.readouterr().out.splitlines()

    return transcript


async def test_a_staff_card_is_pressed_by_number_as_staff(transcript):
    assert await transcript("hello", "1", "/desk limits") == [
        "you › hello",
        '  → repeat {"times": 1}',
        "desk › Heard hello",
        "desk (staff channel) › Needs approval",
        "     │ [1] Approve  [2] Decline",
        "you › 1",
        "desk (staff channel) (updated) › Approved by @Ana Ruiz",
        "you › /desk limits",
        "desk (only for Priya Shah) › U0ADMIN ran limits",
    ]


async def test_a_modal_asks_again_only_for_what_was_wrong(transcript):
    lines = await transcript("one", "two", "4", "", "Sun", "2", "no parts")
    assert lines[-3:] == [
        "Please complete this required field.",
        "Note › no parts",
        "desk › Declined: no parts, try tue",
    ]


async def test_staff_reply_under_the_latest_card(slack, transcript):
    lines = await transcript("staff: early", "one", "two", "staff: on it")
    assert lines[1] == "There is no staff card to reply to yet."
    reply = slack.messages(STAFF_CHANNEL, slack.messages(STAFF_CHANNEL)[-1].ts)[0]
    assert (reply.user, reply.text) == (STAFF, "on it")


async def test_only_a_slash_and_a_name_is_a_command(transcript):
    lines = await transcript("/dsek", "// a note")
    assert lines[1] == "/dsek is not a command. There is only /desk."
    assert "desk › Heard // a note" in lines


async def test_markup_and_control_characters_stay_text(transcript):
    assert r"desk › Heard [red]x[/red] \x1b[2J :bike:" in await transcript("[red]x[/red] \x1b[2J :bike:")


async def test_cancelling_leaves_no_reader_behind(slack, keyboard):
    threads, tasks = threading.active_count(), asyncio.all_tasks()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(chat(slack, settled), 0.05)
    assert threading.active_count() <= threads and asyncio.all_tasks() == tasks
