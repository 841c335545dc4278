"""Which subcommands a line is about, when it names none. They are only shown, never run.

Spelling is a poor guide: `unpause` is nearest to `pause`. So a line is read as a subject and what to do to it,
and unless both are plain, all of the subject's subcommands are listed.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from rapidfuzz.distance import OSA

from shop.language.days import days_in
from shop.language.words import folded
from shop.setup import Setup


class Subject(NamedTuple):
    """Words for one thing, and the subcommands that show it, bring it about, undo it and change it.

    The words are parted by spaces, and the subcommands by commas.
    """

    words: str
    show: str = ""
    do: str = ""
    undo: str = ""
    change: str = ""


# Where a line has several subjects, the earliest here counts.
SUBJECTS = (
    Subject("pause mute silence snooze suspend sleep freeze", do="pause", undo="resume"),
    Subject("resume restart continue wake activate reactivate", do="resume", undo="pause"),
    Subject("sick ill sickness", do="sick", undo="back"),
    Subject("close closure shut block holiday vacation", do="close", undo="reopen"),
    Subject("away absent absence leave holiday vacation off", do="away", undo="back"),
    Subject("off rota shift", do="days off"),
    Subject("back return recovered", do="back", undo="away"),
    Subject("reopen open", do="reopen", undo="close"),
    Subject("hours open opening lunch schedule time", do="hours"),
    Subject("zone timezone tz clock time", do="time zone"),
    Subject("limit threshold approval", "limits", "limit booking, limit refund"),
    Subject("price cost charge rate fee", "services", "price"),
    Subject("tier discount member membership loyalty", "tiers", "tier set, tier give", "tier remove"),
    Subject(
        "service repair menu catalog catalogue", "services", "service add", "service remove", "service edit, price"
    ),
    Subject("mechanic technician worker employee", "mechanics", "mechanic add", "mechanic remove", "days off"),
    Subject("admin administrator owner manager promote demote", "admins", "admin add", "admin remove"),
    Subject("staff employee team user colleague", "staff", "staff add", "staff remove"),
    Subject("channel", "channels", "channel add", "channel remove"),
    Subject("fact address phone faq policy warranty parking", "facts", "fact set", "fact remove"),
    Subject("forget erase gdpr anonymise anonymize", do="forget", undo="find"),
    Subject("import upload load", do="import"),
    Subject("export download csv spreadsheet", do="export"),
    Subject("report stats statistics revenue sales takings figures chart", do="report"),
    Subject("audit log history", do="audit"),
    Subject("refund payout owed", "unpaid", "refund window, limit refund"),
    Subject("waiting pending queue request approve inbox todo", do="waiting"),
    Subject("buffer gap", do="buffer"),
    Subject("notice lead", do="notice"),
    Subject("horizon advance ahead", do="horizon"),
    Subject("expiry expire timeout", do="expiry"),
    Subject("currency", do="currency"),
    Subject("order link", "find", "link", "find"),
    Subject("booking book appointment job calendar agenda schedule", "day", "walk-in", "find", "find"),
    Subject("customer client search lookup", "find", "walk-in", "forget", "find"),
    Subject("tomorrow yesterday", do="day"),
    Subject("name rename", do="name"),
    Subject("settings status config configure preferences options", do="settings, setup"),
    Subject("setup init install onboarding guide wizard started", do="setup"),
    Subject("help commands manual", do="help"),
    Subject("desk bot answer reply", do="resume", undo="pause"),
)
ACTIONS = {
    "show": "show list view see check what who",
    "do": "add new create make hire invite give start enable",
    "undo": "remove delete del rm drop fire cancel clear undo stop end over lift revoke disable no not dont",
    "change": "change edit set update modify rename raise lower move",
}
FILLER = "a an the is are on to of for from and we i my our shop please turn switch"
# Said alone, these are about the desk itself.
SWITCHES = {"stop": "pause", "disable": "pause", "off": "pause", "start": "resume", "enable": "resume", "on": "resume"}

_ACTION_OF = {word: action for action, words in ACTIONS.items() for word in words.split()}
# What is followed by a name of the owner's own choosing.
_THINGS = {"fact", "tier", "channel", "mechanic"}
_SUBJECT_WORDS = [word for subject in SUBJECTS for word in subject.words.split()]


def for_line(setup: Setup, line: str, names: Collection[str]) -> list[str]:
    """The likely ones among the subcommands' `names`, best first."""
    known = {*_SUBJECT_WORDS, *_ACTION_OF, *FILLER.split(), *(word for name in names for word in name.split())}
    text = re.sub(r"\bun[- ]", "un", folded(line))
    for day in (days := days_in(text)):
        text = text.replace(day[0], " ")
    text, named = _without_names(setup, text)
    words = [each for word in re.findall(r"[^\W\d_]+", text) for each in _understood(word, known)]
    rest = [word for word in words if word not in (*FILLER.split(), "desk", "bot") or word == "on"]
    words = [word for word in words if word not in FILLER.split()]
    actions = [_ACTION_OF[word] for word in words if word in _ACTION_OF]
    if not named and not days and (switched := SWITCHES.get(" ".join(rest))):
        found = [switched]
    elif (misspelt := " ".join(words[:2])) in names and "undo" not in actions[1:]:
        found = [misspelt]
    elif named == "mechanic" and days and not set(words) & set(_SUBJECT_WORDS):
        found = ["sick", "away", "back"]
    else:
        found = _by_meaning(words, actions, named) or (["day"] if days else [])
    return [name for name in dict.fromkeys(found) if name in names]


