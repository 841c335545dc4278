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


def likeness(row: list[str], kind: Kind) -> int:
    """How much the row looks like a header of that kind: the fields that it names, less those that it must name."""
    free, named = [cell for cell in row if not re.match(r"\W*\d", cell)], set()
    for name, field in LAYOUTS[kind].items():
        if found := _named(free, "|".join((*field.headings, field.hint)), field):
            free.remove(found[0])
            named.add(name)
    return 2 * len(named) - sum(map(named.isdisjoint, REQUIRED[kind]))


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

    for find in (_by_heading, _by_cells):
        for name, field in layout.items():
            if name in chosen or taken[name] or any(question.topic == name for question in findings.questions):
                continue
            found = find(field, free)
            if any(free[rival] != free[found[0]] for rival in found[1:]):
                ask(name, found)
            elif found:
                taken[name] = found[0]
            free = {heading: cells for heading, cells in free.items() if heading not in found}
    settled = {name for name in taken if taken[name]} | {question.topic for question in findings.questions}
    for name, *_ in filter(settled.isdisjoint, REQUIRED[findings.kind]):
        ask(name, [each for each in columns if _mostly(layout[name].fits, columns[each])] or columns)


def _by_heading(field: Field, free: Columns) -> list[str]:
    unfit: list[str] = []
    for pattern in field.headings:
        named = _named(free, pattern, field)
        if fitting := [heading for heading in named if _mostly(field.fits, free[heading])]:
            # Under an empty “Price”, a filled “Cost” is not the price unless the owner says so.
            return fitting + (unfit if field.fits is is_price else [])
        unfit += named
    # A column that is plainly headed is read even if it does not fit, so that its faults are named.
    return unfit[:1] or [heading for heading in _named(free, field.hint, field) if _mostly(field.fits, free[heading])]


def _by_cells(field: Field, free: Columns) -> list[str]:
    return [heading for heading in _named(free, "", field) if field.evident and _mostly(field.evident, free[heading])]


def _named(headings: Iterable[str], pattern: str, field: Field) -> list[str]:
    """A heading counts without its aside too: `Total (incl. tax)`."""
    spellings = ((each, _words(each), _words(re.split(r"[(\[]", each)[0])) for each in headings)
    return [
        heading
        for heading, whole, stem in spellings
        if (re.search(pattern, whole) or re.search(pattern, stem)) and not re.search(field.never, whole)
    ]


def _mostly(test: Test, cells: list[str]) -> bool:
    sample = list(islice(filter(str.strip, cells), _SAMPLE))
    return 2 * sum(bool(test(cell)) for cell in sample if len(cell) < 5000) >= max(len(sample), 1)


@lru_cache(maxsize=4096)
def _words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading[:100]).replace("#", " number")
    return " ".join(word for word in re.findall(r"[^\W_]+", folded(spaced)) if not money.is_currency(word.upper()))
