"""Reading a file of any kind, in this process or in a child that cannot hold up or bloat a running desk."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, TypeAdapter

from shop.errors import Refusal
from shop.files import limits
from shop.files.rows import Choices, ClosureRow, CustomerRow, Findings, OrderRow, ServiceRow, Unsettled

T = TypeVar("T")

_ROW_TYPES = {"services": ServiceRow, "orders": OrderRow, "customers": CustomerRow, "closures": ClosureRow}


class FileContext(BaseModel):
    """All that a file's meaning depends on, besides its bytes."""

    name: str
    currency: str
    time_zone: str
    today: date
    choices: Choices = Choices()
    # What the owner chose for earlier files, by the key of their header.
    remembered: dict[str, Choices] = {}

    @property
    def last_day(self) -> date:
        return self.today + timedelta(days=limits.CLOSURE_DAYS)


class Contents(NamedTuple):
    """A file that was valid from end to end. `rows` can be gone through more than once."""

    context: FileContext
    findings: Findings
    size: int
    rows: Iterable[Any]


def read(context: FileContext, data: bytes) -> Contents:
    # The readers bring libraries that the desk itself need not load.
    from shop.files import customers, orders, services, table

    limits.check_size(data)
    rows: list[Any]
    kind, zone = context.choices.kind, ZoneInfo(context.time_zone)
    is_calendar = context.name.lower().endswith(".ics") or b"BEGIN:VCALENDAR" in data[:200].replace(b"\0", b"").upper()
    if kind == "closures" or (not kind and is_calendar):
        from shop.files.closures import read_closures

        rows = read_closures(data, zone, context.today, context.last_day, findings := Findings())
    else:
        sheet = table.Table(data, context.choices, context.remembered)
        findings = sheet.findings
        try:
            if findings.kind == "services":
                rows = services.PriceList(sheet, context.currency).read()
            elif findings.kind == "orders":
                rows = orders.OrderList(sheet, context.currency, zone).read()
            else:
                rows = customers.read_customers(sheet)
        except Unsettled:
            raise
        except Refusal as refusal:
            findings.faults.append(str(refusal))
    if findings.faults or findings.questions:
        raise Unsettled(findings)
    return Contents(context, findings, len(rows), rows)


async def read_in_child(context: FileContext, file: Path) -> Contents:
    """The rows stay on disk beside the file, so its folder must outlive them."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, file, str(limits.READING_SECONDS)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        # A traceback could quote the file.
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        answer, _ = await child.communicate(context.model_dump_json().encode())
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode == -signal.SIGALRM:
        raise Refusal(f"Reading the file took longer than the limit of {limits.READING_SECONDS} seconds. Split it.")
    if child.returncode:
        raise Refusal("The file could not be read. Save it again, or split it if it is large.")
    findings, size = _ANSWER.validate_json(answer)
    if findings.faults or findings.questions:
        raise Unsettled(findings)
    return Contents(context, findings, size, _Spool(file, findings.kind))


_ANSWER = TypeAdapter(tuple[Findings, int])


class _Spool:
    """Rows on disk, as lines of JSON."""

    def __init__(self, file: Path, kind: str) -> None:
        self._path = file.with_suffix(".rows")
        self._line = TypeAdapter(list[_ROW_TYPES[kind]])  # type: ignore[valid-type]

    def write(self, rows: Iterable[Any]) -> None:
        with self._path.open("wb") as spool:
            spool.writelines(self._line.dump_json(batch) + b"\n" for batch in batched(rows, 100))

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as spool:
            for line in spool:
                yield from self._line.validate_json(line)


def batched(rows: Iterable[T], size: int) -> Iterator[list[T]]:
    left = iter(rows)
    while batch := list(islice(left, size)):
        yield batch


def _as_child(file: Path, seconds: float) -> tuple[Findings, int]:
    # The child keeps its own time limit, which then holds even if the desk is killed.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    os.nice(5)
    try:
        contents = read(FileContext.model_validate_json(sys.stdin.buffer.read()), file.read_bytes())
    except Refusal as refusal:
        return refusal.findings if isinstance(refusal, Unsettled) else Findings(faults=[str(refusal)]), 0
    _Spool(file, contents.findings.kind).write(contents.rows)
    return contents.findings, contents.size


if __name__ == "__main__":
    sys.stdout.buffer.write(_ANSWER.dump_json(_as_child(Path(sys.argv[1]), float(sys.argv[2]))))
