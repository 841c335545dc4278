"""Checks a model's words before a customer reads them. It takes two steps, and knows no grammar.

First, every figure shaped like money or a clock time must be in the evidence. Then the model is asked, in a call
that holds only the evidence and the reply, whether the one supports all else that the other states or promises.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files
from itertools import combinations

from pydantic import BaseModel, Field
from pydantic_core import to_json

from bot.agent import context, prompt
from bot.agent.desk import Model
from bot.conversation.tickets import CATEGORIES, Category
from bot.slack.text import clip
from bot.tools._base import Visit
from shop import catalog, customers
from shop.language import figures, money
from shop.setup import Setup

MOST_SUMMED, MOST_BIKES = 6, 4
# A JSON value that is a bare number. A custom tool may give an amount that way.
_BARE_NUMBER = re.compile(r'"(?!minutes)\w+":"?(\d+(?:\.\d+)?)"?[,}]')
_MACHINE_TALK = re.compile(r'</?(desk|tool_call|think)\b|\{\s*"\w+"\s*:', re.IGNORECASE)


class Verdict(BaseModel):
    unsupported: str = Field(
        default="",
        description="The first claim that the evidence does not bear out, if any",
        json_schema_extra={"maxLength": 200},
    )
    supported: bool
    category: Category | None = None


@dataclass(frozen=True)
class Evidence:
    """What the customer wrote is no part of it: their saying a price does not make it true."""

    setup: Setup
    tier: str
    records: dict[str, object]
    # Tools' results and the desk's notes, oldest first.
    results: Sequence[str]


@dataclass(frozen=True)
class Checked:
    evidence: Evidence
    # Addressed to the model. None if the words may be posted.
    objection: str | None
    category: Category | None = None
    tokens: int = 0


async def evidence_for(visit: Visit) -> Evidence:
    tier = (await customers.get(visit.tx, visit.customer)).tier
    return Evidence(visit.tx.setup, tier, await context.records(visit), list(_results(visit)))


async def check(judge: Model, evidence: Evidence, now: str, said: Sequence[str], reply: str) -> Checked:
    if _MACHINE_TALK.search(reply):
        return Checked(evidence, "It holds JSON or tags, which are not for the customer.")
    if figure := unknown_figure(evidence, now, said[-1] if said else "", reply):
        advice = "Give only figures from the records, a tool or the catalog, and beside a total, its parts."
        return Checked(evidence, f"“{figure}” is not in the shop’s records. {advice}")
    verdict, tokens = await judge.extract(*request(evidence, now, said, reply), Verdict)
    if not verdict:
        return Checked(evidence, "It could not be checked.", tokens=tokens)
    objection = None if verdict.supported else f"The records do not support it. {clip(verdict.unsupported, 300)}"
    return Checked(evidence, objection, verdict.category, tokens)


def request(evidence: Evidence, now: str, said: Sequence[str], reply: str) -> tuple[str, str]:
    """The judge's instructions, which a provider can cache, and the case. As JSON, no text can leave its place."""
    rules = (files(__package__) / "word_check.md").read_text(encoding="utf-8").replace("CATEGORIES", CATEGORIES)
    case = {
        "evidence": {"now": now, "records": evidence.records, "results": evidence.results},
        "customer_wrote": [clip(text, 1000) for text in said],
        "reply": reply,
    }
    return f"{rules}\nThe shop's facts:\n{prompt.about_the_shop(evidence.setup)}", to_json(case).decode()


def unknown_figure(evidence: Evidence, now: str, said: str, reply: str) -> str | None:
    """A figure of the customer's may be repeated only beside the true one, as in "not $35, but $55"."""
    setup = evidence.setup
    texts = [prompt.about_the_shop(setup), now, to_json(evidence.records).decode(), *evidence.results]
    if amounts := [each for each in figures.amounts_in(reply, setup.currency) if not each.doubtful]:
        known = _known_amounts(evidence, texts, reply)
        stated = [{(value, currency) for value in each.readings for currency in each.currencies} for each in amounts]
        true = {pair for readings in stated for pair in readings & known}
        allowed = known | _worked_out(true)
        theirs = figures.numbers_in(said) if true else set()
        for amount, readings in zip(amounts, stated, strict=True):
            if not readings & allowed and not amount.readings & theirs:
                return amount.text
    if times := list(figures.times_in(reply)):
        minutes = {minute for text in texts for each in figures.times_in(text) for minute in each.readings}
        if any(time.readings & minutes for time in times):
            minutes |= {minute for each in figures.times_in(said) for minute in each.readings}
        return next((time.text for time in times if not time.readings & minutes), None)
    return None


def _known_amounts(evidence: Evidence, texts: Sequence[str], reply: str) -> set[tuple[Decimal, str]]:
    setup, usual = evidence.setup, evidence.setup.currency
    services = list(setup.services.values())
    named = [service.id for service in services if service.name.casefold() in reply.casefold()][:MOST_SUMMED]
    jobs = [[service.id] for service in services] + ([named] if named else [])
    quotes = [catalog.quote(setup, job, tier) for job in jobs for tier in {evidence.tier, ""}]
    texts = [*texts, *(catalog.say_price(setup, quote) for quote in quotes)]
    found = [amount for text in texts for amount in figures.amounts_in(text, usual)]
    known = {(value, currency) for amount in found for value in amount.readings for currency in amount.currencies}
    known |= {(Decimal(money.plain(quote.discount, usual)), usual) for quote in quotes if quote.discount}
    return known | {(Decimal(number), usual) for text in evidence.results for number in _BARE_NUMBER.findall(text)}


def _worked_out(shown: set[tuple[Decimal, str]]) -> set[tuple[Decimal, str]]:
    """Sums, differences and small multiples of the true amounts that the reply itself shows."""
    worked_out = set()
    for currency in {currency for _, currency in shown}:
        values = sorted(value for value, its in shown if its == currency)[:MOST_SUMMED]
        sums = [sum(some, Decimal()) for count in range(2, len(values) + 1) for some in combinations(values, count)]
        differences = [larger - smaller for smaller, larger in combinations(values, 2)]
        multiples = [value * count for value in values for count in range(2, MOST_BIKES + 1)]
        worked_out |= {(value, currency) for value in sums + differences + multiples}
    return worked_out


def _results(visit: Visit) -> Iterator[str]:
    """In a shared thread, only this customer's: another's discount supports no price for them."""
    theirs = not visit.place.shared
    names: dict[str, str] = {}
    for message in visit.thread.messages:
        names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
        if message["role"] == "user" and visit.place.shared:
            theirs = message["content"].startswith(f"[{visit.customer}]")
        elif message["role"] == "tool" and theirs:
            yield f"{names.get(message['tool_call_id'], '')}: {message['content']}"
        elif message["role"] == "system" and theirs:
            yield message["content"]
