"""Proposing what each column means, from its heading and its cells. What is not clear becomes a question."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from shop.errors import Refusal
from shop.files.layouts import LAYOUTS, REQUIRED, Field, Test
from shop.files.rows import Findings, Kind, Question
from shop.language import money
from shop.language.columns import is_price
from shop.language.words import folded, quoted, tidy

Columns = dict[str, list[str]]
_SAMPLE = 40
# The likeness of a row that names three fields, or two with all that are required among them.
PLAINLY_A_HEADER = 4


def likeness(row: list[str], kind: Kind) -> int:
    """How much the row looks like a header of that kind: the fields that it names, less those that it must name."""
    free, named = list(row), set()
    for name, field in LAYOUTS[kind].items():
        if found := headed_like(field, free):
            free.remove(found[0])
            named.add(name)
    return 2 * len(named) - sum(map(named.isdisjoint, REQUIRED[kind]))


def headed_like(field: Field, headings: Iterable[str]) -> list[str]:
    return _named(headings, f"{field.headings}, {field.hints}".replace(", ", "|"), field)


def propose(findings: Findings, columns: Columns, chosen: dict[str, str]) -> None:
    """Fills in the findings' columns and questions. What the owner has `chosen` stands."""
    layout = LAYOUTS[findings.kind]
    if findings.kind == "orders" and {"name", "financial status"} <= set(map(_words, columns)):
        chosen = {"order_id": "name"} | chosen  # Shopify's word for an order's number.
    findings.columns = taken = dict.fromkeys(layout, "")
    for name, heading in chosen.items():
        if name not in layout:
            raise Refusal(f"There is no field {quoted(name)}. The fields of {findings.kind}: {', '.join(layout)}.")
        taken[name] = next((each for each in columns if tidy(each) == tidy(heading)), "")
        if heading and not taken[name]:
            findings.faults.append(f"There is no column {quoted(heading)} for the {name}.")
    free = {heading: cells for heading, cells in columns.items() if heading not in taken.values()}

    def ask(name: str, headings: Iterable[str]) -> None:
        options = {each: f"{each[:40]}: {next(filter(None, columns[each]), 'empty')[:30]}" for each in headings}
        if not any(name == group[0] for group in REQUIRED[findings.kind]):
            options[""] = "None of them"
        text = f"Which column holds the {name.replace('_', ' ')}?"
        findings.questions.append(Question(topic=name, text=text, options=options, is_column=True))

    settled = set(chosen)
    for find in (_by_heading, _by_cells):
        for name, field in layout.items():
            if name in settled or not (found := find(field, free)):
                continue
            if any(free[rival] != free[found[0]] for rival in found[1:]):
                ask(name, found)
            else:
                taken[name] = found[0]
            settled.add(name)
            free = {heading: cells for heading, cells in free.items() if heading not in found}
    settled -= {name for name, heading in chosen.items() if not heading}
    for name, *_ in filter(settled.isdisjoint, REQUIRED[findings.kind]):
        ask(name, _fitting(layout[name].fits, columns, columns) or columns)
    # Under headings in another language, the minutes would be left out unnoticed.
    foreign = likeness(list(columns), findings.kind) < PLAINLY_A_HEADER
    for name, field in layout.items():
        suspects = free if foreign and name == "minutes" else _named(free, field.doubt, field)
        if name not in settled | set(chosen) and (fitting := _fitting(field.fits, suspects, free)):
            ask(name, fitting)


def _by_heading(field: Field, free: Columns) -> list[str]:
    unfit: list[str] = []
    for pattern in field.headings.split(", "):
        named = _named(free, pattern, field)
        if fitting := _fitting(field.fits, named, free):
            # Under an empty “Price”, a filled “Cost” is not the price unless the owner says so.
            return fitting + (unfit[:1] if field.fits is is_price else [])
        unfit += named
    hinted = (_fitting(field.fits, _named(free, hint, field), free) for hint in field.hints.split(", "))
    # A column that is plainly headed is read even if it does not fit, so that its faults are named.
    return unfit[:1] or next(filter(None, hinted), [])


def _by_cells(field: Field, free: Columns) -> list[str]:
    unbarred = [heading for heading in free if not re.search(field.never, _words(heading))]
    return _fitting(field.evident, unbarred, free) if field.evident else []


def _named(headings: Iterable[str], pattern: str, field: Field) -> list[str]:
    """A heading counts without its spaces, and without its aside: `orderid`, `Total (incl. tax)`."""
    matches = re.compile(f"(?=.)(?:{pattern.replace(' ', ' ?')})").fullmatch
    named = (each for each in headings if matches(_words(each)) or matches(_words(re.split(r"[(\[]", each)[0])))
    return [heading for heading in named if not re.search(field.never, _words(heading))]


def _fitting(test: Test, headings: Iterable[str], columns: Columns) -> list[str]:
    """The columns in which at least half of the first filled cells pass the test."""
    samples = {heading: list(islice(filter(None, columns[heading]), _SAMPLE)) for heading in headings}
    passed = {each: sum(len(cell) < 5000 and bool(test(cell)) for cell in cells) for each, cells in samples.items()}
    return [heading for heading, cells in samples.items() if cells and 2 * passed[heading] >= len(cells)]


@lru_cache(maxsize=4096)
def _words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading[:100]).replace("#", " number")
    return " ".join(word for word in re.findall(r"[^\W_]+", folded(spaced)) if not money.is_currency(word.upper()))
