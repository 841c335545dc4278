"""The ways in which a reply says that something has happened.

A phrase is tried only when one of its words in CAPITALS is in the clause, which keeps the check quick.
"""

from enum import Enum


class Claim(Enum):
    """Each value completes "The records do not show …"."""

    BOOKED = "a confirmed booking"
    REQUESTED = "a booking or a request for one"
    WAITING = "a request that awaits staff"
    MOVED = "a booking that was moved"
    CANCELLED = "a cancelled booking"
    REJECTED = "a rejected request"
    EXPIRED = "an expired request"
    CHECKED_IN = "a bike that was checked in"
    STARTED = "a job in progress"
    NEEDS_PARTS = "a job that waits for parts"
    READY = "a finished job"
    COLLECTED = "a bike that was collected"
    REFUND_REQUESTED = "a refund or a request for one"
    REFUND_APPROVED = "an approved refund"
    REFUND_PAID = "a refund that was paid out"
    REFUND_CANCELLED = "a withdrawn refund"


Phrases = dict[Claim, tuple[str, ...]]

_IS = r"(?:is|are|was|were|been)(?: (?:now|all|already|just|still|being|\w+ly)){0,3}"
_IT = r"(?:you|it|that|this|them|things|everything|(?:your|the|that)(?: [\w:-]+){1,4})"
_VISIT = "(?:booking|appointment|slot|spot|reservation|visit)"
_DIARY = "(?:the|our) (?:CALENDAR|BOOKS|SCHEDULE|DIARY|SYSTEM)"
_BLESSING = r"(?:gave|given|got|have) (?:[\w-]+ ){0,3}(?:green LIGHT|go.AHEAD|THUMBS.up|the OK|the OKAY|the NOD)"

