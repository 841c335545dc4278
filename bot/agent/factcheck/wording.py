"""The ways in which a reply says that something has happened.

A phrase is tried only when one of its words in CAPITALS is in the clause, which keeps the check quick.
"""

from enum import Enum

_IN_THE_SHOP = "checked_in in_progress waiting_for_parts ready"
_CONFIRMED = f"booked {_IN_THE_SHOP}"


class Claim(Enum):
    """Words that complete "The records do not show …", and the statuses that bear the claim out."""

    BOOKED = "a confirmed booking", _CONFIRMED
    REQUESTED = "a booking or a request for one", f"pending {_CONFIRMED}"
    SETTLED = "a settled booking", f"collected {_CONFIRMED}"
    MOVED = "a booking that was moved", f"pending {_CONFIRMED}"
    CANCELLED = "a cancelled booking", "cancelled"
    WAITING = "a request that awaits staff", "pending"
    REJECTED = "a rejected request", "rejected"
    EXPIRED = "an expired request", "expired"
    CHECKED_IN = "a bike that was checked in", _IN_THE_SHOP
    STARTED = "a job in progress", "in_progress waiting_for_parts"
    NEEDS_PARTS = "a job that waits for parts", "waiting_for_parts"
    READY = "a finished job", "ready collected"
    COLLECTED = "a bike that was collected", "collected"
    PAYMENT = "a payment from this customer", "collected"  # repairs are paid for at the counter
    REFUND_REQUESTED = "a refund or a request for one", "pending approved paid"
    REFUND_APPROVED = "an approved refund", "approved paid"
    REFUND_PAID = "a refund that was paid out", "paid"
    REFUND_CANCELLED = "a withdrawn refund", "cancelled"

    def __init__(self, words: str, statuses: str) -> None:
        self.words, self.statuses = words, frozenset(statuses.split())


Phrases = dict[Claim, tuple[str, ...]]

_IS = r"(?:is|are|was|were|been)(?: (?:now|all|already|just|still|being|both|(?:marked|showing|listed) as|\w+ly)){0,3}"
_IT = r"(?:you|it|that|this|them|things|everything|(?:your|the|that|\w+day|tomorrow)(?: [\w:-]+){0,4})"
_VISIT = r"(?:booking|appointment|slot|spot|reservation|visit|b-\w{5})"
_DIARY = r"(?:the|our|\w+day|tomorrow)(?: \w+day)? (?:CALENDAR|BOOK|BOOKS|SCHEDULE|DIARY|SYSTEM|LIST|BOARD|AGENDA)"
_UNDONE = "(?:REMOVED|DELETED|DROPPED|RELEASED|CLEARED|FREED|ERASED|WIPED|SCRATCHED|STRUCK|BINNED|DITCHED|GIVEN up)"
_BLESSING = r"(?:gave|given|got|have|has) (?:[\w-]+ ){0,3}(?:green LIGHT|go.AHEAD|THUMBS.up|the OK|the OKAY|the NOD)"

