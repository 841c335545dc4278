"""Reduces prose to plain lower-case sentences and clauses, so the vocabulary needs one spelling of each."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass

NEARBY = 70  # characters between a word and the figure or claim that it qualifies
_LONGEST_SENTENCE = 500  # a longer run is read in pieces, which keeps the work linear in a reply's length


def any_of(*phrases: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """A pattern for any of these phrases, as whole words."""
    return re.compile(rf"{before}\b(?=\w)(?:{'|'.join(phrases)})\b{after}")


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
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_CLAUSE_BREAK = re.compile(
    r"(?=[;,: ])(?:; | — | [-–] (?=(?:i|we|you|your|it|that|just|no|see|want|would|shall|let|the) )"
    r"|,? and (?=(?:\w+ed|sent|left|kept|put|took|made) (?:the|an?|your?|it|\w+day)\b)"
    r"|(?<=ed), (?=(?:[\w-]+ ){1,4}(?:is|are|still|stays|remains)\b)"
    r"|,? (?=(?:but|however|though|although|because|since|while|so|pero|aber|mais)\b(?! far))"
    r"|(?:[,:]| [\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?|,? and|,? y|,? und|,? et)"
    r" (?=(?:and )?(?:i|we|you|your|it|the(?! \d)|that|there|this(?! \w*day)"
    r"|they|which|how|would|shall|should|do|does|is(?= th| it)|can|want|just|let|see|please|no|not|nothing|if|once"
    r"|will|\w+day (?:has|is|was)|\S*\d (?:is|has|was)(?= \w+ing| been)|tu|su|ihre?|votre)\b))"
)
# "The tune-up and the overhaul are booked" is one clause, and so is "I booked the tune-up and the overhaul".
_NO_VERB = re.compile(r"(?:the|your)(?: (?!(?:is|are|was|were|has|have|will|still|\w+ed)\b)[\w:-]+){1,7}(?:[.!,]|$)")
_HALF_A_SUBJECT = re.compile(r"(?:both )?(?:the|your)(?: (?!is |are |was |has |costs )[\w$€£.-]+){1,3}")

# "No problem, you're booked" denies nothing.
_NOT_A_DENIAL = r"(?! (?:problem|worr|need|only|trouble|sweat|further|to worry|forget|extra|charge|cost|cheap|bad))"
NEGATION = any_of(
    rf"(?:no(?!(?: \w+){{0,2}}[,:] (?!or\b))|(?<!why )not){_NOT_A_DENIAL}",
    r"never|nothing|none|neither|nor|unable|without|failed|yet to|ningun\w*|nada|nicht|nichts|kein\w*|pas|aucune?|rien",
)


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
        halves = _HALF_A_SUBJECT.fullmatch(sentence, starts[-1], found.start()), _NO_VERB.match(sentence, found.end())
        if found[0] != " and " or not any(halves):
            starts.append(found.end())
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True)]
