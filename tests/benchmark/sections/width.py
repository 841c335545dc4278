"""Every feature on the sample shop and on a large one, worst first."""

from bot import tools
from tests.benchmark import report, shops
from tests.benchmark.features import PROBES_PER_SECOND, Tour
from tests.benchmark.report import ms
from tests.benchmark.stage import Stage

# The last three days stay free, so that a search goes through the whole calendar and a booking can still be made.
FULL_DAYS = 88


async def run(options):
    scale = options.scale * (0.05 if options.quick else 1)
    services, mechanics, orders = (max(round(size * scale), 3) for size in (2_000, 20, 100_000))
    async with Stage() as stage:
        await stage.start()
        await (sample := Tour(stage, services=7, orders=100)).take()
    async with Stage() as stage:
        await shops.widen(stage, services, mechanics)
        booked = await shops.fill_calendar(stage, FULL_DAYS)
        await shops.add_orders(stage, orders)
        await stage.start()
        await (large := Tour(stage, services, orders)).take()
    report.note(
        f"The large shop has {services:,} services, {mechanics} mechanics, {booked:,} bookings that fill {FULL_DAYS} "
        f"days, and {orders:,} orders. It imports as many services and orders again; the sample shop imports 7 and 100."
    )
    acks = [
        report.ack_row(f"Acks during: {name}", [seconds for kind in kinds.values() for seconds in kind])
        for name, kinds in large.acks.items()
    ]
    report.table(report.TARGET_COLUMNS, acks)
    rows = [
        (name, ms(sample.usages[name].wall), ms(usage.wall), ms(usage.cpu), excerpt(large.answers[name]))
        for name, usage in sorted(large.usages.items(), key=lambda item: -item[1].wall)
    ]
    report.table(("Feature", "Sample shop", "Large shop", "CPU there, desk and Redis", "Its answer there"), rows)
    report.note(
        "Each is timed once, first use included, until Slack has heard the last of it. A preview is confirmed at once. "
        f"Those with acks above also carry {PROBES_PER_SECOND} events, clicks and commands a second. "
        "CPU leaves out a command's own process, and the child that reads a dropped file."
    )
    if missed := [name for name in tools.registry() if f"Tool `{name}`" not in large.usages]:
        report.note(f"Not timed: {', '.join(missed)}.")


def excerpt(answer):
    line = " ".join(answer.replace("|", "/").split())
    return line if len(line) <= 60 else f"{line[:59]}…"
