"""Text and ids as people type them."""

import re
import unicodedata
from zlib import crc32

LONGEST_ID = 40
_PUNCTUATION = str.maketrans("‘’“”„‐‑‒–—―−", '\'\'"""-------', "\u200b\u200e\u200f\u2060\ufeff")
RANGE = re.compile(r" ?(?:\.{2,3}|-+|\b(?:to|until|till|through|thru)\b) ?")
LIST = re.compile(r" ?(?:[,;&+/]|\band\b) ?")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
# A small count, in figures or as a word.
NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"


def number(word: str) -> int:
    """The value of a match of `NUMBER`."""
    return _NUMBERS.index(word) + 1 if word in _NUMBERS else int(word)


def tidy(text: str) -> str:
    """Lower case, with plain dashes, quotes and single spaces, and no quotes around it."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return " ".join(text.lower().split()).strip("\"'` ")


def quoted(text: str) -> str:
    """What someone wrote, short enough to repeat in a refusal."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= 50 else line[:49] + '…'}”"


def slug(name: str) -> str:
    """An id made from a name: `Basic Tune-Up` gives `basic-tune-up`. Empty if it has no letter or digit."""
    whole = "-".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=\w)\+(?!\w)", " plus ", name))))
    # Long names often differ only at the end: "(front)" and "(rear)".
    return whole if len(whole) <= LONGEST_ID else f"{whole[: LONGEST_ID - 9].rstrip('-')}-{crc32(whole.encode()):08x}"


def folded(text: str) -> str:
    """Tidy, and without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", tidy(text).replace("'", ""))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))


def order_key(text: str) -> str:
    """The same key for `a-1001`, `#A-1001` and `A 1001`, but not for `1-23` and `12-3`."""
    joined = "-".join(re.findall(r"[^\W_]+", tidy(text)))
    return re.sub(r"(?<!\d)-|-(?!\d)", "", joined).upper()
