"""Turns phrases, written much as they are said, into patterns that match whole words of plain text.

    booked, locked in        either phrase
    (good|set) [to go]       a choice, and an optional part
    *   *3                   any one word, and up to three words
    <visit>                  one of the terms below
    {before on|at}           only before these words; also {not before ...} and {not after ...}

The notation has no open-ended repetition, so a phrase cannot backtrack without bound.
"""

import re
from collections.abc import Iterator
from functools import cached_property

_TERMS = {
    "is": "(is|are|was|were|been) [<filler>] [<filler>]",
    "filler": "now, all, already, just, still, being, both, <adverb>, (marked|showing|listed) as",
    "it": "you, it, that, this, them, things, everything, (your|the|that|<day>) *4",
    "visit": "booking, appointment, slot, spot, reservation, visit, <booking-id>",
    "diary": "(the|our|<day>) [<day>] (calendar|book|books|schedule|diary|system|list|board|agenda)",
    "staff": "[the|our] (staff|team)",
    "approve": "approve, approves, approved, approving, approval, sign, signs, signed, ok, okay, okays, review",
    "undone": "removed, deleted, dropped, released, cleared, freed, erased, wiped, scratched, struck, binned, "
    "ditched, given up",
    "blessing": "(gave|given|got|have|has) *3 (green light|go-ahead|go ahead|thumbs-up|thumbs up|the (ok|okay|nod))",
}
_WORD = r"(?:[($€£#]?\w++(?:[-:.]\w++)*+\)?+ ?)"
_SHAPES = {
    "start": r"^\W*+",
    "end": r"(?= ?(?:[^\w\s$€£(]|$))",  # punctuation, an emoji or nothing more
    "comma": r", ?",
    "bracket": r"\(",
    "prose": r"[^$€£\d,]{0,30}",  # a short stretch with no figure in it
    "anything": r"[^;]{0,50}",
    "number": r"\(?[$€£]?\d++(?:[:.]\d\d)?+(?: ?[ap]m)?\b ?",
    "digit": r"\d",
    "day": r"(?:[a-z]{2,6}day|tomorrow)\b ?",
    "adverb": r"[a-z]++(?<=ly) ?",
    "past": r"[a-z]{4,}+(?<=ed)(?<!bleed|speed)(?<!need|ceed) ?",
    "gerund": r"[a-z]{5,}+(?<=ing) ?",
    "booking-id": r"\(?b-\w{5}\b\)? ?",
    "refund-id": r"\(?r-\w{5}\b\)? ?",
    "order-id": r"a-\d++ ?",
}
_MARKS = {
    "(": "(?:", "|": "|", ",": "|", ")": ")", "[": "(?:", "]": ")?", "*": _WORD,
    "{before": "(?= ?(?:", "{not before": "(?! ?(?:", "}": "))",
}  # fmt: skip
_TOKEN = re.compile(r"\{not after [^}]+\}|\{(?:not )?before|<[\w-]+>|\*\d|\w[\w'.-]*|\S")


def _pattern(phrases: str) -> str:
    return f"(?:{''.join(map(_translate, _TOKEN.findall(phrases)))})"


def _translate(token: str) -> str:
    if token in _MARKS:
        return _MARKS[token]
    if token.startswith("{not after "):
        return "".join(rf"(?<!\b{words} )" for words in token.removeprefix("{not after ")[:-1].split("|"))
    if token.startswith("<"):
        return _SHAPES.get(token[1:-1]) or _pattern(_TERMS[token[1:-1]])
    if token.startswith("*"):
        return f"{_WORD}{{0,{token[1]}}}"
    return re.escape(token) + (r"\b ?" if token[-1].isalnum() else " ?")


class Phrases:
    """Any of these phrases. A pattern is compiled when it is first used."""

    def __init__(self, *phrases: str) -> None:
        self.pattern = _pattern(", ".join(phrases))

    def found_in(self, text: str) -> re.Match[str] | None:
        return self._anywhere.search(text)

    def all_in(self, text: str) -> Iterator[re.Match[str]]:
        return self._anywhere.finditer(text)

    def opens(self, text: str, at: int = 0) -> re.Match[str] | None:
        return self._first.match(text, at)

    def closes(self, text: str) -> re.Match[str] | None:
        return self._last.search(text)

    def is_all_of(self, text: str) -> bool:
        return bool(self._first.fullmatch(text.strip()))

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w){self.pattern}(?<! )")

    @cached_property
    def _first(self) -> re.Pattern[str]:
        return re.compile(rf" ?{self.pattern}(?<! )")

    @cached_property
    def _last(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w){self.pattern}$")
