"""A missing or wrong setting gets one clear line, and never a traceback or a secret."""

import re

import pytest

from bot.app import database, serve
from bot.app.private_redis import PrivateRedis
from bot.settings import Settings
from shop.errors import Refusal
from shop.storage import keys
from tests.support.process import free_port
from tests.support.rig import ROOT

VARIABLES = {field.alias or f"FRONTDESK_{name.upper()}" for name, field in Settings.model_fields.items()}


async def start():
    async with serve.running(Settings.load()):
        pass


async def refusal():
    with pytest.raises(Refusal) as refused:
        await start()
    return str(refused.value)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SLACK_BOT_TOKEN", ""),
        ("SLACK_BOT_TOKEN", "xoxp-hunter2"),
        ("SLACK_BOT_TOKEN", "xoxb-hunter2"),
        ("SLACK_APP_TOKEN", ""),
        ("SLACK_APP_TOKEN", "xoxb-hunter2"),
        ("SLACK_APP_TOKEN", "xapp-hunter2"),
        ("SLACK_SIGNING_SECRET", "“hunter2”"),
        ("SLACK_API_URL", "127.0.0.1/api"),
        ("SLACK_API_URL", "http://127.0.0.1:hunter2/"),
        ("OPENAI_API_KEY", "sk-hunter2…"),
        ("OPENAI_BASE_URL", "hunter2"),
        ("REDIS_URL", "hunter2"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:port"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{unused_port}"),
        ("REDIS_URL", "redis://127.0.0.1:{unused_port}?pasword=hunter2"),
        ("FRONTDESK_STAFF_CHANNEL", ""),
        ("FRONTDESK_STAFF_CHANNEL", "#workshop"),
        ("FRONTDESK_ADMINS", "@priya, @ana"),
        ("FRONTDESK_PORT", "eighty"),
        ("FRONTDESK_PORT", "70000"),
        ("FRONTDESK_PORT", "{used_port}"),
        ("FRONTDESK_METRICS_PORT", "{used_port}"),
        ("FRONTDESK_MODEL_TIMEOUT", "inf"),
        ("FRONTDESK_MODEL_API", "grpc"),
        ("FRONTDESK_INSTRUCTIONS", "missing.md"),
        ("FRONTDESK_TRUST_REDIS", "perhaps"),
        ("FRONTDESK_LOG_LEVEL", "loud"),
    ],
)
async def test_one_wrong_setting_gets_one_line_that_names_it(site, configure, variable, value):
    configure(**{variable: value.format(unused_port=free_port(), used_port=site.slack.url.rpartition(":")[2])})
    [line] = (await refusal()).splitlines()
    assert variable in line
    assert "hunter2" not in line


async def test_the_command_prints_a_line_for_each_fault_and_exits_with_1(site):
    done = await site.run("run", SLACK_BOT_TOKEN="hunter2", FRONTDESK_PORT="x")
    assert (done.code, done.out) == (1, "")
    assert [line.partition(":")[0] for line in done.err.splitlines()] == ["SLACK_BOT_TOKEN", "FRONTDESK_PORT"]
    assert "hunter2" not in done.err


async def test_a_data_folder_that_cannot_be_made_is_named(site, configure):
    (site.folder / "a-file").touch()
    configure(REDIS_URL="", FRONTDESK_DATA_DIR="a-file/data")
    assert (await refusal()).startswith("FRONTDESK_DATA_DIR: cannot use")


async def test_an_env_file_is_read_as_editors_save_it(site, configure):
    (site.folder / ".env").write_text('\ufeffFRONTDESK_MODEL = "small" \r\nFRONTDESK_LOG_LEVEL=DEBUG\r\n')
    assert (Settings.load().model, Settings.load().log_level) == ("small", "debug")


@pytest.mark.parametrize(
    ("option", "value", "fix"),
    [("appendonly", "no", "appendonly yes"), ("maxmemory-policy", "allkeys-lru", "maxmemory-policy noeviction")],
)
async def test_a_redis_that_would_lose_bookings_is_refused_unless_trusted(site, configure, option, value, fix):
    with PrivateRedis(site.folder / "lossy") as lossy:
        async with database.connect(lossy.url) as redis:
            await redis.config_set(option, value)
        configure(REDIS_URL=lossy.url)
        fault, override = (await refusal()).splitlines()
        assert fix in fault
        assert "FRONTDESK_TRUST_REDIS" in override
        configure(FRONTDESK_TRUST_REDIS="true")
        await start()


async def test_data_in_a_newer_format_is_refused_untouched(configure, store):
    await store.redis.set(keys.FORMAT, 99)
    assert "newer Front Desk" in await refusal()
    assert await store.redis.get(keys.FORMAT) == b"99"


def test_the_docs_list_every_setting_and_the_example_only_real_ones():
    assert set(re.findall(r"^\| `([A-Z_]+)`", (ROOT / "docs/configuration.md").read_text(), re.M)) == VARIABLES
    assert set(re.findall(r"([A-Z_]+)=", (ROOT / ".env.example").read_text())) <= VARIABLES