BOOKING: Phrases = {
    Claim.BOOKED: (
        "BOOKED|CONFIRMED|APPROVED|SCHEDULED|REBOOKED|REINSTATED|RESTORED|SECURED|OKAYED|GREENLIT|GRANTED",
        "RESERVADA|RESERVADO|CONFIRMADA|CONFIRMADO|AGENDADA|AGENDADO|PROGRAMADA|APUNTADO|APROBADA|APROBADO",
        "GEBUCHT|BESTATIGT|RESERVIERT|EINGETRAGEN|EINGEPLANT|GENEHMIGT",
        "CONFIRMEE|RESERVEE|APPROUVEE|(?:est|ete|ai) (?:bien )?(?:CONFIRME|RESERVE|FIXE)",
        rf"(?:LOCKED|SLOTTED|PENCILLED|PENCILED|SQUEEZED|FITTED) (?:{_IT} )?in(?:to)?",
        rf"(?<!bike is )all SET|{_IS} SET(?! (?:to|by|aside))",
        r"(?:you|we) are (?:all )?(?:GOOD|CLEARED)(?: to go| for)|(?<!bike )is GOOD to go",
        r"(?:all|are|is|you|\d+|\w+day) (?:SORTED|SQUARED away|ARRANGED)",
        r"(?:have|got|put|are) (?:you |it |your [\w -]{1,25} )?DOWN (?:for|on|at)",
        r"(?:have|GOT|PUT|fit) YOU (?:in|on)|YOU are (?:in|on)(?= for| at| on|[!.,]|$)",
        rf"(?:{_IS}|(?:put|got|have|\w+ed) {_IT}) (?:on|in|to|into) {_DIARY}",
        r"APPROVAL (?:is )?(?:in|received|done|complete)(?! \w+ (?:day|hour))|(?:got|have|received) (?:\w+ )?APPROVAL",
        r"is (?:now |all |officially )?YOURS|has your NAME on it|(?:under|in) your NAME(?=[.!])|CONSIDER it done",
        rf"SIGNED (?:you )?(?:off|up)|{_BLESSING}|(?:said|is a) YES|(?<!both )(?<!are )ACCEPTED(?! here| at| payment)",
        r"(?:went|gone|came|come) THROUGH|^all DONE(?= ?[^\w ])|is a GO|that is IN(?=[.!])|is (?:now )?OFFICIAL",
        rf"ADDED (?:.{{1,40}} )?to (?:your|the|that) (?:\w+ )?(?:{_VISIT}|job)",
    ),
    Claim.REQUESTED: (
        rf"RESERVED|(?:{_IS}|have|am) (?:HELD|HOLDING)|BLOCKED (?:off|out)|(?:{_IS}|have) set (?:{_IT} )?ASIDE",
        r"your (?:[\w-]+ ){0,3}(?:APPOINTMENT|BOOKING) (?:for [\w -]{1,30} )?is (?:on|at|for|tomorrow|\w+day)",
        r"is STILL on(?! it| the| hold| its)|(?:booking|appointment|\d+) (?:still )?STANDS|you STILL have your",
        r"you have (?:got )?(?:an?|two) (?:[\w-]+ ){0,3}(?:APPOINTMENT|BOOKING|APPOINTMENTS|BOOKINGS)",
    ),
    Claim.WAITING: (
        rf"{_IS} (?:PENDING|(?:AWAITING|WAITING for|WAITING on) (?:\w+ )?(?:approval|review|sign-off|staff))",
        rf"(?:refund|request|booking) {_IS} (?:WITH (?:the |our )?(?:staff|team)|under REVIEW|in the QUEUE)",
        r"(?:SENT|SUBMITTED) .{0,50}for (?:\w+ )?(?:approval|sign-off)",
    ),
    Claim.MOVED: (
        r"(?:MOVED|RESCHEDULED|SHIFTED|BUMPED|POSTPONED|UPGRADED)(?! (?:\w+ ){1,3}(?:a dm|dms?|conversation|chat))",
        "MOVIDA|MOVIDO|REPROGRAMADA|REPROGRAMADO|VERSCHOBEN|VERLEGT|UMGEBUCHT|DEPLACE|DEPLACEE|REPORTE",
        rf"PUSHED (?:{_IT} )?(?:back|to|out|forward|\w+ (?:hour|day|week)s?)|BROUGHT (?:{_IT} )?forward",
        r"(?:CHANGED|UPDATED|SWITCHED) (?:the|your) (?:\w+ )?(?:time|date|day|slot|booking|appointment)",
        rf"{_VISIT} (?:has )?{_IS} (?:CHANGED|UPDATED|SWITCHED|AMENDED|MODIFIED|ADJUSTED)",
        r"NEW (?:[\w-]+ )?(?:time|slot|date|appointment)(?= is|:)|SWAPPED (?:the|your) .{1,30} for|DELAYED it",
    ),
    Claim.CANCELLED: (
        "CANCELLED|CANCELED|WITHDRAWN|WITHDREW|VOIDED|SCRAPPED|NIXED|AXED|UNBOOKED|RETRACTED|CLOSED out",
        "CANCELADA|CANCELADO|ANULADA|ANULADO|STORNIERT|ABGESAGT|ANNULE|ANNULEE",
        rf"(?:CALLED|CROSSED) (?:{_IT} )?off|\w+day (?:is )?OFF(?=[.!,])",
        r"request (?:\w+ ){0,2}(?:PULLED|TAKEN down|BACK)",
        rf"(?:{_VISIT}|that|it) (?:is|has) (?:now )?(?:OFF(?! by)|(?<!ot is )GONE(?=\W*$)|HISTORY|no MORE|VOID)",
        rf"(?:taken|took|is|are|\w+ed|struck) (?:{_IT} )?(?:now )?(?:off|out of|from) {_DIARY}",
        rf"{_UNDONE}(?: up)? (?:(?:your|the|that|both|\w+day|tomorrow) (?:[\w:-]+ ){{0,4}}{_VISIT}s?|b-\w{{5}})",
        rf"(?:{_VISIT}|(?<=your )\w+ings|\w+day(?= has)) (?:[\w:,-]+ ){{0,6}}{_UNDONE}",
        rf"(?:(?:i|we) (?:have )?{_UNDONE} (?:it|that)|your (?:[\w-]+ ){{1,3}}has been {_UNDONE})(?! from your| off)",
        r"not (?:on the \w+|booked|be expecting you)(?: \w+){0,3} (?:ANYMORE|any MORE)",
        rf"no LONGER (?:happening|going ahead|booked|scheduled|on the \w+|have (?:anything|an? {_VISIT}))",
    ),
    Claim.REJECTED: (rf"TURNED (?:{_IT} )?down|REJECTED|DECLINED|DENIED|REFUSED|RECHAZADA|RECHAZADO|ABGELEHNT",),
    Claim.EXPIRED: ("EXPIRED|LAPSED",),
    Claim.CHECKED_IN: (r"CHECKED[ -]in(?! with)|CHECKED your \w+ in",),
    Claim.STARTED: (
        r"in PROGRESS|UNDERWAY|under WAY|(?:on|in) the (?:\w+ )?(?:STAND|BENCH)|being (?:WORKED on|SERVICED)",
        r"(?<!i am )WORKING on (?:it|your(?! request| refund| booking)|the)|is (?:\w+ )?HALFWAY",
        r"(?:STARTED|BEGUN) (?:work|working|on|the|your)|has (?:\w+ )?(?:STARTED|BEGUN)|made a START",
    ),
    Claim.NEEDS_PARTS: (r"(?:waiting (?:on|for)|awaiting) (?:\w+ ){0,2}(?:PART|PARTS)",),
    Claim.READY: (
        rf"{_IS} (?:\w+ and )?READY(?! to (?:book|help|be booked|schedule|start|take|confirm))",
        r"READY (?:for|to|to be) (?:pick|collect|ride|roll)\w*",
        rf"{_IS} (?:DONE|FINISHED|COMPLETE|COMPLETED|FIXED|REPAIRED)(?! (?:in|within|by|on site|same))",
        r"(?:FINISHED|COMPLETED|FIXED|REPAIRED) (?:working|work|with|your|the|up)|WRAPPED(?! around| in)",
        r"(?:come|you can|free to)(?: \w+){0,3} (?:PICK|COLLECT|GRAB|GET)(?: \w+){1,4} (?:now|whenever)",
        r"^all FINISHED|(?:bike is|it is|and) WAITING for you|back TOGETHER|bike is (?:all SET|GOOD to go)",
        r"your (?:\w+ ){1,2}ha(?:s|ve) been (?:BLED|TRUED|TUNED|SERVICED|PATCHED)",
        r"esta (?:LISTA|LISTO)|ABHOLBEREIT|ist (?:\w+ )?FERTIG|est (?:PRET|PRETE)",
    ),
    Claim.COLLECTED: (rf"{_IS} (?:COLLECTED|PICKED up)",),
    Claim.PAYMENT: (
        rf"{_IS} (?:PAID|PREPAID|CHARGED to)(?! (?:at|on|in|when|by|out|back))|CHARGED your|PAID in full",
        r"(?:received|got) your (?:\S+ )?PAYMENT|PAYMENT (?:\S+ ){0,4}received",
    ),
}

