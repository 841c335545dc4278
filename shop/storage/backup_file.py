"""The backup file: gzipped JSON lines, a header and then one line for each Redis key."""

import gzip
import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from shop.errors import Refusal
from shop.storage import keys
from shop.storage.migrations import check_format

# These belong to running processes, or are in the header.
NOT_DATA = {keys.FORMAT, keys.LEASES, keys.LEASE_OWNERS, keys.JOURNAL, keys.JOURNAL_READER}
SCORE = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?(e[-+][0-9]{1,2})?")


@dataclass(slots=True)
class StoredKey:
    key: str
    type: Literal["string", "list", "set", "hash", "zset"]
    # A hash alternates field and value, and a sorted set member and score.
    values: Annotated[list[str], Field(min_length=1)]
    ttl_ms: Annotated[int, Field(ge=0, lt=2**53)] | None = None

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


class Header(BaseModel):
    # The data format, which covers this file's layout too.
    front_desk_backup: int = Field(ge=1)
    keys: int = 0


def write(path: Path, snapshot: Snapshot) -> None:
    """Only its owner can read the file, and it replaces an earlier one only once it is whole."""
    header, adapter = Header(front_desk_backup=snapshot.format, keys=len(snapshot.entries)), TypeAdapter(StoredKey)
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is not a regular file. Give the name of the file to write.")
    try:
        if path.exists() and path.stat().st_size and not _is_backup(path):
            raise Refusal(f"{path} is not a Front Desk backup, so it was left as it is. Give another name.")
        with NamedTemporaryFile(dir=path.parent, prefix=".backup-", delete=False) as file:
            try:
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as lines:
                    lines.write(header.model_dump_json().encode() + b"\n")
                    for entry in snapshot.entries:
                        lines.write(adapter.dump_json(entry, exclude_none=True) + b"\n")
                file.flush()
                os.fsync(file.fileno())
                os.replace(file.name, path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def read(path: Path) -> Snapshot:
    """The whole file, checked to its last byte."""
    header, adapter = None, TypeAdapter(StoredKey)
    entries: list[StoredKey] = []
    try:
        with gzip.open(path) as lines:
            header = Header.model_validate_json(lines.readline(10_000))
            check_format(header.front_desk_backup)
            entries.extend(map(adapter.validate_json, lines))
    except EOFError:
        fault = "is cut short"
    except (gzip.BadGzipFile, zlib.error, ValidationError):
        fault = f"is damaged near line {len(entries) + 2}" if header else "is not a Front Desk backup"
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
    else:
        if 0 < header.keys == len(entries) == len({entry.key for entry in entries}):
            return Snapshot(header.front_desk_backup, entries)
        fault = f"does not hold the {header.keys:,} keys that its header promises"
    raise Refusal(f"{path} {fault}. Nothing was changed.")


def _is_backup(path: Path) -> bool:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as lines:
        return b'"front_desk_backup"' in lines.readline(10_000)
    return False
