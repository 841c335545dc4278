"""The process's memory over many conversations, and what each leaves in Redis."""

from tests.benchmark import report
from tests.benchmark.conversation import AT_ONCE, warm_up, wave
from tests.benchmark.report import verdict
from tests.benchmark.stage import Stage, resident_megabytes

FLAT = 0.05
FEW = 20


async def run(options):
    waves, size = (10, 40) if options.quick else (50, AT_ONCE)
    async with Stage() as stage:
        desk = await stage.start()
        await warm_up(stage)
        for _ in range(waves):
            await wave(stage, FEW)
        usual = resident_megabytes(desk.pid, "VmHWM")
        stored, resident = await stored_bytes(stage), []
        for _ in range(waves):
            await wave(stage, size)
            resident.append(resident_megabytes(desk.pid))
        each = (await stored_bytes(stage) - stored) / (waves * size)
        peak = resident_megabytes(desk.pid, "VmHWM")
    early, last = resident[waves // 5 - 1], resident[-1]
    rows = [
        (f"The process at its peak, {FEW} at once", "under 120 MB", f"{usual:.0f} MB", verdict(usual < 120)),
        (f"The process at its peak, {size} at once", "under 120 MB", f"{peak:.0f} MB", verdict(peak < 120)),
        (
            f"The process after {waves // 5 * size:,} conversations, and after {waves * size:,}",
            f"flat (within {FLAT:.0%})",
            f"{early:.1f} MB, {last:.1f} MB",
            verdict(last <= early * (1 + FLAT)),
        ),
        ("Redis, for each finished conversation", "under 8 KB", f"{each / 1000:.1f} KB", verdict(each < 8000)),
    ]
    report.table(report.TARGET_COLUMNS, rows)
    report.note(f"The calendar is emptied after every {size}, so most bookings' entries in it are not counted.")


async def stored_bytes(stage):
    info = await stage.redis.info("memory")
    return info["used_memory"] - info["mem_clients_normal"] - info["mem_aof_buffer"]
