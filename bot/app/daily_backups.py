"""A private Redis has no operator, so the desk backs it up each day, into the data folder."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from pathlib import Path

from bot.background import Routine
from bot.logs import log
from bot.slack.desk import Desk
from shop.errors import Refusal
from shop.storage import backup, backup_file, keys
from shop.storage.store import Store

DAYS_KEPT = 7
SECONDS_BETWEEN_LOOKS = 5
SECONDS_AFTER_A_REFUSAL = 600


def folder_in(data_dir: Path) -> Path:
    return data_dir.expanduser() / "backups"


def made_so_far(folder: Path) -> list[Path]:
    """Oldest first. Files of other names are someone else's."""
    return sorted(folder.glob("daily-????-??-??.backup"))


def kept(desk: Desk) -> AbstractAsyncContextManager[object]:
    if desk.settings.redis_url:
        return nullcontext()
    return Routine("daily backup", partial(make_if_due, desk.store, folder_in(desk.settings.data_dir)))


async def make_if_due(store: Store, folder: Path) -> float:
    """Returns how long to wait before looking again."""
    file = folder / f"daily-{store.assume().local.date()}.backup"
    if not file.exists() and await store.redis.exists(keys.SETUP_REVISION):
        try:
            await asyncio.to_thread(_save, file, await backup.take(store.redis))
        except backup.Busy:
            return SECONDS_BETWEEN_LOOKS
        except (Refusal, OSError) as error:
            log.error("the daily backup was not made", cause=str(error))
            return SECONDS_AFTER_A_REFUSAL
        log.info("made the daily backup", file=file.name)
    return SECONDS_BETWEEN_LOOKS


def _save(file: Path, snapshot: backup_file.Snapshot) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    backup_file.write(file, snapshot)
    # After a loss of data, the old shop's backups are its only copies, and must outlast the week.
    for old in made_so_far(file.parent)[:-DAYS_KEPT]:
        if old != file and backup_file.is_superseded(old, snapshot):
            old.unlink()
