"""The ways in which a reply says that something has happened, and the words that take such a claim back."""

import re
from enum import Enum

from bot.agent.factcheck.text import any_of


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


_BE = r"(?:is|are|was|were|been)(?: (?:now|all|already|just|officially|successfully|fully|still|currently|being))*"
_YOURS = r"(?:you|it|that|this|them|your(?: [\w-]+){1,3}|the(?: [\w-]+){1,3})"

# Each entry is a key word, with the whole phrases that make it a claim. Phrases are tried only when
# their key word is in the clause, which keeps the check quick. An empty phrase means the word alone.
Phrases = dict[str, str]

BOOKING: dict[Claim, Phrases] = {
    Claim.BOOKED: {
        "booked confirmed approved scheduled rebooked secured finalized finalised okayed greenlit accepted": "",
        "reservada reservado confirmada confirmado agendada agendado programada aprobada aprobado reserve": "",
        "gebucht bestatigt reserviert eingetragen genehmigt confirmee reservee approuvee": "",
        "confirme": "(?:est|ete|ai) (?:bien )?confirme",
        "locked slotted pencilled penciled squeezed": rf"\w+ (?:{_YOURS} )?in",
        "set": rf"all set|{_BE} set(?! (?:up|by|to|at \$))|set (?:{_YOURS} )?up for|set up (?:your|the|an?) (?:appointment|booking)",
        "good sorted": r"you are (?:all )?(?:good(?: to go| for)|sorted)|all sorted",
        "down": r"(?:have|got|put|are) (?:you |it |your \w+ )?down (?:for|on|at)",
        "in": r"(?:have|got|put) you in\b|you are in(?= for| at| on|[!.,]|$)",
        "calendar books schedule diary": rf"(?:{_BE}|(?:put|added|got|have) {_YOURS}) (?:on|in|to) (?:the|our) (?:calendar|books|schedule|diary)",
        "yours": r"is (?:now |all )?yours",
        "signed": "signed off",
        "light ahead thumbs ok": r"(?:gave|given|got|have) (?:\w+ )?the (?:green light|go-ahead|thumbs[ -]up|ok)",
        "through": "(?:went|gone|came|come) through",
        "booking appointment": "(?:made|created|completed|placed) (?:the|your|a|an|that) (?:booking|appointment)"
        f"|(?:booking|appointment) (?:{_BE} )?(?:made|created|complete|successful|in place|a go)",
        "added": r"added .{1,40} to (?:your|the|that) (?:\w+ )?(?:booking|appointment|visit)",
    },
    Claim.REQUESTED: {
        "reserved": "",
        "held holding": rf"(?:{_BE}|have|am) (?:held|holding)",
        "appointment booking": r"your (?:[\w-]+ ){0,2}(?:appointment|booking) (?:for [\w -]{1,30} )?is (?:on|at|for|this|tomorrow|today|\w+day)"
        r"|you have an? (?:[\w-]+ ){0,2}(?:appointment|booking)",
    },
    Claim.WAITING: {
        "pending awaiting": rf"{_BE} (?:pending|awaiting (?:\w+ )?(?:approval|review))",
        "sent submitted": r"(?:sent|submitted) .{0,50}for (?:\w+ )?(?:approval|sign-off)",
    },
    Claim.MOVED: {
        "moved rescheduled shifted bumped movida movido reprogramada reprogramado verschoben verlegt umgebucht": "",
        "deplace deplacee reporte": "",
        "pushed": rf"pushed (?:{_YOURS} )?(?:back|to|out|forward)",
        "brought": rf"brought (?:{_YOURS} )?forward",
        "new": r"new (?:\w+ )?(?:time|slot|date|appointment) is",
    },
    Claim.CANCELLED: {
        "cancelled canceled withdrawn withdrew voided scrapped cancelada cancelado anulada anulado": "",
        "storniert abgesagt annule annulee": "",
        "called": rf"called (?:{_YOURS} )?off",
        "off": rf"(?:taken|took|is|are) (?:{_YOURS} )?off (?:the|our) (?:calendar|books|schedule|diary)|(?:booking|appointment) is off",
        "removed deleted dropped released freed cleared": r"(?:removed|deleted|dropped|released|freed up|cleared) (?:your|the|that) (?:[\w:-]+ ){0,3}(?:booking|appointment|slot|reservation)"
        rf"|(?:booking|appointment|slot|reservation) (?:\w+ ){{0,4}}{_BE} (?:removed|deleted|dropped|released|cleared)|removed .{{0,40}}from (?:the|our) (?:calendar|schedule)",
        "cancellation": r"cancellation (?:\w+ ){0,5}(?:complete|done|processed|confirmed|through)|(?:processed|confirmed|completed) (?:the|your) cancellation",
        "longer": "no longer (?:booked|scheduled|on the (?:calendar|books|schedule))",
    },
    Claim.REJECTED: {"rejected declined denied rechazada rechazado abgelehnt refusee": ""},
    Claim.EXPIRED: {"expired lapsed": ""},
    Claim.CHECKED_IN: {"checked": r"checked[ -]in(?! with)|checked your \w+ in"},
    Claim.STARTED: {
        "progress underway": "in progress|underway",
        "working worked": r"working on (?:your (?!request|refund|booking)|the bike)|(?<!i am )working on it|being worked on",
        "stand bench": "(?:on|in) the (?:\\w+ )?(?:stand|bench)",
        "started begun": r"(?:started|begun) (?:work|on|the|your)|(?:work|job|repair) has (?:\w+ )?(?:started|begun)",
    },
    Claim.NEEDS_PARTS: {"parts part": r"(?:waiting (?:on|for)|awaiting) (?:\w+ ){0,2}parts?"},
    Claim.READY: {
        "ready": rf"{_BE} (?:\w+ and )?ready(?! to (?:book|help|be booked|schedule|start|take|confirm)| when)|ready (?:for|to) (?:pick|collect)\w*",
        "done finished complete completed fixed repaired": rf"{_BE} (?:done|finished|completed?|fixed|repaired)(?! (?:in|within|by|on site|same))"
        r"|(?:finished|completed|fixed|repaired) (?:working|work|with|your|the)",
        "wrapped": "wrapped up",
        "pick collect grab": r"(?:come|you can) (?:and |by and |by to )?(?:pick (?:it|your \w+) up|pick up your \w+|(?:collect|grab) (?:it|your \w+)) (?:now|whenever|any ?time)",
        "lista listo": "esta list[oa]",
        "abholbereit": "",
        "fertig": r"ist (?:\w+ )?fertig",
        "pret prete": "est prete?",
    },
    Claim.COLLECTED: {"collected picked": rf"{_BE} (?:collected|picked up)"},
}

