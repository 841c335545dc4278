"""A period's figures. They come from a few records per day, so their cost does not grow with history."""

from collections import Counter
from datetime import date
from typing import cast

from pydantic import BaseModel

from shop import calendar, hours
from shop.storage import keys
from shop.storage.store import Store
from shop.storage.tx import Tx


class Takings(BaseModel):
    day: date
    open: bool
    bookings: int
    value: int


class Workload(BaseModel):
    name: str
    booked_minutes: int
    working_minutes: int

    @property
    def share(self) -> float | None:
        return self.booked_minutes / self.working_minutes if self.working_minutes else None


class Report(BaseModel):
    """Bookings count on the day of the job, and all else on the day that it happened."""

    shop: str
    currency: str
    days: list[Takings]
    # Fullest first.
    mechanics: list[Workload]
    approved: int
    rejected: int
    expired: int
    decision_seconds: int
    refunds: int
    # Leaves out refunds in other currencies than the shop's.
    refunded: int
    handoffs: int
    tokens: int

    @property
    def bookings(self) -> int:
        return sum(day.bookings for day in self.days)

    @property
    def value(self) -> int:
        return sum(day.value for day in self.days)

    @property
    def decided(self) -> int:
        return self.approved + self.rejected

    @property
    def workshop(self) -> Workload:
        return Workload(
            name=self.shop,
            booked_minutes=sum(each.booked_minutes for each in self.mechanics),
            working_minutes=sum(each.working_minutes for each in self.mechanics),
        )

    @property
    def period(self) -> str:
        first, last = self.days[0].day, self.days[-1].day
        end = f"{hours.say_day(last)} {last.year}"
        if first == last:
            return end
        return f"{hours.say_day(first)}{'' if first.year == last.year else f' {first.year}'} to {end}"


async def compile_report(store: Store, first: date, last: date) -> Report:
    """Working time is measured by today's hours and team, since the shop keeps no history of those."""
    setup = (await store.begin()).setup
    days = []
    booked: Counter[str] = Counter()
    working: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for on in hours.days_from(first, last):
        tx = store.assume()
        await tx.load([calendar.Day.key(str(on)), keys.tokens(on)])
        counts.update(await _counts(tx, on))
        values, opening = [], hours.open_spans(setup, on)
        for id, blocks in (await calendar.day(tx, on)).blocks.items():
            for block in blocks:
                if block.value is not None:
                    booked[id] += block.end - block.start
                    if not block.further:
                        values.append(block.value)
        for id, mechanic in setup.mechanics.items():
            working[id] += sum(end - start for start, end in hours.working_spans(mechanic, on, opening))
        days.append(Takings(day=on, open=bool(opening), bookings=len(values), value=sum(values)))
    mechanics = [
        Workload(name=setup.mechanic_name(id), booked_minutes=booked[id], working_minutes=working[id])
        for id in {*working, *booked}
    ]
    return Report(
        shop=setup.name,
        currency=setup.currency,
        days=days,
        mechanics=sorted(mechanics, key=lambda each: (each.share is None, -(each.share or 0), each.name)),
        **{outcome: counts[f"requests_{outcome}"] for outcome in ("approved", "rejected", "expired")},
        **{name: counts[name] for name in ("decision_seconds", "refunds", "refunded", "handoffs", "tokens")},
    )


async def _counts(tx: Tx, on: date) -> dict[str, int]:
    counters = cast(dict[bytes, bytes], await tx.redis.hgetall(keys.counters(on)))
    tokens = await tx.text(keys.tokens(on)) or 0
    return {name.decode(): int(count) for name, count in counters.items()} | {"tokens": int(tokens)}
