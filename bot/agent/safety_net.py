"""English phrases for what staff must hear of. They triage when no model does, and catch what a weak one misses."""

import re

from bot.conversation.tickets import Category, Triage
from bot.slack.text import clip, one_line


def _near(things: str, faults: str) -> str:
    """Both in one sentence, in either order."""
    return rf"\b({things})\b[^.?!]{{0,45}}\b({faults})|\b({faults})\w*\b[^.?!]{{0,25}}\b({things})\b"


_NOT_WORKING = (
    r"(do|does|did|wo|are|is|ca)(n'?t| not|nnot) (work|stop|bite|engage|hold)|(not|stopped|barely|hardly) (work|stop)"
)
_LOAD_BEARING = (
    "frame|weld|forks?|handlebars?|stem|steerer|rim|crank|axle|seat ?post|(seat|top|down|head) ?tube|chain ?stay"
)
_SAFETY = (
    _near(
        "brakes?|breaks|brake lever",
        rf"fail|gone|dead|useless|broke|snapped|leak|spongy|soft(?! brake pad)|weak|{_NOT_WORKING}",
    ),
    _near(_LOAD_BEARING, "crack|snapped|split|bent|broke|sheared|fractur|(came|fell) off"),
    _near("frame|weld|forks?|handlebars?|steerer", r"soft spot|dent(ed|s)?\b|hairline|buckled|crash"),
    _near("weld", r"(line|mark)s?\b"),
    r"\b(safe|dangerous|ok|okay|alright|fine) to (keep |still )?rid(e|ing)\b[^.!]*\?",
    _near("wheel|handlebars?", r"(came|fell|coming|falling) off|loose"),
    _near("battery", r"hot\b(?!.swap)|overheat|swol|swell|puff|bloat|bulg|smok|burn|hiss|melt|spark|leak|fire"),
    r"\bno brakes\b|\bbrake.{0,20}\bno (resistance|bite|power)",
    r"\blever (goes|pulls|sinks)\b.{0,25}\b(bar|grip|handlebar)|\bbike (can|won)'?t stop\b",
)
_BILLING = (
    _near(
        "charged|billed|debited|paid|charges?|payments?|transactions?|fees?",
        r"twice|(two|multiple|several) times|more than once|double|duplicate|too much|wrong|unknown|unexpected"
        r"|unauthori|fraud|strange|weird|random|not mine|(not|\w+n'?t) (recogni|make|authori|familiar)",
    ),
    _near("charged|charges?|fees?|never agreed", "statement"),
    _near("charged|billed", r"never (order|bought|receiv|agree|got|had)|quoted|instead of|more than|by mistake"),
    r"\b(two|three|2|3) (identical )?(charges|payments|transactions) (on|from|for the same)\b",
    r"\bover-?charged|\bchargeback|\bdispute\b",
    r"\bcharged (an )?extra|\b(this|these|why.{1,20}) extra .{0,12}(charge|fee)",
)
_COMPLAINT = (
    r"\bcomplain|\bunacceptable|\bfurious|\brip-? ?off|\brude\b|\bdisappointed|\b(un|not )happy with",
    r"\b(terrible|awful|worst|poor|bad) (service|job|work|experience)|\byou (broke|damaged|scratched)",
)
# The first row that matches wins.
RULES: tuple[tuple[Category, str], ...] = (
    ("safety", "|".join(_SAFETY)),
    ("billing", "|".join(_BILLING)),
    ("complaint", "|".join(_COMPLAINT)),
    ("refund", r"\brefund|\bmoney back|\breimburs"),
    ("order", r"\border\b|\bdeliver|\bshipp|\bparcel|\btracking|\b[a-z]-\d{3,}\b|#\d{3,}"),
    ("repair", r"\b(book|repair|fix|tune|overhaul|gears?|brakes?|flat|puncture|wheel|chain|suspension)"),
)


_FAULT = (
    r"(hot|overheat|swol|swell|puff|bloat|bulg|smok|burn|leak"
    r"|crack|snapp|split|bent|broke|spongy|soft|weak|fail|loose|dent|complain)\w*"
)
# "Not hot", "isn't swollen or leaking", "no cracks": a denial, and the faults that directly follow it.
_DENIED = re.compile(
    r"\b(not|(is|are|was|does|has)n'?t|no|neither|never|nothing( is)?|without)"
    r"( (longer|get\w*|got|been|look|feel|seem|too|very|even|really|any|visibl[ey]|at all))*"
    rf" {_FAULT}((,|,? n?or) {_FAULT})*"
)


# "I don't think the frame is cracked", but not "I don't think it's safe because the frame is cracked".
_DOUBTED = re.compile(rf"\b(don't|dont|do not) (think|believe) (the|my) (\w+ )?\w+ (is|are) {_FAULT}")
# "The brakes are fine, my light is dead": a part is cleared only if the next clause names a harmless one.
# Any other may be a piece of it, as in "the brakes work but the cable snapped".
_CLEARED = re.compile(
    r"\b\w+ ((is|are|works?|looks?|feels?|seems?) (fine|ok|okay|good|great)|works?(?= but))"
    r"(?=(,| but| and| though| just| only)+ (my |the )?(\w+ )?"
    r"(lights?|chain|saddle|gears?|derailleur|t[iy]res?|bell|rack|mudguards?|fenders?|kickstand)\b)"
)


def by_rules(text: str) -> Triage:
    words = _DENIED.sub(" ", text.lower().replace("’", "'"))
    faults = _CLEARED.sub(" ", _DOUBTED.sub(" ", words))
    summary = clip(one_line(text), 150) or "Sent a file"
    for category, pattern in RULES:
        if re.search(pattern, faults if category == "safety" else words):
            return Triage.of(category, summary)
    return Triage.of("other", summary)
