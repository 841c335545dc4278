import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.cli.transfer import import_file
from bot.sandbox import ADMIN


@pytest.fixture
def terminal(redis_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REDIS_URL", redis_url)
    return tmp_path


@pytest.fixture
def frontdesk(terminal):
    """The command, on the test's Redis."""

    async def run(*arguments):
        return await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def load(terminal, clock, capsys):
    """What `frontdesk import` runs, on the test's clock. Returns what it printed."""

    async def run(what, text):
        (terminal / "file").write_text(text)
        await import_file(what, terminal / "file", clock)
        return capsys.readouterr().out

    return run


@pytest.fixture
def drop(menu_desk):
    """Sends a file to the desk's DM. Returns the desk's answer."""

    async def run(name, text, user=ADMIN):
        answers = await menu_desk.say("", user=user, files=[(name, text.encode(), "text/plain")])
        [answer] = [each for each in answers if not each.files]
        return answer

    return run