def names_an_action(word: str) -> bool:
    return any(each in _ACTION_OF for each in _understood(folded(word), {*_ACTION_OF, *_SUBJECT_WORDS}))


def takes_it_back(reason: str) -> bool:
    """Whether what follows a day says only that its closure is off: “cancelled”, “remove it”."""
    words = [word for word in folded(reason).split() if word not in (*FILLER.split(), "it", "longer", "anymore")]
    undoing = ACTIONS["undo"].split()
    # A fire is a good reason to close.
    return bool(words) and all(word != "fire" and _understood(word, undoing)[0] in undoing for word in words)


def is_an_instruction(word: str) -> bool:
    """As in “name set …” or “name of the shop”. With a capital, it more likely begins a name."""
    return word in ("is", "of", *ACTIONS["show"].split(), *ACTIONS["change"].split())


def _by_meaning(words: list[str], actions: list[str], named: str) -> list[str]:
    words = [word[:-1] if word.endswith("s") and word[:-1] in _SUBJECT_WORDS else word for word in words]
    # “Rename” is a subject only where there is no other.
    said = {word for word in words if word in _SUBJECT_WORDS}
    said = said - _ACTION_OF.keys() or ({named} if named else said)
    if not said:
        return []
    # After “fact add” or “delete tier” come arguments, whatever they say.
    opening = set(words[:2])
    if opening & _ACTION_OF.keys() and (thing := opening & said & _THINGS):
        said, actions = thing, actions[:1]
    first = min(said, key=_SUBJECT_WORDS.index)
    subjects = [each for each in SUBJECTS if first in each.words.split()]
    if named == "mechanic":
        subjects = [each for each in subjects if each.do not in ("close", "reopen")] or subjects
    understood = all(word in _SUBJECT_WORDS or word in _ACTION_OF for word in words)
    one_subject = len(said - {"desk", "bot", "mechanic"}) <= 1
    # Beside a verb, strange words are arguments. Without one, or with no subject but a name, they may be the point.
    plain = one_subject and len(actions) <= 1 and (understood or (bool(actions) and said != {named}))
    action = (actions[0] if actions else "do") if plain else ""
    return [name for each in subjects for name in _commands(each, action, bool(actions)).split(", ") if name]


def _commands(subject: Subject, action: str, said: bool) -> str:
    everything = ", ".join((subject.do, subject.change, subject.undo, subject.show))
    # A thing named alone, such as “technician”, does not say what is to be done with it.
    if not action or (subject.show and not said):
        return everything
    chosen = {"show": subject.show, "do": subject.do, "undo": subject.undo, "change": subject.change or subject.do}
    return chosen[action] or everything


def _without_names(setup: Setup, text: str) -> tuple[str, str]:
    """The text less the name of a mechanic or a service, and which of the two that was."""
    mechanics = [name for each in setup.mechanics.values() for name in (each.name, each.name.split()[0])]
    for kind, names in (("mechanic", mechanics), ("service", [each.name for each in setup.services.values()])):
        for name in map(folded, names):
            if f" {name} " in f" {text} ":
                return f" {text} ".replace(f" {name} ", " "), kind
    return text, ""


def _understood(word: str, known: Collection[str]) -> list[str]:
    """The known word that this one is a form or a misspelling of. `unpause` is `undo` and `pause`."""
    stem = re.sub(r"(?<=...)(s|d|ed|ing)$", "", word)
    undoubled = re.sub(r"(.)\1$", r"\1", stem)
    if found := next((each for each in (word, stem, f"{stem}e", undoubled, f"{word}s") if each in known), None):
        return [found]
    if slip := next((each for each in sorted(known) if _is_a_slip(word, each)), None):
        return [slip]
    if 4 < len(word) < 20 and word[:2] in ("un", "de") and (rest := _understood(word[2:], known))[-1] in known:
        return ["undo", *rest]
    return [word]


def _is_a_slip(typed: str, word: str) -> bool:
    # Opposites differ at the front, as “hire” and “fire” do, and slips of the finger seldom.
    if typed[0] != word[0] or len(word) < 3 or OSA.distance(typed, word) > (1 if len(typed) < 8 else 2):
        return False
    # One wrong letter makes another short word: “fine” is not “fire”.
    return len(word) > 5 or len(typed) != len(word) or sorted(typed) == sorted(word)
