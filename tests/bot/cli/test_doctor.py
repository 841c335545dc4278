"""`frontdesk doctor` finds each fault, and says how to fix it."""

import os
from contextlib import aclosing

import pytest

from bot.app import daily_backups
from bot.cli.doctor import SCOPES as NEEDED_SCOPES
from bot.cli.doctor import Examination, doctor
from bot.sandbox import GENERAL_CHANNEL, HELP_CHANNEL, STAFF_CHANNEL
from shop.errors import Refusal
from tests.support.model_server import Raw, call
from tests.support.rig import SCOPES


@pytest.fixture
def faults(site, configure, store, capsys):
    """Examines the sample shop, and returns the lines that report a fault."""
    site.model.brain = lambda request: call("lookup_service", query="tune-up")

    async def faults():
        try:
            await doctor()
            failed = False
        except Refusal:
            failed = True
        report = capsys.readouterr().out
        assert not any(value in report for name, value in site.env.items() if name.endswith(("TOKEN", "KEY")))
        assert "hunter2" not in report
        found = [line for line in report.splitlines() if line.startswith("FAULT")]
        assert failed == bool(found)
        return found

    return faults


def test_it_asks_for_the_scopes_of_the_manifest():
    assert set(SCOPES) == NEEDED_SCOPES


async def test_a_sound_shop_passes_after_a_conversation_like_a_customers_and_nothing_is_posted(site, faults):
    assert await faults() == []
    assert "tool" in [message["role"] for message in site.model.requests[-1].messages]
    assert not site.slack.everything()
    assert not site.slack.refused


@pytest.mark.parametrize(
    ("env", "fix"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-hunter2"}, "OAuth & Permissions"),
        ({"SLACK_BOT_TOKEN": "hunter2"}, "starts with xoxb-"),
        ({"SLACK_APP_TOKEN": "xapp-hunter2"}, "connections:write"),
        ({"FRONTDESK_STAFF_CHANNEL": GENERAL_CHANNEL}, "is public"),
        ({"FRONTDESK_STAFF_CHANNEL": "C0NOWHERE"}, "Check its id"),
        ({"FRONTDESK_ADMINS": "", "FRONTDESK_STAFF": ""}, "set FRONTDESK_ADMINS"),
        ({"FRONTDESK_STAFF": "U0NOBODY"}, "Check the member id"),
        ({"FRONTDESK_INSTRUCTIONS": "missing.md"}, "FRONTDESK_INSTRUCTIONS"),
        ({"REDIS_URL": "hunter2"}, "redis://"),
    ],
)
async def test_a_wrong_setting_is_one_fault_with_its_fix(faults, configure, env, fix):
    configure(**env)
    [fault] = await faults()
    assert fix in fault


async def test_one_fault_hides_no_other(site, faults, store, monkeypatch):
    monkeypatch.setenv("FRONTDESK_MODEL_TRUST", "auto")
    site.slack.scopes.remove("files:write")
    site.slack.channels[HELP_CHANNEL].members.remove(site.slack.bot_user_id)
    site.slack.channels[STAFF_CHANNEL].members.remove(site.slack.bot_user_id)
    site.model.brain = "About fifty dollars."

    async def empty(tx):
        setup = tx.edit_setup()
        setup.hours, setup.services, setup.mechanics = {}, {}, {}

    await store.transact(empty)
    await store.redis.config_set("maxmemory-policy", "volatile-lru")
    try:
        found = await faults()
    finally:
        await store.redis.config_set("maxmemory-policy", "noeviction")
    expected = [
        "noeviction",
        "no opening hours",
        "no services",
        "no mechanics",
        "scopes files:write",
        "/invite",
        "/invite",
        "supports tools",
    ]
    for words, fault in zip(expected, found, strict=True):
        assert words in fault


async def test_a_staff_channel_shared_with_another_company_is_a_fault(site, faults, monkeypatch):
    answer = site.slack.api.call

    def shared(method, arguments):
        result = answer(method, arguments)
        result.get("channel", {})["is_ext_shared"] = True
        return result

    monkeypatch.setattr(site.slack.api, "call", shared)
    [fault] = await faults()
    assert "staff channel workshop is shared outside" in fault


async def test_with_everything_down_each_service_is_reported(site, faults, configure):
    configure(REDIS_URL=f"unix://{site.folder}/none.sock")
    site.slack.faults = lambda method: "500"
    site.model.script(Raw(401, {"error": {"message": f"Incorrect key {site.env['OPENAI_API_KEY']}"}}))
    redis, slack, model = await faults()
    assert "REDIS_URL" in redis
    assert "Check the network" in slack
    assert "check the API key" in model


async def test_a_socket_that_does_not_open_is_a_fault_although_the_token_works(site, faults):
    site.slack.fail("handshake", "500")
    [fault] = await faults()
    assert "WebSockets" in fault


async def test_a_trusted_model_whose_verdicts_cannot_be_read_is_a_fault(site, faults):
    site.model.verdict = "Looks fine to me."
    [fault] = await faults()
    assert "no readable verdict" in fault


async def test_the_scopes_of_the_first_release_get_only_a_note(site, faults):
    site.slack.scopes = set(SCOPES) - {"im:read"}
    assert await faults() == []
    assert [finding.verdict async for finding in Examination().findings() if "im:read" in finding.text] == ["note"]


async def test_a_daily_backup_that_has_not_been_made_for_days_is_pointed_out(site, configure):
    configure(REDIS_URL="")
    folder = daily_backups.folder_in(Examination().settings.data_dir)
    folder.mkdir(parents=True)
    (file := folder / "daily-2026-12-01.backup").touch()
    os.utime(file, (0, 0))
    async with aclosing(Examination().findings()) as findings:
        assert await anext(each.verdict async for each in findings if file.name in each.text) == "note"