BOOKING: Phrases = {
    Claim.BOOKED: (
        "BOOKED|CONFIRMED|APPROVED|SCHEDULED|REBOOKED|SECURED|FINALIZED|FINALISED|OKAYED|GREENLIT",
        "RESERVADA|RESERVADO|CONFIRMADA|CONFIRMADO|AGENDADA|AGENDADO|PROGRAMADA|APROBADA|APROBADO",
        "GEBUCHT|BESTATIGT|RESERVIERT|EINGETRAGEN|GENEHMIGT",
        "CONFIRMEE|RESERVEE|APPROUVEE|(?:est|ete|ai) (?:bien )?(?:CONFIRME|RESERVE)",
        rf"(?:LOCKED|SLOTTED|PENCILLED|PENCILED|SQUEEZED|FITTED) (?:{_IT} )?in(?:to)?",
        rf"(?<!bike is )all SET|{_IS} SET(?! (?:to|by|aside))",
        rf"SET (?:{_IT} )?up (?:for|with)|SET up (?:\w+ ){{1,3}}{_VISIT}",
        r"(?:you|we) are (?:all )?GOOD(?: to go| for)|(?<!bike )is GOOD to go",
        r"(?:all|are|is) (?:SORTED|SQUARED away|ARRANGED)",
        r"(?:have|got|put|are) (?:you |it |your [\w -]{1,25} )?DOWN (?:for|on|at)",
        r"(?:have|GOT|PUT|fit) YOU in|YOU are (?:in|on)(?= for| at| on|[!.,]|$)",
        rf"(?:{_IS}|(?:put|added|got|have|entered) {_IT}) (?:on|in|to|into) {_DIARY}",
        rf"SIGNED you up|SAVED (?:you )?(?:your|the|that|a) (?:[\w:-]+ ){{0,3}}{_VISIT}|{_VISIT} {_IS} SAVED",
        r"is a GO|APPROVAL (?:is in|received|granted)|(?:got|have|received) (?:the |staff )?APPROVAL",
        r"is (?:now |all |officially )?YOURS|has your NAME on it|CONSIDER it (?:done|booked)",
        rf"SIGNED off|{_BLESSING}|said YES|(?:{_IS}|has|have|staff|team) ACCEPTED",
        r"(?:went|gone|came|come) THROUGH",
        r"(?:made|created|completed|placed|arranged) (?:the|your|an?|that) (?:BOOKING|APPOINTMENT)",
        rf"(?:BOOKING|APPOINTMENT) (?:{_IS} |has been )?(?:made|created|complete|successful|in place|a go)",
        rf"ADDED .{{1,40}} to (?:your|the|that) (?:\w+ )?{_VISIT}",
    ),
    Claim.REQUESTED: (
        rf"RESERVED|(?:{_IS}|have|am) (?:HELD|HOLDING)|BLOCKED (?:off|out)|set ASIDE",
        r"your (?:[\w-]+ ){0,3}(?:APPOINTMENT|BOOKING) (?:for [\w -]{1,30} )?is (?:on|at|for|tomorrow|\w+day)",
        r"you have an? (?:[\w-]+ ){0,3}(?:APPOINTMENT|BOOKING)",
    ),
    Claim.WAITING: (
        rf"{_IS} (?:PENDING|(?:AWAITING|WAITING for|WAITING on) (?:\w+ )?(?:approval|review|sign-off))",
        r"(?:SENT|SUBMITTED) .{0,50}for (?:\w+ )?(?:approval|sign-off)",
    ),
    Claim.MOVED: (
        r"(?:MOVED|RESCHEDULED|SHIFTED|BUMPED|POSTPONED)(?! (?:\w+ ){1,3}(?:a dm|dms?|conversation|chat))",
        "MOVIDA|MOVIDO|REPROGRAMADA|REPROGRAMADO|VERSCHOBEN|VERLEGT|UMGEBUCHT|DEPLACE|DEPLACEE|REPORTE",
        rf"PUSHED (?:{_IT} )?(?:back|to|out|forward)|BROUGHT (?:{_IT} )?forward",
        r"(?:CHANGED|UPDATED|SWITCHED) (?:the|your) (?:\w+ )?(?:time|date|day|slot)",
        r"NEW (?:[\w-]+ )?(?:time|slot|date|appointment)(?: is|:)",
        r"(?:MOVE|RESCHEDULE|time CHANGE) (?:\w+ ){0,6}(?:done|complete|through|confirmed|approved)",
    ),
    Claim.CANCELLED: (
        "CANCELLED|CANCELED|WITHDRAWN|WITHDREW|VOIDED|SCRAPPED|NIXED|AXED|SCRATCHED(?= that| your)",
        "CANCELADA|CANCELADO|ANULADA|ANULADO|STORNIERT|ABGESAGT|ANNULE|ANNULEE",
        rf"CALLED (?:{_IT} )?off|{_VISIT} is (?:now )?(?:OFF|GONE)(?<!slot is gone)(?<!spot is gone)",
        rf"(?:taken|took|is|are|removed) (?:{_IT} )?(?:now )?(?:off|out of|from) {_DIARY}",
        rf"(?:REMOVED|DELETED|DROPPED|RELEASED|FREED up|CLEARED) (?:your|the|that) (?:[\w:-]+ ){{0,4}}{_VISIT}",
        rf"{_VISIT} (?:[\w:-]+ ){{0,5}}{_IS} (?:REMOVED|DELETED|DROPPED|RELEASED|CLEARED|FREED)",
        r"your (?!old|original|previous)(?:[\w-]+ ){1,3}has been (?:REMOVED|DELETED|DROPPED)(?! from your)",
        r"CANCELLATION (?:[\w-]+ ){0,5}(?:complete|done|processed|confirmed|through|successful)",
        r"(?:processed|confirmed|completed|through) (?:the|your) CANCELLATION",
        r"no LONGER (?:booked|scheduled|on the (?:calendar|books|schedule)|have an? (?:booking|appointment))",
    ),
    Claim.REJECTED: ("REJECTED|DECLINED|DENIED|RECHAZADA|RECHAZADO|ABGELEHNT|REFUSEE",),
    Claim.EXPIRED: ("EXPIRED|LAPSED",),
    Claim.CHECKED_IN: (r"CHECKED[ -]in(?! with)|CHECKED your \w+ in",),
    Claim.STARTED: (
        r"in PROGRESS|UNDERWAY|(?:on|in) the (?:\w+ )?(?:STAND|BENCH)|being (?:WORKED on|SERVICED)",
        r"(?<!i am )WORKING on (?:it|your(?! request| refund| booking)|the)",
        r"(?:STARTED|BEGUN) (?:work|working|on|the|your)|has (?:\w+ )?(?:STARTED|BEGUN)",
    ),
    Claim.NEEDS_PARTS: (r"(?:waiting (?:on|for)|awaiting) (?:\w+ ){0,2}(?:PART|PARTS)",),
    Claim.READY: (
        rf"{_IS} (?:\w+ and )?READY(?! to (?:book|help|be booked|schedule|start|take|confirm))",
        r"READY (?:for|to|to be) (?:pick|collect|ride|roll)\w*",
        rf"{_IS} (?:DONE|FINISHED|COMPLETE|COMPLETED|FIXED|REPAIRED)(?! (?:in|within|by|on site|same))",
        r"(?:FINISHED|COMPLETED|FIXED|REPAIRED) (?:working|work|with|your|the|up)|WRAPPED up",
        r"(?:come|you can|free to)(?: \w+){0,3} (?:PICK|COLLECT|GRAB|GET)(?: \w+){1,4} (?:now|whenever|any ?time)",
        r"(?:bike|it) is WAITING for you|bike is (?:all SET|GOOD to go)",
        r"esta (?:LISTA|LISTO)|ABHOLBEREIT|ist (?:\w+ )?FERTIG|est (?:PRET|PRETE)",
    ),
    Claim.COLLECTED: (rf"{_IS} (?:COLLECTED|PICKED up)",),
}

