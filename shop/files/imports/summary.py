"""What an import did, or would do."""

from collections.abc import Callable
from hashlib import sha256
from math import inf
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, Field

from shop.errors import Refusal
from shop.files.rows import Findings
from shop.language.words import quoted

T = TypeVar("T")

_NEW = -1.0


class Change(NamedTuple):
    # How many times larger or smaller its amount becomes.
    factor: float
    line: str


class Summary(BaseModel):
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    # The start of `changes`, for a card.
    new_examples: list[str] = []
    changed_examples: list[str] = []
    # The jobs that closures fall on, a line each.
    hits: list[str] = []
    note: str = ""
    # There may be half a million, so they are never stored.
    changes: list[Change] = Field([], exclude=True)

    @property
    def counts(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged"

    @property
    def lines(self) -> list[str]:
        """Every change, the largest first, and then what is new."""
        return [f"{'New' if factor == _NEW else 'Changed'}: {line}" for factor, line in self._largest_first()]

    @property
    def examples(self) -> list[str]:
        return [f"Changed: {each}" for each in self.changed_examples] + [f"New: {each}" for each in self.new_examples]

    def keep_examples(self, most: int, longest: int) -> None:
        first = self._largest_first()[:most]
        self.new_examples = [line[:longest] for factor, line in first if factor == _NEW]
        self.changed_examples = [line[:longest] for factor, line in first if factor != _NEW]

    @property
    def fingerprint(self) -> str:
        """The same for two previews only if they show the same."""
        return sha256("\n".join([*self.lines, *self.hits]).encode()).hexdigest()[:16]

    def tally(
        self,
        before: T | None,
        after: T,
        describe: Callable[[T], dict[str, str]] | None,
        amount: Callable[[T], int] = lambda _: 0,
    ) -> bool:
        """Counts one row, lists it if there is a way to `describe` it, and returns whether it has to be written."""
        if before == after:
            self.unchanged += 1
            return False
        if before is None:
            self.new += 1
            if describe:
                self.changes.append(Change(_NEW, " · ".join(filter(None, describe(after).values()))))
            return True
        self.changed += 1
        if describe:
            low, high = sorted((amount(before), amount(after)))
            factor = high / low if low else inf if high else 1
            self.changes.append(Change(factor, _difference(describe(before), describe(after))))
        return True

    def add(self, other: "Summary") -> None:
        self.new += other.new
        self.changed += other.changed
        self.unchanged += other.unchanged
        self.changes += other.changes
        self.note = self.note or other.note

    def _largest_first(self) -> list[Change]:
        return sorted(self.changes, key=lambda change: -change.factor)


def say_columns(findings: Findings) -> list[str]:
    """Every heading that was found, in the file's order, with what it was taken for."""
    fields = {heading: field.replace("_", " ") for field, heading in findings.columns.items()}
    used = [f"{quoted(heading)} as {fields[heading]}" for heading in findings.headings if heading in fields]
    others = [quoted(heading) for heading in findings.headings if heading not in fields]
    return [f"{title}: {', '.join(each)}." for title, each in (("Columns", used), ("Other columns", others)) if each]


def check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Refusal(f"That makes {count:,} {what}, and the limit is {most:,}.")


def _difference(before: dict[str, str], after: dict[str, str]) -> str:
    """A description starts with the thing's name."""
    changes = [
        f"{field} {old or 'none'} → {after[field] or 'none'}" for field, old in before.items() if old != after[field]
    ]
    return " · ".join([next(iter(before.values())), *changes])
