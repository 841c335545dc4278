"""A new ability is one new file."""

import re
import sys

import pytest
from typer.testing import CliRunner

from bot import tools
from bot.agent import prompt
from bot.cli import app
from bot.sandbox import STAFF
from tests.support.model_server import call
from tests.support.rig import ROOT


@pytest.fixture
def documented_tools(tmp_path, monkeypatch):
    """The files that docs/tools.md shows, as if they had been saved beside the others."""
    examples = re.findall(r"`bot/tools/(\w+)\.py`:\n\n```python\n(.*?)```", (ROOT / "docs/tools.md").read_text(), re.S)
    for name, source in examples:
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr(tools.Tool, "defined", dict(tools.registry()))
    monkeypatch.setattr(tools, "__path__", [*tools.__path__, str(tmp_path)])
    for cached in (tools.registry, prompt.specs):
        cached.cache_clear()
    yield
    for cached in (tools.registry, prompt.specs):
        cached.cache_clear()
    for name, _ in examples:
        del sys.modules[f"bot.tools.{name}"]


async def test_the_documented_tools_work_and_get_approvals_for_free(documented_tools, desk):
    await desk.say("Is there a warranty?", call("lookup_fact", topic="warranty", done=False), "Yes.")
    assert "90 days" in desk.model.requests[-1].result["fact"]
    await desk.say("Lend me a bike", call("borrow_bike", days=5))
    assert "longer than two days" in desk.staff_cards()[0].shown
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert desk.dm()[-1].shown == "A loan bike is yours for 5 days."


def test_the_tools_command_lists_schemas_and_rules():
    listing = CliRunner().invoke(app, ["tools"]).output
    book_repair = next(entry for entry in listing.split("\n\n") if entry.startswith("book_repair"))
    assert '"required": ["service_ids"]' in book_repair
    assert "Needs staff" in book_repair
    assert all(name in listing for name in tools.registry())
