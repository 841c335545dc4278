"""Reduces prose to plain lower-case sentences and clauses, so the vocabulary needs one spelling of each."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass

from bot.agent.factcheck.vocabulary import clauses

NEARBY = 70  # characters between a word and the figure or claim that it qualifies
_LONGEST_SENTENCE = 500  # a longer run is read in pieces, which keeps the work linear in a reply's length


@dataclass(slots=True)
class Span:
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start < self.end


_CONTRACTIONS = {"s": "is", "re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am"}
_REWRITES = [  # (a cheap sign that it may apply, pattern, replacement)
    ("<", r"<[^<>\s]{1,300}>", " "),  # Slack links and mentions
    ("://", r"https?://\S+", " "),
    (":", r":[a-z][a-z_]{1,40}:", " "),  # emoji
    ("~", r"~~?[^~\s][^~\n]{0,30}(?<! )~~?", " "),  # struck out, as in "~$65~ $58.50"
    # A full stop that ends no sentence: "9 a.m. on Tuesday", "Jan. 5", "5. Januar".
    (".m", r"(?<![a-z])([ap])\.m\.(?= (?:on|to|and|or|is|at|for|in|slot|works|\w*day|tomorrow)\b)", r"\1m"),
    (".m", r"(?<![a-z])([ap])\.m\b", r"\1m"),
    (". ", r"\b(mon|tues?|wed|thu|thurs?|fri|sat|jan|feb|aug|sept?|oct|nov|dec|approx|e\.g|vs)\. ", r"\1 "),
    (". ", r"(?<=\d)\. (?=(?:januar|februar|marz|april|mai|ju[nl]i|august|septem|okto|novem|dezem))", " "),
    ("n't", r"\bwon't", "will not"),
    ("can", r"\bcan(?:'t|not)", "can not"),
    ("n't", r"n't", " not"),
    ("'s", r"\blet's", "let us"),
    ("'s", r"'s(?= been| got| gone)", " has"),
    ("'s", r"(?<=day)'s|(?<=tomorrow)'s", ""),
    *((f"'{short}", rf"'{short}\b", f" {word}") for short, word in _CONTRACTIONS.items()),
]
_COMPILED = [(sign, re.compile(pattern), replacement) for sign, pattern, replacement in _REWRITES]
_MARKUP = re.compile(r"[*_`\"“”\u0300-\u036f\u200b-\u200d]")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")

# A mark, and the words after it that show a new clause to begin there.
_CLAUSE_BREAKS = (
    r"; | — |(?<=\)),? and (?=(?:one|another) )",
    f" [-–] (?={clauses.AFTER_A_DASH.pattern})",
    f",? and (?={clauses.SECOND_VERB.pattern})",
    f"(?<=ed), (?={clauses.SECOND_SUBJECT.pattern})",
    f",? (?={clauses.CONJUNCTION.pattern})",
    f"(?:[,:]| {_EMOJI}|,? (?:and|y|und|et)) (?={clauses.OPENER.pattern})",
)
_CLAUSE_BREAK = re.compile(f"(?=[;,: ])(?:{'|'.join(_CLAUSE_BREAKS)})")


def plain(text: str) -> str:
    """Lower case, with no markup, accents or contractions."""
    text = unicodedata.normalize("NFKD", text).lower()
    text = _MARKUP.sub("", text).replace("’", "'").replace("\u2010", "-").replace("—", " — ")
    for sign, pattern, replacement in _COMPILED:
        if sign in text:
            text = pattern.sub(replacement, text)
    return _SPACES.sub(" ", text)


def sentences_of(text: str) -> list[str]:
    sentences: list[str] = []
    for part in _SENTENCE_END.split(plain(text)):
        sentences += textwrap.wrap(part, _LONGEST_SENTENCE) if len(part) > _LONGEST_SENTENCE else [part.strip()]
    return list(filter(None, sentences))


def clauses_of(sentence: str) -> list[Span]:
    starts = [0]
    for found in _CLAUSE_BREAK.finditer(sentence):
        joins_nouns = found[0] == " and " and (
            clauses.HALF_A_SUBJECT.is_all_of(sentence[starts[-1] : found.start()])
            or clauses.HALF_AN_OBJECT.opens(sentence, found.end())
        )
        if not joins_nouns:
            starts.append(found.end())
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True)]
