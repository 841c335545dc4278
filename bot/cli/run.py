"""`frontdesk run`."""

import gc

from bot import logs, serve
from bot.settings import Settings
from shop.storage.store import Clock, system_clock


async def run(clock: Clock = system_clock) -> None:
    settings = Settings.load()
    logs.configure(settings.log_level)
    with serve.stopped_by_signals():
        async with serve.running(settings, clock=clock):
            # What start-up made lives for good, so the collector need not keep walking it.
            gc.freeze()
            await serve.forever()
    logs.log.info("stopped")
