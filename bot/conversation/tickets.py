"""A conversation's ticket, and the rule table that writes one when no model does."""

import re
from typing import Literal, get_args

from pydantic import BaseModel, Field

from bot.conversation.memory import LIFETIME
from bot.slack.text import clip, one_line
from shop.storage.record import Record

Category = Literal["repair", "order", "refund", "billing", "safety", "complaint", "other"]
Priority = Literal["low", "normal", "high", "urgent"]

FOR_STAFF: tuple[Category, ...] = ("safety", "billing", "complaint")


class Triage(BaseModel):
    category: Category
    priority: Priority
    summary: str = Field(description="One line, in English")


class Ticket(Record, Triage):
    kind = "ticket"
    lifetime = LIFETIME

    # What the rule table made of the message. When it reads a later one differently, the subject has changed.
    topic: Category


def most_pressing(*priorities: str) -> str:
    return max(priorities, key=get_args(Priority).index)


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
    _near("brakes?|breaks|brake lever", rf"fail|gone|dead|useless|broke|snapped|leak|spongy|soft|weak|{_NOT_WORKING}"),
    _near(_LOAD_BEARING, "crack|snapped|split|bent|broke|sheared|fractur|(came|fell) off"),
    _near("wheel|handlebars?", r"(came|fell|coming|falling) (off|loose)"),
    _near("battery", r"hot\b|overheat|swol|swell|puff|bloat|bulg|smok|burn|hiss|melt|spark|leak|fire"),
    r"\bno brakes\b|\blever (goes|pulls|sinks)\b.{0,25}\b(bar|grip|handlebar)|\bbike (can|won)'?t stop\b",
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
RULES: tuple[tuple[Category, Priority, str], ...] = (
    ("safety", "urgent", "|".join(_SAFETY)),
    ("billing", "high", "|".join(_BILLING)),
    ("complaint", "high", "|".join(_COMPLAINT)),
    ("refund", "normal", r"\brefund|\bmoney back|\breimburs"),
    ("order", "normal", r"\border\b|\bdeliver|\bshipp|\bparcel|\btracking|\b[a-z]-\d{3,}\b|#\d{3,}"),
    ("repair", "normal", r"\b(book|repair|fix|tune|overhaul|gears?|brakes?|flat|puncture|wheel|chain|suspension)"),
)


def by_rules(text: str) -> Triage:
    words = text.lower().replace("’", "'")
    summary = clip(one_line(text), 150) or "Sent a file"
    for category, priority, pattern in RULES:
        if re.search(pattern, words):
            return Triage(category=category, priority=priority, summary=summary)
    return Triage(category="other", priority="normal", summary=summary)
