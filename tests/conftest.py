import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings as hypothesis_settings
from pydantic import SecretStr

from bot.app import database, serve, throwaway
from bot.app.private_redis import PrivateRedis
from bot.sandbox import Sandbox
from bot.settings import ModelSettings
from shop.setup import Team
from shop.storage.store import Store
from tests.support.model_server import ModelServer
from tests.support.rig import SCOPES, Clock, Rig

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    # Nothing that a test starts may find a real shop, workspace or model in the developer's environment.
    for name in list(os.environ):
        if name.startswith(("SLACK_", "OPENAI_", "FRONTDESK_", "REDIS_")):
            del os.environ[name]


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
async def redis_url(redis_server):
    """An empty, real Redis."""
    async with database.connect(redis_server.url) as redis:
        # Durability has tests of its own, and the rest need not wait for the disk.
        await redis.config_set("appendfsync", "no")
        await redis.flushall()
    return redis_server.url


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def store(redis_url, clock):
    """The sample shop alone, with no Slack and no worker."""
    async with database.connect(redis_url) as redis:
        store = Store(redis, clock, Team(admins=["U0ADMIN"], staff=["U0STAFF", "U0STAFF2"]))
        await store.transact(throwaway.stock)
        yield store


@pytest.fixture
async def scripted_model():
    async with ModelServer() as model:
        yield model


@pytest.fixture
async def open_desk(redis_url, clock, scripted_model):
    """Starts desks on one Redis and one Slack. Fails the test if Slack or the model had to refuse anything."""
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(Sandbox(SCOPES))
        model, desks = scripted_model, []

        async def open_desk(with_model=True, stock=throwaway.stock, **others):
            chosen = {"openai_base_url": model.url, "model_trust": "full"} if with_model else {}
            settings = throwaway.settings_for(
                slack, ModelSettings.model_construct(**chosen), redis_url=SecretStr(redis_url), **others
            )
            worker = await stack.enter_async_context(serve.running(settings, clock=clock, trace=slack.trace))
            if stock and not desks:
                await worker.desk.store.transact(stock)
            desks.append(Rig(slack, model, worker, clock))
            await slack.until(lambda: slack.connections == len(desks))
            return desks[-1]

        yield open_desk
        assert not slack.refused
        assert not model.faults
        assert not model.unused


@pytest.fixture
async def desk(open_desk):
    """A running sample shop whose model is scripted."""
    return await open_desk()


@pytest.fixture
async def menu_desk(open_desk):
    """A running sample shop with no model."""
    return await open_desk(with_model=False)
