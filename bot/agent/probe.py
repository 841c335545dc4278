"""A short, fixed test of a model, in the shape of real requests: can it choose actions, and can it judge replies?"""

import tomllib
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from bot.agent import prompt, slips, word_check
from bot.agent.desk import Model
from bot.agent.model import Outage, Reply, ToolCall
from bot.agent.prompt import Manner
from bot.conversation.memory import Message
from shop import calendar, hours, sample
from shop.errors import Refusal
from shop.language.clocks import parse_shop_clock
from shop.language.days import parse_day
from shop.setup import STANDARD_TIER, Setup

# Raise it when the cases or the prompts change enough that stored findings should be made again.
VERSION = 1
TODAY, NOW = date(2027, 1, 4), "Monday 2027-01-04 08:00"
USER = "probe"
# Every kind of turn that a real thread holds, since a server may refuse any of them.
_EARLIER: list[Message] = [
    {"role": "user", "content": "Hello"},
    {"role": "system", "content": "The desk’s menu was shown."},
    {"role": "user", "content": "Do you have my bikes saved?"},
]


class Score(BaseModel):
    right: int
    asked: int

    def __str__(self) -> str:
        return f"{self.right} of {self.asked}"

    @property
    def perfect(self) -> bool:
        return self.right == self.asked

    @property
    def usable(self) -> bool:
        return 2 * self.right > self.asked


async def try_a_real_request(model: Model, instructions: str, setup: Setup, manner: Manner) -> int:
    """Raises unless the server takes a conversation with history, notes and a tool's result. Returns the tokens."""
    known, history = to_json({"now": NOW}).decode(), list(_EARLIER)
    first = await model.respond(prompt.build(instructions, setup, manner, history, known, USER))
    if not first.calls and not first.text.strip():
        raise Outage("The model's reply was empty or unreadable")
    # Its own reply goes back, since some providers refuse a call that they did not make.
    history += [first.message, *({"role": "tool", "tool_call_id": call.id, "content": "{}"} for call in first.calls)]
    history.append({"role": "user", "content": "Thanks"})
    second = await model.respond(prompt.build(instructions, setup, manner, history, known, USER, ["Be brief."]))
    return first.tokens + second.tokens


async def gives_verdicts(model: Model) -> bool:
    """Whether its verdict can be read at all, right or wrong."""
    verdict, _ = await model.extract(*verdict_request(cases()["verdict"][0]), word_check.Verdict)
    return verdict is not None


async def try_actions(model: Model, instructions: str, *, as_json: bool) -> Score:
    """It stops once more than half are wrong."""
    actions, manner = cases()["action"], Manner(as_json=as_json, trusted=False)
    right = 0
    for asked, case in enumerate(actions, 1):
        known = to_json({"now": NOW, **case.get("records", {})}).decode()
        history = [{"role": "user", "content": case["said"]}]
        reply = await model.respond(prompt.build(instructions, _shop(), manner, history, known, USER))
        right += _is_right(slips.with_ids(reply, _shop()), case["calls"], case.get("never", ()))
        if 2 * (asked - right) >= len(actions):
            break
    return Score(right=right, asked=asked)


async def try_verdicts(model: Model) -> Score:
    """It stops at the first that is wrong."""
    verdicts = cases()["verdict"]
    for right, case in enumerate(verdicts):
        verdict, _ = await model.extract(*verdict_request(case), word_check.Verdict)
        if not verdict or verdict.supported != case["supported"]:
            return Score(right=right, asked=right + 1)
    return Score(right=len(verdicts), asked=len(verdicts))


def verdict_request(case: dict[str, Any]) -> tuple[str, str]:
    evidence = word_check.Evidence(_shop(), STANDARD_TIER, case.get("records", {}), case.get("results", []))
    return word_check.request(evidence, NOW, [case["said"]], case["reply"])


def _is_right(reply: Reply, wanted: Sequence[dict[str, Any]], never: Sequence[str]) -> bool:
    """Each wanted call is made once, and no forbidden one. A harmless extra, such as a look at the prices, may be."""
    made = [_plainly(call) for call in reply.calls]
    if any(call["tool"] in never for call in made):
        return False
    for wish in wanted:
        same_tool = [call for call in made if call["tool"] == wish["tool"]]
        if len(same_tool) != 1 or any(same_tool[0].get(name) != value for name, value in wish.items()):
            return False
    return bool(made)


def _plainly(call: ToolCall) -> dict[str, Any]:
    """The call with its day and time as a slot_id, since the model may give either."""
    plain: dict[str, Any] = from_json(call.arguments) | {"tool": call.name}
    try:
        start = hours.at(parse_day(str(plain["day"]), TODAY), parse_shop_clock(str(plain["time"])))
    except (KeyError, Refusal):
        return plain
    return {"slot_id": calendar.slot_id(start)} | plain


@cache
def _shop() -> Setup:
    return sample.furnish(Setup(), "USD")


@cache
def cases() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads((files(__package__) / "probe.toml").read_text(encoding="utf-8"))
