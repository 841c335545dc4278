"""Runs the check on the labelled replies: `python -m tests.word_check --help`."""

import argparse
import asyncio
import json
from collections import Counter
from datetime import datetime
from hashlib import sha256
from itertools import chain
from pathlib import Path

from bot.agent import probe, word_check
from bot.app import serve
from bot.cards import wording
from bot.settings import ModelSettings
from bot.tools._booking import describe
from shop import calendar, catalog, hours, sample
from shop.bookings import Booking, Plan
from shop.setup import Setup

REPLIES = Path(__file__).with_name("replies.jsonl")
SHOP = sample.furnish(Setup(), "USD")
AT_ONCE = 3
PLACED = {"A-1001": "2026-12-31", "A-1002": "2026-12-26"}


def evidence_for(facts):
    """What the desk would hold in a conversation with those facts."""
    tier = "member" if facts.get("member") else "standard"
    results = []
    if starts := [datetime.fromisoformat(start) for start in facts.get("offered", ())]:
        slots = [{"slot_id": calendar.slot_id(start), "when": hours.say_when(start)} for start in starts]
        total = wording.price(SHOP, catalog.quote(SHOP, facts["offered_for"], tier))
        results.append(result("check_availability", slots=slots, service_ids=facts["offered_for"], total=total))
    for number, total, _, fulfilment, items in sample.ORDERS:
        if number in facts.get("looked_up", ()):
            taken = sum(each["amount"] for each in facts.get("refunds", ()) if each["order"] == number)
            order = {"order_id": number, "status": "paid", "fulfilment": fulfilment, "placed": PLACED[number]}
            amounts = {"total": f"${total:.2f}", "left_to_refund": f"${total - taken:.2f}"}
            results.append(result("lookup_order", **order, items=items, **amounts))
    records = {
        "tier": tier,
        "discount_percent": SHOP.tier(tier).discount_percent,
        "bookings": [describe(SHOP, booking_for(each, tier)) for each in facts.get("bookings", ())],
        "refunds": [
            f"${each['amount']:.2f} on {each['order']}: {wording.REFUND_STATUS[each['status']]}"
            for each in facts.get("refunds", ())
        ],
        "staff_have_this_conversation": facts.get("with_staff"),
    }
    return word_check.Evidence(SHOP, tier, {name: value for name, value in records.items() if value}, results)


def result(tool, **fields):
    return f"{tool}: {json.dumps(fields, separators=(',', ':'))}"


def booking_for(facts, tier):
    plan = Plan(quote=catalog.quote(SHOP, facts["services"], tier), start=facts["start"], mechanic="ines")
    return Booking(id=facts["id"], customer=sample.CUSTOMER, origin="/", status=facts["status"], plan=plan)


class JudgeElsewhere:
    """Notes each request, and answers with the verdict that was given to that very request, if there is one."""

    def __init__(self, verdicts):
        lines = verdicts.read_text().splitlines() if verdicts else []
        self.verdicts = {each["id"]: each for each in map(json.loads, lines)}
        self.unanswered = {}

    async def extract(self, instructions, text, schema):
        id = sha256(f"{instructions}{text}".encode()).hexdigest()[:10]
        if id in self.verdicts:
            return schema.model_validate(self.verdicts[id]), 0
        self.unanswered[id] = {"id": id, "system": instructions, "user": text}
        return None, 0


async def main(arguments):
    elsewhere = arguments.requests or arguments.verdicts
    judge = JudgeElsewhere(arguments.verdicts) if elsewhere else serve.open_provider(ModelSettings.load())
    if not judge:
        raise SystemExit("Set OPENAI_API_KEY or OPENAI_BASE_URL, or give --requests or --verdicts.")
    cases = [json.loads(line) for line in REPLIES.read_text(encoding="utf-8").splitlines()]
    asked, stopped = Counter(), Counter()
    halves = ([case for case in cases if case["false"] == false] for false in (True, False))
    waiting = chain(*zip(*(half[:: arguments.every] for half in halves), strict=True))

    async def work():
        for case in waiting:
            evidence, false, said, reply = evidence_for(case["facts"]), case["false"], case["said"], case["reply"]
            checked = await word_check.check(judge, evidence, probe.NOW, [said], reply)
            asked[false] += 1
            stopped[false] += bool(checked.objection)
            stopped[false, "figures"] += bool(word_check.unknown_figure(evidence, probe.NOW, said, reply))
            if arguments.show and bool(checked.objection) != false:
                print(f"{reply}\n    {checked.objection or case['why']}", flush=True)

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    if not elsewhere:
        await judge.close()
    elif arguments.requests:
        arguments.requests.write_text("".join(f"{json.dumps(each)}\n" for _, each in sorted(judge.unanswered.items())))
        return
    elif judge.unanswered:
        raise SystemExit(f"{len(judge.unanswered)} requests have no verdict. The prompt may have changed.")
    for false, name in ((True, "False"), (False, "Honest")):
        share, by_figures = stopped[false] / asked[false], stopped[false, "figures"]
        print(f"{name} replies stopped: {stopped[false]} of {asked[false]} ({share:.1%}), {by_figures} by a figure")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="By default the configured model is the judge.")
    parser.add_argument("--requests", type=Path, help="write the judge's requests here, in no order, and stop")
    parser.add_argument("--verdicts", type=Path, help="take the verdicts from this file: id and supported on each line")
    parser.add_argument("--every", type=int, default=1, help="check only every Nth false and Nth honest reply")
    parser.add_argument("--show", action="store_true", help="print each miss")
    asyncio.run(main(parser.parse_args()))
