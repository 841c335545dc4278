"""Backups are whole and consistent, and a restore happens entirely or not at all."""

import asyncio
import gzip
import json
from datetime import timedelta

import pytest

from bot.app import daily_backups, throwaway
from bot.cli.backup import backup as back_up
from bot.cli.backup import restore
from bot.sandbox import CUSTOMER, STAFF
from shop.errors import Refusal
from shop.storage import backup, backup_file, keys
from tests.support.model_server import Hold, call


async def contents(redis):
    """Every key of the shop, read without the code under test."""
    readers = {
        b"string": redis.get,
        b"set": redis.smembers,
        b"hash": redis.hgetall,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
    }
    return {
        key: (await readers[await redis.type(key)](key), round(await redis.ttl(key), -3))
        for key in await redis.keys("fd:*")
    }


@pytest.fixture
async def file(store, configure, site):
    """A backup of a shop with a key of every kind."""

    async def work(tx):
        tx.do("SET", keys.mark("odd"), "“größe”\n\0\u2028 🚲", "EX", 50_000)
        tx.do("RPUSH", keys.set_aside("lane"), "b", "a", "b")
        tx.do("EXPIRE", keys.set_aside("lane"), 90_000)
        tx.do("ZADD", keys.TIMERS, 1799000000.123456, "Later {}")
        tx.count("bookings", 3)
        for number in range(5000):
            tx.do("ZADD", keys.NAMES, number, f"name {number}")
            tx.audit("test", "thing.done", str(number))

    await store.open()
    await store.transact(work)
    await back_up(site.folder / "shop.backup")
    return site.folder / "shop.backup"


async def test_everything_comes_back_and_other_applications_keys_are_left_alone(store, file):
    before = await contents(store.redis)
    await store.redis.flushall()
    await store.redis.set("theirs", "kept")
    await restore(file, overwrite=False)
    assert await contents(store.redis) == before
    assert await store.redis.get("theirs") == b"kept"
    assert file.stat().st_mode & 0o777 == 0o600


async def test_a_shop_is_replaced_only_when_asked_and_then_wholly(store, file):
    before = await contents(store.redis)
    await store.redis.set("fd:booking:B-LATER", "{}")
    with pytest.raises(Refusal, match="--overwrite"):
        await restore(file, overwrite=False)
    assert await store.redis.exists("fd:booking:B-LATER")
    await restore(file, overwrite=True)
    assert await contents(store.redis) == before


def with_line(number, **changes):
    def spoil(data):
        lines = gzip.decompress(data).splitlines()
        lines[number] = json.dumps(json.loads(lines[number]) | changes).encode()
        return gzip.compress(b"\n".join(lines))

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "not a Front Desk backup"),
        (lambda data: b"id,name\n", "not a Front Desk backup"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:-8] + bytes(8), "damaged"),
        (lambda data: gzip.compress(b"".join(gzip.decompress(data).splitlines(True)[:-1])), "header promises"),
        (with_line(0, front_desk_backup=99), "newer Front Desk"),
        (with_line(2, key="theirs"), "near line 3"),
        (with_line(2, key=keys.AUDIT), "header promises"),
        (with_line(2, type="zset", values=["member", "nan"]), "damaged"),
        (with_line(2, type="hash", values=["field"]), "damaged"),
    ],
)
async def test_a_bad_file_changes_nothing_even_with_overwrite(store, file, spoil, cause):
    await store.redis.set("fd:booking:B-LATER", "{}")
    before = await contents(store.redis)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(Refusal, match=cause):
        await restore(file, overwrite=True)
    assert await contents(store.redis) == before


async def test_an_interrupted_restore_changes_nothing(store, file):
    await store.redis.set("fd:booking:B-LATER", "{}")
    before = await contents(store.redis)
    with pytest.raises(ZeroDivisionError):
        await backup.restore(store.redis, backup_file.read(file), overwrite=True, advance=lambda count: count / 0)
    assert await contents(store.redis) == before


