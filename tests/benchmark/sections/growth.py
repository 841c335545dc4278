"""Whether the same action costs more in a long thread, or in a shop with a long history."""

import itertools
from datetime import timedelta
from functools import partial
from statistics import median

from bot.sandbox import STAFF
from shop import calendar, hours
from tests.benchmark import report, shops
from tests.benchmark.report import ms, verdict
from tests.benchmark.stage import Stage, Wrong
from tests.support.model_server import call

FULL_DAYS = 7
MOST_GROWTH = 1.2


async def run(options):
    many, messages, rounds = (5_000, 200, 10) if options.quick else (100_000, 1_000, 60)
    async with Stage() as small, Stage() as large:
        for stage, stored in ((small, 1_000), (large, many)):
            await shops.add_past_jobs(stage, stored - await shops.fill_calendar(stage, FULL_DAYS))
            await shops.add_orders(stage, stored)
            await stage.start()
        turns = [(small, await long_thread(small, earlier)) for earlier in (100, messages)]
        rows = [await compare(f"A turn after {messages:,} messages, against 100", turns, rounds)]
        pairs = zip(*[(await actions(stage)).items() for stage in (small, large)], strict=True)
        for (name, on_small), (_, on_large) in pairs:
            title = f"{name} at {many:,} bookings and orders, against 1,000"
            rows.append(await compare(title, [(small, on_small), (large, on_large)], rounds))
    report.table(("Measure", "Target", "Small", "Large", "Ratio", "Ratio of CPU", "Result"), rows)
    report.note(f"Medians of {rounds}, taken in turn. In both shops the next {FULL_DAYS} days are full.")


async def compare(title, sides, rounds):
    usages = [[await stage.usage_of(action()) for stage, action in sides] for _ in range(rounds + 1)][1:]
    small, large = (median(pair[side].wall for pair in usages) for side in (0, 1))
    small_cpu, large_cpu = (median(pair[side].cpu for pair in usages) for side in (0, 1))
    ratios = f"{large / small:.2f}×", f"{large_cpu / small_cpu:.2f}×"
    return title, f"at most {MOST_GROWTH}×", ms(small), ms(large), *ratios, verdict(large / small <= MOST_GROWTH)


async def long_thread(stage, earlier):
    turn = partial(ask, stage, "Thank you", "Happy to help", customer=stage.slack.new_customer())
    for _ in range(earlier):
        await turn()
    return turn


async def ask(stage, text, expected, *steps, customer=None):
    customer = customer or stage.slack.new_customer()
    stage.model.script(*steps)
    await stage.slack.say(customer, text)
    if expected not in (answer := await stage.slack.next_in(stage.slack.dm(customer))).shown:
        raise Wrong(f"Expected {expected!r} in {answer.shown!r}")


async def actions(stage):
    slack, tx = stage.slack, await stage.store.begin()
    later = (tx.local.date() + timedelta(days=offset) for offset in itertools.count(FULL_DAYS))
    days = (day for day in later if hours.open_spans(tx.setup, day))
    slots = (calendar.slot_id(hours.at(day, hour * 60)) for day in days for hour in (11, 14))
    busy_day = hours.next_open(tx.setup, tx.local + timedelta(days=1)).date()

    async def home():
        before = slack.home(STAFF)
        await slack.open_home(STAFF)
        await slack.until(lambda: slack.home(STAFF) is not before)

    async def command(line, expected):
        if expected not in (answer := await slack.command(STAFF, line)).shown:
            raise Wrong(f"Expected {expected!r} in {answer.shown!r}")

    def book():
        return ask(stage, "Book it", "Booked", call("book_repair", service_ids=["flat-fix"], slot_id=next(slots)))

    search = call("check_availability", service_ids=[shops.JOB])
    return {
        "Availability": partial(ask, stage, "When can you take it?", "Free times", search),
        "Booking": book,
        "Home": home,
        "`/desk day`": partial(command, f"/desk day {busy_day}", "Basic Tune-Up"),
        "`/desk find`": partial(command, "/desk find Rider 10000005", "Rider 10000005"),
    }
