"""Words for days in other languages, with their English. A small model gets these wrong more than anything else."""

import re
from functools import cache

from babel.dates import get_day_names

from shop.language.days import WEEKDAYS
from shop.language.figures import LANGUAGES
from shop.language.words import folded

# Spanish "mañana" and German "Morgen" are also the morning, so those are left to the model.
_RELATIVE = {
    "today": "hoy, heute, aujourd'hui, oggi, hoje, 今日, 本日",
    "tomorrow": "demain, domani, amanhã, 明日",
    "day after tomorrow": "pasado mañana, übermorgen, après-demain, dopodomani, depois de amanhã, 明後日, あさって",
}


def glosses(text: str) -> dict[str, str]:
    english = _english()
    return {word: english[word] for word in _pattern().findall(folded(text))}


@cache
def _english() -> dict[str, str]:
    words = {folded(word): meaning for meaning, words in _RELATIVE.items() for word in words.split(", ")}
    for language in set(LANGUAGES) - {"en"}:
        for number, name in get_day_names("wide", locale=language).items():
            # People leave off the end of "sexta-feira" and "金曜日".
            words[folded(name).removesuffix("-feira").removesuffix("日")] = WEEKDAYS[number]
    return words


@cache
def _pattern() -> re.Pattern[str]:
    longest_first = sorted(_english(), key=len, reverse=True)
    return re.compile(rf"(?<![a-z])({'|'.join(map(re.escape, longest_first))})(?![a-z])")