async def test_a_backup_that_cannot_be_made_leaves_the_last_one_alone(store, file, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    good = file.read_bytes()
    with pytest.raises(Refusal, match="not a regular file"):
        await back_up(file.parent)
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(Refusal, match="No space left"):
        await back_up(file)
    await store.redis.flushall()
    with pytest.raises(Refusal, match="no shop here"):
        await back_up(file)
    assert [(path, path.read_bytes()) for path in file.parent.iterdir()] == [(file, good)]


@pytest.mark.parametrize(("stocked_again", "cause"), [(False, "no shop here"), (True, "holds history")])
async def test_after_a_loss_of_data_the_good_backup_is_not_replaced(file, open_desk, stocked_again, cause):
    good, menu_desk = file.read_bytes(), await open_desk(with_model=False, stock=None)
    await menu_desk.store.redis.flushall()
    if stocked_again:
        await menu_desk.do(throwaway.stock)
    assert await menu_desk.say("hello")
    with pytest.raises(Refusal, match=cause):
        await back_up(file)
    assert [(path, path.read_bytes()) for path in file.parent.iterdir()] == [(file, good)]


async def test_the_backup_that_a_newer_one_replaces_is_kept_beside_it(store, file):
    first = file.read_bytes()
    await store.redis.rpush(keys.AUDIT, "{}")
    await back_up(file)
    assert file.with_name("shop.backup.previous").read_bytes() == first != file.read_bytes()


async def test_long_keys_are_split_over_lines_and_an_enormous_line_is_refused(store, file, monkeypatch):
    before, unsplit = await contents(store.redis), file.rename(file.with_name("unsplit"))
    monkeypatch.setattr(backup_file, "CHARACTERS_PER_LINE", 10_000)
    monkeypatch.setattr(backup_file, "LONGEST_LINE", 50_000)
    await back_up(file)
    await restore(file, overwrite=True)
    assert await contents(store.redis) == before
    with pytest.raises(Refusal, match=r"line \d+ is longer than"):
        await restore(unsplit, overwrite=True)


async def test_daily_backups_keep_a_week_and_any_that_hold_what_was_lost(store, clock, tmp_path):
    async def pass_days(count):
        for _ in range(count):
            clock.now += timedelta(days=1)
            await store.redis.rpush(keys.AUDIT, str(clock.now))
            await daily_backups.make_if_due(store, tmp_path)
        return [int(file.stem[-2:]) for file in daily_backups.made_so_far(tmp_path)]

    assert await pass_days(9) == [*range(7, 14)]
    await store.redis.flushall()
    assert await pass_days(1) == [*range(7, 14)]
    await store.transact(throwaway.stock)
    assert await pass_days(9) == [*range(7, 14), *range(17, 24)]


async def test_a_backup_is_of_one_instant_while_the_shop_keeps_changing(store, monkeypatch):
    """Each commit moves a token to a new key and lists the move, so any mixture of moments shows."""
    monkeypatch.setattr(backup, "KEYS_PER_STEP", 2)
    monkeypatch.setattr(backup, "ITEMS_PER_STEP", 4)

    async def move(number):
        async def work(tx):
            tx.do("DEL", f"fd:token:{number - 1}")
            tx.do("SET", f"fd:token:{number}", "here")
            tx.do("RPUSH", keys.BOOKINGS, number)

        await store.transact(work)

    for number in range(50):
        await move(number)
    taking = asyncio.create_task(backup.take(store.redis))
    while not taking.done():
        await move(number := number + 1)
    snapshot = {entry.key: entry.values for entry in taking.result().entries}
    moves = len(snapshot[keys.BOOKINGS])
    assert moves > 50
    assert snapshot[keys.BOOKINGS] == [str(number) for number in range(moves)]
    assert [key for key in snapshot if "token" in key] == [f"fd:token:{moves - 1}"]
    assert not await store.redis.exists(keys.JOURNAL)


async def test_a_killed_backup_holds_others_off_only_until_its_journal_expires(store):
    stalled = backup._Reader(store.redis)
    await stalled.step(first=True, keys=[])
    with pytest.raises(Refusal, match="Another backup"):
        await backup.take(store.redis)
    for key in (keys.JOURNAL, keys.JOURNAL_READER):
        assert await store.redis.ttl(key) > 0
        await store.redis.expire(key, 0)
    assert (await backup.take(store.redis)).entries
    with pytest.raises(Refusal, match="held up"):
        await stalled.step(most=1)


async def test_the_command_waits_for_a_backup_that_is_under_way(store, file):
    await store.redis.set(keys.JOURNAL_READER, "the daily one", px=300)
    await back_up(file.with_name("second"))
    assert backup_file.read(file.with_name("second")).has_shop


async def test_a_running_desk_drops_its_turn_and_takes_up_the_restored_queue(desk):
    await desk.book("tune-up-full")
    desk.model.script(first := Hold("Lost with the old shop."))
    await desk.slack.say(CUSTOMER, "Are you there?")
    await first.reached.wait()
    snapshot = await backup.take(desk.store.redis)
    first.step = call("book_repair", service_ids=["flat-fix"], slot_id="2027-01-05T09:00")

    desk.model.script("Yes, still here.")
    await backup.restore(desk.store.redis, snapshot, overwrite=True)
    first.release()
    await desk.settle()
    assert [message.shown for message in desk.dm()[1:]] == ["Yes, still here."]
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    assert await desk.statuses() == ["booked"]


async def test_a_backup_never_replaces_another_kind_of_file(store, tmp_path):
    (prices := tmp_path / "prices.csv").write_text("name,price,minutes")
    with pytest.raises(Refusal, match="not a Front Desk backup"):
        backup_file.write(prices, await backup.take(store.redis))
    assert prices.read_text() == "name,price,minutes"


async def test_a_lost_shops_last_copy_is_not_replaced_by_the_next_shops_backups(store, file):
    await back_up(file)
    lost = backup_file.previous(file).read_bytes()
    file.unlink()
    await store.redis.flushall()
    await store.transact(throwaway.stock)
    for _ in range(3):
        await back_up(file)
    assert backup_file.previous(file).read_bytes() == lost


@pytest.mark.parametrize("kind", ["booking", "refund"])
async def test_a_backup_is_not_replaced_once_one_of_its_records_has_gone(store, file, kind):
    await store.redis.set(f"fd:{kind}:X-1", "{}")
    await back_up(file)
    await store.redis.delete(f"fd:{kind}:X-1")
    with pytest.raises(Refusal, match="holds history"):
        await back_up(file)