# These are claims only beside a day or a time.
WITH_A_TIME: Phrases = {
    Claim.BOOKED: (
        r"(?:\w+ will (?:be )?)?(?:SEE|SEEING|EXPECT|EXPECTING) (?:you|your bike|ya)",
        r"it IS(?=[.!,]|$)|(?:got|have) you COVERED|TAKEN care of|you are ON",
        r"nos VEMOS|[tl]e ESPERAMOS|wir (?:SEHEN uns|ERWARTEN)",
    ),
    Claim.MOVED: (
        "CHANGED|SWITCHED|UPDATED|SWAPPED|REPLACES|CAMBIADA|CAMBIADO|GEANDERT",
        r"(?:is|are) NOW(?= (?:on|at|for|\w+day|tomorrow|\d))",
    ),
}

# Tried first, when the talk is of a refund.
REFUND: Phrases = {
    Claim.REFUND_PAID: (
        "REFUNDED|ISSUED|PROCESSED|CREDITED|REIMBURSED|REPAID|REVERSED|TRANSFERRED|DEPOSITED|WIRED",
        "REEMBOLSADO|REEMBOLSADA|DEVUELTO|PROCESADO|EMITIDO|ERSTATTET|ZURUCKERSTATTET|UBERWIESEN|AUSGEZAHLT",
        "REMBOURSE|REMBOURSEE|EFFECTUE|en CAMINO|UNTERWEGS|en ROUTE",
        r"PAID (?:[^ ]+ ){0,2}(?:out|back)|(?:refunds?|r-\w+|it):? (?:[^ ]+ ){0,8}PAID(?<!you paid)(?<!as paid)",
        r"(?:SENT|RETURNED)(?!.{0,60}\b(?:staff|team|approv\w+|review|manager|dm|message|details|colleague))",
        r"on (?:its|the|their) WAY(?! to (?:the |our )?(?:staff|team))|(?<!you )ha(?:s|ve) (?:\w+ )?PAID",
        "(?:HEADING|HEADED|COMING|WINGING) (?:back|your way|to you|to your)",
        rf"(?:{_IS}|went|gone|(?:put|\w+(?<!prov|uest)ed)(?: the)?(?: \S+)?|should \w+ be) BACK (?:in|on|to|onto|with)",
        r"(?:went|gone) (?:THROUGH|OUT)|LEFT our|CLEARED|has (?:LANDED|ARRIVED)|is (?:\w+ )?in your ACCOUNT",
        rf"(?:{_IS}|refund) (?:COMPLETE|COMPLETED|DONE|SETTLED)|COMPLETED (?:the|your)",
        r"SHOULD (?:be|see|have) (?:\S+ ){1,6}(?:now|already)",
    ),
    Claim.REFUND_APPROVED: (
        "APPROVED|CONFIRMED|AUTHORIZED|AUTHORISED|GRANTED|ACCEPTED|OKAYED|APROBADO|GENEHMIGT|APPROUVE",
        rf"SIGNED off|{_BLESSING}|(?:PUT|PUSHED) (?:{_IT} )?through|SORTED|taken CARE of|all SET",
        r"(?:you (?:will|should) (?:be )?(?:SEE|SEEING|GET|GETTING|RECEIVE|RECEIVING|HAVE)|(?:you can )?EXPECT)"
        r"(?= (?:to see|the|your|it|that|a (?:full )?refund|.?\d)(?!.{0,20}(?:message|update|answer|decision)))",
        r"(?:will|should) (?:APPEAR|SHOW|LAND|HIT|REACH|ARRIVE|be BACK|be in your ACCOUNT)",
    ),
    Claim.REFUND_REQUESTED: (r"SUBMITTED|INITIATED|FILED|LOGGED|STARTED|RAISED|sent \w+ refund REQUEST|is BEING \w+",),
    Claim.REFUND_CANCELLED: ("CANCELLED|CANCELED|WITHDRAWN|WITHDREW",),
}