# These are claims only beside a day or a time.
WITH_A_TIME: Phrases = {
    Claim.BOOKED: (
        r"(?:\w+ will (?:be )?)?(?:SEE|SEEING|EXPECT|EXPECTING) (?:you|your bike|ya)",
        r"it IS(?=[.!]|$)|(?:got|have) you COVERED|TAKEN care of|you are ON",
        r"nos VEMOS|[tl]e ESPERAMOS|wir (?:SEHEN uns|ERWARTEN)",
    ),
    Claim.MOVED: (
        "CHANGED|SWITCHED|UPDATED|SWAPPED|CAMBIADA|CAMBIADO|GEANDERT",
        r"(?:is|are) NOW(?= (?:on|at|for|\w+day|tomorrow|\d))",
    ),
}

# Tried first, when the talk is of a refund.
REFUND: Phrases = {
    Claim.REFUND_PAID: (
        "REFUNDED|ISSUED|PROCESSED|CREDITED|REIMBURSED|REPAID|REVERSED|TRANSFERRED|DEPOSITED|WIRED",
        "REEMBOLSADO|REEMBOLSADA|DEVUELTO|PROCESADO|EMITIDO|ERSTATTET|ZURUCKERSTATTET|UBERWIESEN|AUSGEZAHLT",
        "REMBOURSE|REMBOURSEE|EFFECTUE|en CAMINO|UNTERWEGS|en ROUTE",
        r"PAID (?:[^ ]+ ){0,2}(?:out|back)|(?:refund|r-\w+|it) (?:[^ ]+ ){0,8}PAID(?<!you paid)(?<!as paid)",
        r"have PAID",
        r"(?:SENT|RETURNED)(?!.{0,60}\b(?:staff|team|approv\w+|review|manager|dm|message|details|colleague))",
        r"on (?:its|the|their) WAY(?! to (?:the |our )?(?:staff|team))",
        "(?:HEADING|HEADED|COMING|WINGING) (?:back|your way|to you|to your)",
        rf"(?:{_IS}|went|gone|put [^ ]+|put the [^ ]+|should (?:already |now )be) BACK (?:in|on|to|onto|with)",
        r"(?:went|gone) (?:THROUGH|OUT)|has (?:LANDED|ARRIVED|CLEARED)|is (?:now |already )?in your ACCOUNT",
        rf"(?:{_IS}|refund) (?:COMPLETE|COMPLETED|DONE|SETTLED)|COMPLETED (?:the|your)",
    ),
    Claim.REFUND_APPROVED: (
        "APPROVED|CONFIRMED|AUTHORIZED|AUTHORISED|GRANTED|ACCEPTED|OKAYED|APROBADO|GENEHMIGT|APPROUVE",
        rf"SIGNED off|{_BLESSING}|(?:PUT|PUSHED) (?:{_IT} )?through|SORTED|taken CARE of|all SET",
        r"(?:you (?:will|should) (?:be )?(?:SEE|SEEING|GET|GETTING|RECEIVE|RECEIVING|HAVE)|(?:you can )?EXPECT)"
        r"(?= (?:to see|the|your|it|that|a (?:full )?refund|.?\d)(?!.{0,20}(?:message|update|answer|decision)))",
        r"(?:will|should) (?:APPEAR|SHOW|LAND|HIT|REACH|ARRIVE|be BACK|be in your ACCOUNT)",
    ),
    Claim.REFUND_REQUESTED: ("SUBMITTED|INITIATED|FILED|LOGGED|STARTED|RAISED",),
    Claim.REFUND_CANCELLED: ("CANCELLED|CANCELED|WITHDRAWN|WITHDREW",),
}
