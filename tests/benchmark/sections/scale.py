"""Several processes on one Redis, with Slack's requests dealt to them in turn."""

from tests.benchmark import report
from tests.benchmark.conversation import AT_ONCE, warm_up, wave
from tests.benchmark.report import ms
from tests.benchmark.stage import Stage


async def run(options):
    rows, (waves, size) = [], (1, 40) if options.quick else (3, AT_ONCE)
    async with Stage() as stage:
        for count in (1, 2, 4):
            while len(stage.desks) < count:
                await stage.start()
            await warm_up(stage, 10 * count)
            usages = sorted([await wave(stage, size) for _ in range(waves)], key=lambda usage: usage.wall)
            usage = usages[waves // 2]
            shares = ", ".join(f"{seconds / sum(usage.desks):.0%}" for seconds in usage.desks)
            busy = (f"{seconds / usage.wall:.0%}" for seconds in (sum(usage.desks), usage.redis, usage.harness))
            rows.append((count, f"{size / usage.wall:.1f}", ms(usage.cpu / size), shares, *busy))
    columns = ("Processes", f"Conversations a second, {size} at once", "CPU a conversation", "Each one's share of it")
    report.table((*columns, "Busy: desks", "Busy: Redis", "Busy: harness"), rows)
    report.note(
        "*Busy* is the share of one core. Once the three fill the machine, more processes can only share the work."
    )