# These are claims only beside a day or a time.
WITH_A_TIME: dict[Claim, Phrases] = {
    Claim.BOOKED: {
        "see seeing expect expecting": r"(?:(?:we|i) will (?:be )?)?(?:see|seeing|expect|expecting) (?:you|your bike)",
        "vemos esperamos": "(?:nos vemos|te esperamos|le esperamos)",
    },
    Claim.MOVED: {
        "changed switched updated swapped cambiada cambiado geandert": "",
        "now": r"(?:appointment|booking|slot|it) is now(?= (?:on|at|for|\w+day|tomorrow|\d))",
    },
}

# Tried first, when the talk is of a refund.
REFUND: dict[Claim, Phrases] = {
    Claim.REFUND_PAID: {
        "refunded issued processed credited reimbursed repaid reversed transferred deposited": "",
        "reembolsado reembolsada devuelto procesado erstattet zuruckerstattet uberwiesen ausgezahlt": "",
        "rembourse remboursee effectue": "",
        "paid": r"paid (?:out|back)|paid (?:you|it|the \S+) (?:out|back)|refund (?:\S+ ){0,8}paid|it (?:\w+ ){1,2}paid",
        "sent returned": r"(?:sent|returned)(?!.{0,60}\b(?:staff|team|approv\w+|review|manager|request|dm|message|details|colleague))",
        "way": "on (?:its|the|their) way(?! to (?:the |our )?(?:staff|team))",
        "heading headed": r"head\w+ back",
        "back": rf"(?:{_BE}|went|gone|put \S+) back (?:in|on|to|onto)",
        "through out": "(?:went|gone) (?:through|out)",
        "complete completed done": rf"{_BE} (?:completed?|done)|refund complete|completed (?:the|your)",
    },
    Claim.REFUND_APPROVED: {
        "approved confirmed authorized authorised granted accepted okayed aprobado genehmigt approuve": "",
        "signed": "signed off",
        "see get receive have expect": r"(?:you (?:will|should) (?:see|get|receive|have)|expect) (?:the|your|it|that|a refund|\S?\d\S*)(?! (?:message|update|answer|decision))",
        "appear show land hit reach": r"(?:will|should) (?:appear|show up|land|hit|reach)",
        "put": rf"put (?:{_YOURS} )?through",
        "sorted care": "sorted|taken care of",
    },
    Claim.REFUND_REQUESTED: {"submitted initiated filed logged started raised": ""},
    Claim.REFUND_CANCELLED: {"cancelled canceled withdrawn withdrew": ""},
}

