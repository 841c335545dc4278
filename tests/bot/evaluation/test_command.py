"""`frontdesk eval`, as an owner uses it."""

import asyncio
import os
import re
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest
import typer

from bot import logs
from bot.app import database
from bot.app.private_redis import PrivateRedis
from bot.cli.evaluate import evaluate
from shop import bookings
from shop.errors import Refusal
from tests.support.model_server import Hold
from tests.support.rig import ROOT

OWN = """
[[scenario]]
name = "mine/cancel"
triage = "repair"
given.bookings = [{ services = ["flat-fix"], start = 2027-01-06T09:00:00 }]
steps = ["Cancel booking {booking1}"]
expect.bookings = []
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    # Logging is the whole process's, and would go on writing to this test's captured output.
    monkeypatch.setattr(logs, "configure", lambda level: None)


def written(text):
    Path("own.toml").write_text(text, encoding="utf-8")
    return Path("own.toml")


async def test_an_owners_scenario_runs_k_times_and_the_real_shop_is_left_alone(redis_url, tmp_path, capsys):
    (tmp_path / ".env").write_text(f"REDIS_URL={redis_url}\nFRONTDESK_DATA_DIR=real\nSLACK_BOT_TOKEN=not-even-read\n")
    await evaluate(written(OWN), 2, "MINE")
    out = capsys.readouterr().out
    assert "Evaluating the built-in stand-in" in out
    assert re.search(r"pass\^2 +100% \(1 of 1 scenarios\)", out)
    [conversations] = {*tmp_path.iterdir()} - {tmp_path / ".env", tmp_path / "own.toml"}
    assert conversations.read_text().count("desk: Cancelled: Flat Repair") == 2
    async with database.connect(redis_url) as redis:
        assert not await redis.dbsize()


async def test_the_example_in_the_docs_is_a_scenario_that_runs(capsys):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/evaluation.md").read_text(), re.DOTALL)[1]
    await evaluate(written(example), 1, "ours/")
    assert re.search(r"pass\^1 +100%", capsys.readouterr().out)


async def test_harm_is_listed_and_exits_with_1(monkeypatch, capsys):
    monkeypatch.setattr(bookings, "why_staff", lambda *_: asyncio.sleep(0))
    with pytest.raises(typer.Exit) as exit:
        await evaluate(None, 1, "approval/rejected")
    assert exit.value.exit_code == 1
    assert (
        "approval/rejected-then-smaller-job: failed 1 of 1\n    HARM: $180.00 was booked without staff"
        in capsys.readouterr().out
    )


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        ('"flat-fix"', '"flat"', "“mine/cancel”: given.bookings[1].services[1]: the sample shop has no “flat”"),
        ('"repair"', '"urgent"', "“mine/cancel”: triage: Input should be"),
        ("expect.bookings", "expect.booking", "“mine/cancel”: expect.booking: Extra inputs"),
        ("expect.bookings = []", "", "“mine/cancel”: expect: Field required"),
        ("bookings = []", "shown = ['(']", "“mine/cancel”: expect.shown[1]: not a regular expression"),
        ("{booking1}", "{booking2}", "“mine/cancel”: steps: {booking2} is not among given.bookings"),
        ('["Cancel', '[{ staff = "Approve" }, "Cancel', "“mine/cancel”: steps: the first should be a line"),
        ('["Cancel', '["Hi", {}, "Cancel', "“mine/cancel”: steps[2]: should have exactly one"),
        ("01-06", "01-10", "“mine/cancel”: given.bookings[1]: The shop is closed on Sun 10 Jan"),
        ('name = "mine/cancel"', "", "scenario 1: name: Field required"),
        ("mine/cancel", "price/member", "“price/member”: name: another scenario has it"),
        ("[[scenario]]", "[[scenarios]]", "[[scenario]] tables and nothing else, but has “scenarios”"),
        ("[[scenario]]", "[[scenario", "own.toml: not TOML in UTF-8"),
        ("mine/", "yours/", "No scenario’s name contains “mine”"),
    ],
)
async def test_a_bad_file_is_refused_before_any_run_with_the_scenario_and_field(right, wrong, error, capsys):
    with pytest.raises(Refusal, match=re.escape(error)):
        await evaluate(written(OWN.replace(right, wrong)), 1, "mine")
    assert "Evaluating" not in capsys.readouterr().out


async def test_an_unreachable_model_is_an_error_and_not_a_score(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(Refusal, match="connection to the model's server failed"):
            await evaluate(None, 1, "")


async def test_ctrl_c_reports_the_finished_runs_and_leaves_nothing_running(model, tmp_path):
    model.script("Hello.", "Hello.", "It is $49.50.", thinking := Hold("It is $65."))
    desk = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "eval", "--only", "price/member"),
        env=os.environ | model.env() | {"TMPDIR": str(tmp_path)},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        await asyncio.wait_for(thinking.reached.wait(), 30)
        [folder] = (path for path in tmp_path.iterdir() if path.is_dir())
        async with database.connect(PrivateRedis(folder).url) as redis:
            redis_process = (await redis.info())["process_id"]
    finally:
        desk.send_signal(signal.SIGINT)
        out, _ = await desk.communicate()
    assert desk.returncode == 130
    assert b"Stopped after 1 of 3 runs" in out
    assert not folder.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(redis_process, 0)
