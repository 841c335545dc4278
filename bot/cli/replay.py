"""`frontdesk set-aside` and `frontdesk replay`."""

from bot.app.database import open_store
from bot.settings import Settings
from bot.slack.text import clip, one_line
from shop.errors import Refusal
from shop.storage import set_aside


async def list_set_aside() -> None:
    async with open_store(Settings.load()) as store:
        entries, zone = await set_aside.entries(store), (await store.begin()).setup.zone
    for entry in entries:
        words = clip("".join(filter(str.isprintable, one_line(entry.words))), 80)
        print(f"{entry.id}  {entry.queued.astimezone(zone):%Y-%m-%d %H:%M}  {entry.task}  {entry.lane}  {words}")
    print("To try again: frontdesk replay ID, or frontdesk replay --all" if entries else "Nothing is set aside.")


async def replay(ids: list[str], everything: bool) -> None:
    if bool(ids) == everything:
        raise Refusal("Give either ids from `frontdesk set-aside`, or --all.")
    async with open_store(Settings.load()) as store:
        chosen = [entry for entry in await set_aside.entries(store) if everything or entry.id in ids]
        if unknown := set(ids) - {entry.id for entry in chosen}:
            raise Refusal(f"Not among what is set aside: {', '.join(sorted(unknown))}. Nothing was replayed.")
        replayed = sum([await set_aside.replay(store, entry) for entry in chosen])
    print(f"Queued again for the running desk: {replayed:,}." if replayed else "Nothing is set aside.")
