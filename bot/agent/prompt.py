"""What the model is sent. All that changes comes late, so providers can cache the start."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from bot import tools
from bot.agent import context
from bot.agent.desk import AgentVisit
from bot.agent.model import Prompt
from bot.conversation.memory import Message
from bot.tools._arguments import MOST_SERVICES_LISTED
from bot.tools._base import ToolSpec
from shop import hours
from shop.errors import Refusal
from shop.setup import Setup

WITH_WORDS = (
    "Be warm and brief, in the customer's language. Diagnose before you quote: for a symptom, ask a question or two. "
    "For a safety fault, say: do not ride it. Customers see receipts and times as cards, so do not repeat them. "
    "State and promise only what the shop's facts, the context and tool results show. Else say that you don't know."
)
CARDS_ONLY = "The customer never sees your own words, only the cards of the tools that you call. Always call one."


@dataclass(frozen=True)
class Manner:
    """How a model is asked."""

    as_json: bool
    # Trusted in full: its writes happen at once, and its own words are posted once they are checked.
    trusted: bool


def read_instructions(path: Path | None) -> str:
    try:
        return (path or files(__package__) / "instructions.md").read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise Refusal(f"FRONTDESK_INSTRUCTIONS: cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refusal(f"FRONTDESK_INSTRUCTIONS: {path} is not UTF-8 text. Save it as UTF-8.") from None


async def for_visit(visit: AgentVisit, manner: Manner) -> Prompt:
    history, notes = visit.thread.messages, [visit.turn.correction] if visit.turn.correction else []
    known = await context.of(visit, with_glosses=not manner.trusted)
    return build(visit.desk.instructions, visit.tx.setup, manner, history, known, visit.customer, notes)


def build(
    instructions: str,
    setup: Setup,
    manner: Manner,
    history: Sequence[Message],
    known: str,
    user: str,
    notes: Sequence[str] = (),
) -> Prompt:
    """Every request is built here, so that a probe has the shape of a customer's."""
    asked = _last_asked(history)
    opening = "\n".join([instructions, WITH_WORDS if manner.trusted else CARDS_ONLY, "", about_the_shop(setup)])
    messages = [_system(opening), *history[:asked], _system(f"Context: {known}"), *history[asked:]]
    messages += map(_system, notes)
    return Prompt(messages, specs(setup, manner), user, as_json=manner.as_json, may_speak=manner.trusted)


def shortened(messages: Sequence[Message]) -> list[Message]:
    """The instructions, the context and the present turn, without the history."""
    return [messages[0], *messages[max(1, _last_asked(messages) - 1) :]]


@lru_cache(maxsize=4)
def specs(setup: Setup, manner: Manner) -> list[ToolSpec]:
    offered, route = tools.offered(cards_only=not manner.trusted), "json" if manner.as_json else "native"
    return [tool.spec(setup, brief=manner.as_json) for tool in offered if route in tool.routes]


@lru_cache(maxsize=2)
def about_the_shop(setup: Setup) -> str:
    lines = [f"Shop: {setup.name}", f"Hours: {hours.say_hours(setup)} ({setup.time_zone})"]
    lines += [f"{name}: {fact}" for name, fact in setup.facts.items()]
    if len(setup.services) > MOST_SERVICES_LISTED:
        lines.append("The catalog is long: search it with lookup_service.")
    else:
        lines.append("Catalog (id | name | price before any discount | minutes):")
        lines += [
            f"{each.id} | {each.name} | {each.say(setup.currency)} | {each.minutes}"
            + (f" | {each.description}" if each.description else "")
            for each in setup.services.values()
        ]
    return "\n".join(lines)


def _last_asked(messages: Sequence[Message]) -> int:
    return max((index for index, message in enumerate(messages) if message["role"] == "user"), default=0)


def _system(text: str) -> Message:
    return {"role": "system", "content": text}
