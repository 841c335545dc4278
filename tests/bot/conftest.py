"""A folder with the desk installed in it, for real processes and for commands called directly."""

import pytest

from bot.sandbox import Sandbox
from tests.support.model_server import ModelServer
from tests.support.process import Installation
from tests.support.rig import SCOPES


@pytest.fixture
def socket_mode():
    return True


@pytest.fixture
async def site(tmp_path, socket_mode):
    async with (
        Sandbox(list(SCOPES)) as slack,
        ModelServer() as model,
        Installation(tmp_path, slack, model, socket_mode=socket_mode) as site,
    ):
        yield site
        assert not model.faults


@pytest.fixture
def configure(site, redis_url, monkeypatch):
    """Gives this process the site's folder and settings, on the tests' Redis. An empty value unsets a variable."""

    def configure(**env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)

    monkeypatch.chdir(site.folder)
    configure(**site.env, REDIS_URL=redis_url, FRONTDESK_PORT="0")
    return configure