ABOUT_REFUNDS = any_of(
    r"refund\w*|money|funds|credit\w*|reimburs\w+|payout|your (?:\w+ )?(?:card|account|bank)|payment method|[a-z]-\d{4,}|r-\w{5}",
    r"r?eembols\w+|devuelto|\w*erstatt\w+|rembours\w+|(?:paid|sent) (?:\S+ ){0,2}back",
)
ABOUT_BOOKINGS = any_of(r"book\w+|appointment|slot|bike|b-\w{5}|cita|termin|rendez-vous")
ABOUT_THE_JOB = any_of(
    r"bike|bicycle|ride|job|work|repairs?|service|mechanics?|pick\w*|collect\w*|bici\w*|\w*rad|velo|b-\w{5}"
)
ABOUT_A_CHANGE = any_of("move|change|reschedule|new time")

# Before the claim: it is an offer, a wish, a condition or the future.
NOT_YET = any_of(
    r"will|would|shall|should|could|can(?! (?:confirm|see|tell))|may|might|must|needs?|want|like|going to|about to|to (?:be|get|have)",
    "if|once|when|whenever|until|unless|before|after|as soon as|the moment|whether|let (?:me|us)|get|gets|getting|being(?! worked)",
    r"hope\w*|you (?:said|mentioned|say|think)|usually|typically|normally|almost|nearly|waiting (?:for|on)",
    "si|cuando|una vez|sera|quedara|para|wenn|sobald|wird|kann|muss|des que|une fois|quand|doit",
)
LEADING_CONDITION = re.compile(
    r"\W*(?:and |but |so |then )?(?:once|when|as soon as|after|until|if(?! you (?:need|have any|are wondering))"
    r"|just (?:say|give|tell|pick|reply|confirm)|say|pick|tell me|reply|give me|cuando|una vez|sobald|wenn|des que|une fois)\b"
)
TRAILING_CONDITION = any_of(
    r"(?:once|as soon as|when|after|if|until|provided|assuming) (?:\S+ ){0,6}(?:approv\w+|signs?|confirms?|okays?|agrees?|reviews?|gives?)",
    "only (?:once|after|when|if)|sobald|cuando|des que",
)
# "Booked, pending approval" claims only a request.
PROVISIONAL = any_of(
    r"pending|awaiting|provisional\w*|tentative\w*|subject to|(?:needs?|requires?|waiting (?:for|on)) (?:\S+ ){0,4}(?:approv\w+|sign\S*|ok)",
)
# Said of the calendar, or of bookings in general, and not of this customer's.
SOMEONE_ELSES = re.compile(
    r"\b(?:fully|completely|heavily|we are (?:\w+ )?|mechanics are (?:\w+ )?"
    r"|(?<!your )(?:slot|time|spot|[ap]m|\d|day|tomorrow|morning|afternoon|week|those) (?:is|are) (?:already|all)"
    r"|^(?:sorry, |unfortunately,? )?(?:\w+day|tomorrow)(?: \w+)? is) ?$"
)
BOOKED_UP = re.compile(r" (?:up|out|solid|by (?:someone|another))\b")
IN_GENERAL = re.compile(
    r"(?<!your )(?<!both )(?<!two )\b(?:bookings|refunds|jobs|requests|appointments|orders|repairs|bikes|anything|slots)\b"
)
ASKING = re.compile(
    r"\W*(?:would|do|does|did|shall|should|can|could|is|are|was|were|have|has|which|what|when|how|want)\b"
)
