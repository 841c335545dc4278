"""A conversation's ticket, and the rule table that writes one when no model does."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from bot.agent.memory import LIFETIME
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
    at: datetime


def _near(things: str, faults: str) -> str:
    return rf"\b({things})\b[^.?!]{{0,40}}\b({faults})|\b({faults})\w*\b[^.?!]{{0,20}}\b({things})\b"


_NOT_WORKING = r"(do|does|wo|are|is|ca)(n'?t| not|nnot) (work|stop|bite|engage|hold)|(not|stopped|barely) work"
# The first row that matches wins.
RULES: list[tuple[Category, Priority, re.Pattern[str]]] = [
    (category, priority, re.compile("|".join(patterns)))
    for category, priority, patterns in list[tuple[Category, Priority, list[str]]](
        [
            (
                "safety",
                "urgent",
                [
                    _near(
                        "brakes?|brake lever",
                        rf"fail|gone|broke|snapped|leak|spongy|soft|weak|{_NOT_WORKING}",
                    ),
                    _near("frame|fork|handlebars?|stem|steerer|rim|crank", "crack|snapped|split|bent"),
                    _near("battery", r"hot\b|overheat|swol|swell|bulg|smok|burn|hiss|melt|spark|leak|fire"),
                    r"\bno brakes\b|\blever (goes|pulls|sinks)\b.{0,25}\b(bar|grip|handlebar)|\b(can'?t|won'?t) stop\b",
                ],
            ),
            (
                "billing",
                "high",
                [
                    r"\b(charg|bill|debit|paid)\w*\b.{0,40}\b(twice|two times|double|too much|wrong|again)\b",
                    r"\b(double|duplicate|extra|wrong|unknown|unexpected|unauthori[sz]ed)[ -](charg|bill|payment|fee)",
                    r"\bover-?charged|\bchargeback|\bdispute\b|\b(not|n't) recogni[sz]e\b.{0,30}\b(charge|payment)",
                ],
            ),
            (
                "complaint",
                "high",
                [
                    r"\bcomplain|\bunacceptable|\bfurious|\brip-? ?off|\brude\b|\bdisappointed|\b(un|not )happy with",
                    r"\b(terrible|awful|worst|poor|bad) (service|job|work|experience)|\byou (broke|damaged|scratched)",
                ],
            ),
            ("refund", "normal", [r"\brefund|\bmoney back|\breimburs"]),
            (
                "order",
                "normal",
                [r"\border\b|\bdeliver|\bshipp|\bparcel|\btracking|\b[a-z]-\d{3,}\b|#\d{3,}"],
            ),
            (
                "repair",
                "normal",
                [r"\b(book|repair|fix|tune|overhaul|service|gears?|brakes?|flat|wheel|chain)"],
            ),
        ]
    )
]


def by_rules(text: str) -> Triage:
    words = text.lower().replace("’", "'")
    summary = clip(one_line(text), 150) or "Sent a file"
    for category, priority, pattern in RULES:
        if pattern.search(words):
            return Triage(category=category, priority=priority, summary=summary)
    return Triage(category="other", priority="low", summary=summary)
