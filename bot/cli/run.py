"""`frontdesk run`."""

import gc

from bot import logs
from bot.agent.desk import AgentDesk
from bot.app import daily_backups, serve
from bot.logs import log
from bot.settings import Settings
from shop.storage.store import Clock, system_clock


async def run(clock: Clock = system_clock) -> None:
    settings = Settings.load()
    logs.configure(settings.log_level)
    with serve.stopped_by_signals():
        async with serve.running(settings, clock=clock) as worker, daily_backups.kept(worker.desk):
            await _report_start(worker.desk)
            # What start-up made lives for good, so the collector need not keep walking it.
            gc.freeze()
            # Nearly all garbage is freed by reference counts, so frequent collections only cost time.
            gc.set_threshold(10_000)
            await serve.forever()
    log.info("stopped")


async def _report_start(desk: AgentDesk) -> None:
    settings, tx = desk.settings, desk.store.assume()
    log.info("ready", shop=tx.setup.name, slack="socket" if settings.slack_app_token else "http")
    if desk.model:
        log.info("a model is answering", model=settings.model)
    else:
        log.info("no model is configured, so the built-in stand-in is answering; set OPENAI_API_KEY for one")
    if not tx.setup.services:
        log.warning("the shop has no services yet; run `frontdesk init`, or `/desk help` in Slack")
    if not (settings.admins or settings.staff or tx.setup.team.admins):
        log.warning("nobody can approve requests; set FRONTDESK_ADMINS")
