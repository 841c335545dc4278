"""`frontdesk backup` and `frontdesk restore`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from bot.app.database import open_store
from bot.settings import Settings
from shop.errors import Refusal
from shop.storage import backup as storage
from shop.storage import backup_file
from shop.storage.store import Store


async def backup(file: Path) -> None:
    async with open_store(Settings.load(), migrate=False) as store:
        with _progress("Reading the shop", await store.redis.dbsize()) as advance:
            snapshot = await _take_in_turn(store, advance)
    if not snapshot.has_shop:
        raise Refusal(
            "There is no shop here to back up, so nothing was written. "
            "Check FRONTDESK_DATA_DIR or REDIS_URL; if the data was lost, restore a backup."
        )
    with _progress("Writing the file"):
        backup_file.write(file, snapshot)
    print(f"Saved {len(snapshot.entries):,} keys to {file}.")


async def restore(file: Path, overwrite: bool) -> None:
    settings = Settings.load()
    with _progress("Checking the file"):
        snapshot = backup_file.read(file)
    async with open_store(settings) as store:
        with _progress("Restoring", len(snapshot.entries)) as advance:
            await storage.restore(store.redis, snapshot, overwrite=overwrite, advance=advance)
        print(f"Restored {(await store.begin()).setup.name}: {len(snapshot.entries):,} keys.")


async def _take_in_turn(store: Store, advance: storage.Advance) -> backup_file.Snapshot:
    """A backup from cron at midnight would otherwise lose to the desk's own, every night."""
    deadline = time.monotonic() + storage.JOURNAL_SECONDS
    while time.monotonic() < deadline:
        with suppress(storage.Busy):
            return await storage.take(store.redis, advance)
        await asyncio.sleep(0.2)
    return await storage.take(store.redis, advance)


@contextmanager
def _progress(doing: str, total: int | None = None) -> Iterator[storage.Advance]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        yield partial(progress.advance, progress.add_task(doing, total=total))
