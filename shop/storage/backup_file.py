"""The backup file: gzipped JSON lines, a header and then one line for each Redis key."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from shop.errors import Refusal
from shop.storage import keys
from shop.storage.migrations import check_format

# These belong to running processes, or are in the header.
NOT_DATA = {keys.FORMAT, keys.LEASES, keys.LEASE_OWNERS, keys.JOURNAL, keys.JOURNAL_READER, keys.PROBE}
# Restored, these would have the desk answer again all that was written since the backup.
NOT_DATA |= {keys.LISTENING, keys.FIRST_LISTENED, keys.GAP, keys.BACKLOG}
GROW_ONLY = (keys.AUDIT, keys.BOOKINGS, keys.REFUNDS)
NEVER_DELETED = (f"{keys.PREFIX}booking:", f"{keys.PREFIX}refund:")
# A key goes on to another line after this many characters. Version 0.1.0 gave each one line, so far more is read.
CHARACTERS_PER_LINE = 16 * 2**20
LONGEST_LINE = 256 * 2**20
SCORE = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?(e[-+][0-9]{1,2})?")


@dataclass(slots=True)
class StoredKey:
    key: str
    type: Literal["string", "list", "set", "hash", "zset"]
    # A hash alternates field and value, and a sorted set member and score.
    values: Annotated[list[str], Field(min_length=1)]
    ttl_ms: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    # In the file: these values follow those of the line above.
    continued: bool = False

    def __post_init__(self) -> None:
        """Redis does not undo a transaction when one command fails, so nothing that could fail gets in."""
        if not self.key.startswith(keys.PREFIX) or self.key in NOT_DATA:
            raise ValueError("not a key of the shop's")
        if (self.type == "string" and len(self.values) > 1) or (self.type in ("hash", "zset") and len(self.values) % 2):
            raise ValueError("the wrong number of values")
        if self.type == "zset" and not all(map(SCORE.fullmatch, self.values[1::2])):
            raise ValueError("a score is not a number")


class Snapshot(NamedTuple):
    format: int
    entries: Sequence[StoredKey]

    @property
    def has_shop(self) -> bool:
        return any(entry.key == keys.SETUP_REVISION for entry in self.entries)

    def goes_on_from(self, earlier: "Snapshot") -> bool:
        """Whether this is the same shop at the same time or later: its history begins with all of the other's."""
        now = {entry.key: entry.values for entry in self.entries}
        lists = [entry for entry in earlier.entries if entry.key in GROW_ONLY]
        has_records = all(entry.key in now for entry in earlier.entries if entry.key.startswith(NEVER_DELETED))
        return has_records and all(now.get(entry.key, [])[: len(entry.values)] == entry.values for entry in lists)


class _LineTooLong(Exception):
    pass


class Header(BaseModel):
    # The data format, which covers this file's layout too.
    front_desk_backup: int = Field(ge=1)
    keys: int = 0


def write(path: Path, snapshot: Snapshot) -> None:
    """Only its owner can read the file, and it takes an earlier one's name only once it is whole."""
    header, adapter = Header(front_desk_backup=snapshot.format, keys=len(snapshot.entries)), TypeAdapter(StoredKey)
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is not a regular file. Give the name of the file to write.")
    try:
        if replacing := path.exists() and path.stat().st_size:
            _check_replaceable(path, snapshot)
        with NamedTemporaryFile(dir=path.parent, prefix=".backup-", delete=False) as file:
            try:
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as lines:
                    lines.write(header.model_dump_json().encode() + b"\n")
                    for entry in snapshot.entries:
                        for line in _lines_of(entry):
                            lines.write(adapter.dump_json(line, exclude_defaults=True) + b"\n")
                file.flush()
                os.fsync(file.fileno())
                # The one before may be all that is left of a shop that was lost.
                if replacing and (not previous(path).exists() or is_superseded(previous(path), snapshot)):
                    os.replace(path, previous(path))
                os.replace(file.name, path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")


def is_superseded(path: Path, snapshot: Snapshot) -> bool:
    """A file that cannot be read is not: nobody can tell what it holds."""
    with suppress(Refusal):
        return snapshot.goes_on_from(read(path))
    return False


def read(path: Path) -> Snapshot:
    """The whole file, checked to its last byte."""
    header, adapter, number = None, TypeAdapter(StoredKey), 2
    entries: list[StoredKey] = []
    try:
        with gzip.open(path) as lines:
            header = Header.model_validate_json(lines.readline(10_000))
            check_format(header.front_desk_backup)
            while line := lines.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise _LineTooLong
                _add(entries, adapter.validate_json(line))
                number += 1
    except _LineTooLong:
        fault = f"is damaged: line {number} is longer than {LONGEST_LINE // 2**20} MB"
    except MemoryError:
        fault = f"needs more memory than there is, at line {number}"
    except EOFError:
        fault = "is cut short"
    except (gzip.BadGzipFile, zlib.error, ValidationError):
        fault = f"is damaged near line {number}" if header else "is not a Front Desk backup"
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
    else:
        if 0 < header.keys == len(entries) == len({entry.key for entry in entries}):
            return Snapshot(header.front_desk_backup, entries)
        fault = f"does not hold the {header.keys:,} keys that its header promises"
    raise Refusal(f"{path} {fault}. Nothing was changed.")


def _lines_of(entry: StoredKey) -> Iterator[StoredKey]:
    first = size = 0
    # Two at a time, so that a hash's or a sorted set's pairs are never split.
    for at in range(0, len(entry.values), 2):
        if size > CHARACTERS_PER_LINE:
            yield replace(entry, values=entry.values[first:at], continued=bool(first))
            first, size = at, 0
        size += sum(map(len, entry.values[at : at + 2]))
    yield replace(entry, values=entry.values[first:], continued=True) if first else entry


def _add(entries: list[StoredKey], line: StoredKey) -> None:
    above = entries[-1] if line.continued and entries else None
    if above and (above.key, above.type) == (line.key, line.type) and line.type != "string":
        above.values += line.values
    else:
        entries.append(line)


def _check_replaceable(path: Path, snapshot: Snapshot) -> None:
    if not _is_backup(path):
        raise Refusal(f"{path} is not a Front Desk backup, so it was left as it is. Give another name.")
    try:
        earlier = read(path)
    except Refusal as refusal:
        raise Refusal(f"{refusal} Give another name.") from None
    if not snapshot.goes_on_from(earlier):
        raise Refusal(
            f"{path} holds history that this shop does not have, so it was left as it is. If data was lost, "
            "restore from it. Otherwise give another name, or move it away."
        )


def _is_backup(path: Path) -> bool:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as lines:
        return b'"front_desk_backup"' in lines.readline(10_000)
    return False
