"""Reading a file of any kind, in this process or in a child that cannot hold up or bloat a running desk."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, TypeAdapter

from shop.errors import Refusal
from shop.files import limits
from shop.files.rows import ClosureRow, Kind, OrderRow, ServiceRow

T = TypeVar("T")

_ROW_TYPES: dict[Kind, type[Any]] = {"services": ServiceRow, "orders": OrderRow, "closures": ClosureRow}
_ROWS_PER_LINE = 100


class Reading(BaseModel):
    """All that a file's meaning depends on, besides its bytes."""

    name: str
    currency: str
    time_zone: str
    today: date

    @property
    def last_day(self) -> date:
        return self.today + timedelta(days=limits.CLOSURE_DAYS)


@dataclass(frozen=True)
class Contents:
    """A file that was valid from end to end. `rows` can be gone through more than once."""

    reading: Reading
    kind: Kind
    count: int
    rows: Iterable[Any]


def read(reading: Reading, data: bytes, kind: Kind) -> Contents:
    # Each reader brings libraries that the others, and the desk itself, need not load.
    rows: list[Any]
    zone = ZoneInfo(reading.time_zone)
    if kind == "services":
        from shop.files.services import read_services

        rows = read_services(data, reading.currency)
    elif kind == "orders":
        from shop.files.orders import read_orders

        rows = read_orders(data, reading.currency, zone)
    else:
        from shop.files.closures import read_closures

        rows = read_closures(data, zone, reading.today, reading.last_day)
    return Contents(reading, kind, len(rows), rows)


async def read_in_child(reading: Reading, file: Path) -> Contents:
    """Reads a file of unknown kind. The rows stay on disk beside it, so its folder must outlive them."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, reading.model_dump_json(), file, str(limits.READING_SECONDS)),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        # A traceback could quote the file.
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        answer, _ = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode == -signal.SIGALRM:
        raise Refusal(f"Reading the file took longer than the limit of {limits.READING_SECONDS} seconds. Split it.")
    if child.returncode:
        raise Refusal("The file could not be read. Save it again, or split it if it is large.")
    found = _Found.model_validate_json(answer)
    if not found.kind:
        raise Refusal(found.refusal)
    return Contents(reading, found.kind, found.count, _Spool(file, found.kind))


class _Found(BaseModel):
    kind: Kind | None = None
    count: int = 0
    refusal: str = ""


class _Spool:
    """Rows on disk, as lines of JSON."""

    def __init__(self, file: Path, kind: Kind) -> None:
        self._path = file.with_suffix(".rows")
        self._line = TypeAdapter(list[_ROW_TYPES[kind]])  # type: ignore[valid-type]

    def write(self, rows: Iterable[Any]) -> None:
        with self._path.open("wb") as spool:
            spool.writelines(self._line.dump_json(batch) + b"\n" for batch in batched(rows, _ROWS_PER_LINE))

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as spool:
            for line in spool:
                yield from self._line.validate_json(line)


def batched(rows: Iterable[T], size: int) -> Iterator[list[T]]:
    left = iter(rows)
    while batch := list(islice(left, size)):
        yield batch


def _as_child(reading: Reading, file: Path, seconds: float) -> _Found:
    # The child keeps its own time limit, which then holds even if the desk is killed.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    os.nice(5)
    from shop.files.kinds import kind_of

    data = file.read_bytes()
    try:
        contents = read(reading, data, kind_of(reading.name, data))
    except Refusal as refusal:
        return _Found(refusal=str(refusal))
    _Spool(file, contents.kind).write(contents.rows)
    return _Found(kind=contents.kind, count=contents.count)


if __name__ == "__main__":
    _found = _as_child(Reading.model_validate_json(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
    sys.stdout.buffer.write(_found.model_dump_json().encode())
