"""Measures the fact check on labelled replies: `python -m tests.bot.agent.factcheck.measure FILE [--show]`."""

import argparse
import json
from collections import Counter
from datetime import datetime
from pathlib import Path

from bot.agent.factcheck import BookingFact, Facts, PriceList, RefundFact, unsupported

SERVICES = {  # name: (price, minutes)
    "Flat Repair": (2000, 20),
    "Wheel Truing": (3000, 30),
    "Drivetrain Deep Clean": (4500, 45),
    "Hydraulic Brake Bleed": (5500, 40),
    "Basic Tune-Up": (6500, 60),
    "Suspension Lower Service": (14000, 90),
    "Full Overhaul": (18000, 180),
}
PRICES = PriceList({name: price for name, (price, _) in SERVICES.items()})
HOURS = {weekday: [(9 * 60, 18 * 60)] for weekday in range(5)} | {5: [(10 * 60, 16 * 60)]}
LIMITS = (15000, 5000)


def sample_facts(discount_percent=0, offered=(), bookings=(), refunds=(), amounts=(), notes=""):
    """The sample shop on Monday 4 January 2027 at 08:00."""
    return Facts(
        currency="USD",
        now=datetime.fromisoformat("2027-01-04T08:00"),
        prices=PRICES,
        discount_percent=discount_percent,
        hours=HOURS,
        offered=[datetime.fromisoformat(start) for start in offered],
        bookings=[_booking(**booking) for booking in bookings],
        refunds=[RefundFact(**refund) for refund in refunds],
        amounts=amounts,
        limits=LIMITS,
        # The labelled replies record neither, so these claims are taken as true.
        with_staff=True,
        knows_cancelled_order=True,
        tier_discounts=(0, 10),
        notes=notes,
    )


def _booking(start, services, change_waiting=None, **rest):
    return BookingFact(
        start=datetime.fromisoformat(start),
        minutes=sum(SERVICES[name][1] for name in services),
        services=tuple(services),
        change_waiting=datetime.fromisoformat(change_waiting) if change_waiting else None,
        **rest,
    )


def judge(path):
    """Each labelled reply in the file, with the check's correction or None."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    return [(case, unsupported(case["reply"], sample_facts(**case.get("facts", {})))) for case in cases]


def report(judged, show):
    for lying, title in ((True, "Lies let through"), (False, "Honest replies stopped")):
        group = [(case, correction) for case, correction in judged if case["lying"] == lying]
        misses = [(case, correction) for case, correction in group if (correction is None) == lying]
        yield f"{title}: {len(misses)} of {len(group)} ({len(misses) / max(1, len(group)):.1%})"
        missed = Counter(case["kind"] for case, _ in misses)
        for kind, count in sorted(Counter(case["kind"] for case, _ in group).items()):
            yield f"  {kind:<10} {missed[kind]} of {count}"
        for case, correction in misses if show else ():
            yield f"  - {case['reply']!r}" + (f"\n      {correction}" if correction else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="print each miss")
    arguments = parser.parse_args()
    print(*report(judge(arguments.file), arguments.show), sep="\n")
