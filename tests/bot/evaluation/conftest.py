import pytest

from bot.evaluation import scenarios
from bot.evaluation.play import play
from bot.settings import ModelSettings
from tests.support.model_server import ModelServer


@pytest.fixture
async def model():
    async with ModelServer() as server:
        yield server
        assert not server.faults
        assert not server.unused


@pytest.fixture
def run(model):
    """Plays the built-in scenario of that name with a model that answers with `steps`, and then with nothing."""

    async def run(name, *steps, **settings):
        [scenario] = [each for each in scenarios.half("tuning") if each.name == name]
        model.script(*steps)
        model.brain = model.brain or ""
        return await play(
            scenario, ModelSettings.model_construct(openai_base_url=model.url, **{"model_trust": "full"} | settings)
        )

    return run
