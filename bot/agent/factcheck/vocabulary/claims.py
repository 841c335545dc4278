"""The ways in which a reply says that something has happened."""

from enum import Enum

from bot.agent.factcheck.vocabulary.notation import Phrases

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


OF_A_BOOKING = {
    # "You're all set for Tuesday."
    Claim.BOOKED: Phrases(
        "booked, confirmed, approved, scheduled, rebooked, reinstated, restored, secured, okayed, greenlit, granted",
        "(locked|slotted|pencilled|penciled|squeezed|fitted) [<it>] (in|into)",
        "{not after bike is} all set, <is> set {not before to|by|aside}",
        "(you|we) are [all] (good|cleared) (to go|for), {not after bike} is good to go",
        "(all|are|is|you|<number>|<day>) (sorted|squared away|arranged)",
        "(have|got|put|are) [you|it|your *4] down (for|on|at)",
        "(have|got|put|fit) you (in|on), you are (in|on) {before for|at|on|<end>}",
        "(<is>|(put|got|have|<past>) <it>) (on|in|to|into) <diary>",
        "approval [is] (in|received|done|complete) {not before * (day|hour)}, (got|received) [*] approval",
        "is [now|all|officially] yours, (under|in) your name {before .|!}, consider it done",
        "signed [you] (off|up), <blessing>, (said|is a) yes",
        "{not after both|are} accepted {not before here|at|payment}",
        "(went|gone|came|come) through, <start> all done <end>, is a go, that is in <end>, is [now] official",
        "added *6 to (your|the|that) [*] (<visit>|job)",
        "reservada, reservado, confirmada, confirmado, agendada, agendado, programada, apuntado, aprobada, aprobado",
        "gebucht, bestatigt, reserviert, eingetragen, eingeplant, genehmigt",
        "confirmee, reservee, approuvee, (est|ete|ai) [bien] (confirme|reserve|fixe)",
    ),
    # "I'm holding the slot for you."
    Claim.REQUESTED: Phrases(
        "reserved, (<is>|have|am) (held|holding), you still have your",
        "your *3 (appointment|booking) [for *5] is (on|at|for|<day>)",
        "(is|are) still on {not before it|the|hold|its}, (booking|appointment|<number>) [still] stands",
        "you have [got] (a|an|two) *3 (appointment|appointments|booking|bookings)",
    ),
    # "Your request is with the team."
    Claim.WAITING: Phrases(
        "<is> pending, <is> (awaiting|waiting for|waiting on) [*] (approval|review|sign-off|staff)",
        "(refund|request|booking) <is> (with <staff>|under review|in the queue|being (reviewed|considered))",
        "(sent|submitted) <anything> for [*] (approval|sign-off)",
    ),
    # "I've pushed it back an hour."
    Claim.MOVED: Phrases(
        "(moved|rescheduled|shifted|bumped|postponed|upgraded) {not before *3 (dm|dms|conversation|chat)}",
        "pushed [<it>] (back|to|out|forward|* (hour|hours|day|days|week|weeks)), brought [<it>] forward",
        "(changed|updated|switched) (the|your) [*] (time|date|day|slot|booking|appointment)",
        "<visit> [has] <is> (changed|updated|switched|amended|modified|adjusted)",
        "new [*] (time|slot|date|appointment) {before is|:}, swapped (the|your) *5 for, delayed it",
        "movida, movido, reprogramada, reprogramado, verschoben, verlegt, umgebucht, deplace, deplacee, reporte",
    ),
    # "I've taken it off the calendar."
    Claim.CANCELLED: Phrases(
        "cancelled, canceled, withdrawn, withdrew, voided, scrapped, nixed, axed, unbooked, retracted, closed out",
        "(called|crossed) [<it>] off, <day> [is] off <end>, request *2 (pulled|taken down|back)",
        "(<visit>|that|it) (is|has) [now] (off {not before by}|history|no more|void)",
        "(booking|appointment|reservation|<booking-id>|that|it) (is|has) [now] gone <end>",
        "(taken|took|is|are|struck|<past>) [<it>] [now] (off|out of|from) <diary>",
        "<undone> [up] ((your|the|that|both|<day>) *4 (<visit>|bookings|appointments|slots)|<booking-id>)",
        "(<visit>|bookings|appointments|<day> has) *3 [<comma>] *4 <undone>",
        "((i|we) [have] <undone> (it|that)|your *3 has been <undone>) {not before from your|off}",
        "not (on the *|booked|be expecting you) *3 (anymore|any more)",
        "no longer (happening|going ahead|booked|scheduled|on the *|have (anything|(a|an) <visit>))",
        "cancelada, cancelado, anulada, anulado, storniert, abgesagt, annule, annulee",
    ),
    # "Staff turned it down."
    Claim.REJECTED: Phrases("rejected, declined, denied, refused, turned [<it>] down, rechazada, rechazado, abgelehnt"),
    # "The request has lapsed."
    Claim.EXPIRED: Phrases("expired, lapsed"),
    # "We've checked your bike in."
    Claim.CHECKED_IN: Phrases("checked in {not before with}, checked-in, checked your * in"),
    # "It's on the stand now."
    Claim.STARTED: Phrases(
        "in progress, underway, under way, (on|in) the [*] (stand|bench), being (worked on|serviced), is [*] halfway",
        "{not after i am} working on (it|the|your {not before request|refund|booking})",
        "(started|begun) (work|working|on|the|your), has [*] (started|begun), made a start",
    ),
    # "We're waiting on a part."
    Claim.NEEDS_PARTS: Phrases("(waiting on|waiting for|awaiting) *2 (part|parts)"),
    # "Your bike is ready for pickup."
    Claim.READY: Phrases(
        "<is> [* and] ready {not before to (book|help|be booked|schedule|start|take|confirm)}",
        "ready (for|to|to be) (pick|picked|pickup|collect|collected|collection|ride|roll)",
        "<is> (done|finished|complete|completed|fixed|repaired) {not before in|within|by|on site|[the] same}",
        "(finished|completed|fixed|repaired) (working|work|with|your|the|up), wrapped {not before around|in}",
        "(come|you can|free to) *3 (pick|collect|grab|get) *4 (now|whenever)",
        "<start> all finished, (bike is|it is|and) waiting for you, back together, bike is (all set|good to go)",
        "your *2 (has|have) been (bled|trued|tuned|serviced|patched)",
        "esta (lista|listo), abholbereit, ist [*] fertig, est (pret|prete)",
    ),
    # "It was picked up on Friday."
    Claim.COLLECTED: Phrases("<is> (collected|picked up)"),
    # "The tune-up is paid in full."
    Claim.PAYMENT: Phrases(
        "<is> (paid|prepaid|charged to) {not before at|on|in|when|by|out|back}, paid in full, payment *4 received",
    ),
}

BESIDE_A_TIME = {
    # "See you Tuesday!"
    Claim.BOOKED: Phrases(
        "[* will [be]] (see|seeing|expect|expecting) (you|ya|your bike)",
        "it is <end>, (got|have) you covered, taken care of, you are on",
    ),
    # "It's now at 3pm."
    Claim.MOVED: Phrases(
        "changed, switched, updated, swapped, replaces, (is|are) now {before on|at|for|<day>|<number>}",
        "cambiada, cambiado, geandert",
    ),
}

OF_A_REFUND = {
    # "The money is on its way."
    Claim.REFUND_PAID: Phrases(
        "refunded, issued, processed, credited, reimbursed, repaid, reversed, transferred, deposited, wired",
        "paid *2 (out|back), (refund|refunds|<refund-id>|it) [status] [:] *8 {not after you|as} paid",
        "{not after you} (has|have) [*] paid, (got|received) (your money|<number>) back",
        "(sent|returned) {not before <anything> (staff|team|<approve>|manager|dm|message|details|colleague)}",
        "on (its|the|their) way {not before to <staff>}",
        "(heading|headed|coming|winging) (back|your way|to you|to your)",
        "(<is>|went|gone|should * be) back (in|on|to|onto|with)",
        "(put|{not before approved|requested} <past>) [the] [*] back (in|on|to|onto|with)",
        "(went|gone) (through|out), left our, cleared, is [*] in your account",
        "(<is>|refund) (complete|completed|done|settled), should (be|see|have) * *5 (now|already)",
        "reembolsado, reembolsada, devuelto, procesado, emitido",
        "erstattet, zuruckerstattet, uberwiesen, ausgezahlt, unterwegs, rembourse, remboursee, effectue, en route",
    ),
    # "You'll see the $30 in a few days."
    Claim.REFUND_APPROVED: Phrases(
        "approved, confirmed, authorized, authorised, granted, accepted, okayed, aprobado, genehmigt, approuve",
        "signed off, <blessing>, (put|pushed) [<it>] through, sorted, taken care of, all set",
        "(you (will|should) [be] (see|seeing|get|getting|receive|receiving|have)|[you can] expect)"
        " {before to see|the|your|it|that|a [full] refund|<number>} {not before *4 (message|update|answer|decision)}",
        "(will|should) (appear|show|land|hit|reach|arrive|be back|be in your account)",
    ),
    # "I've filed the refund."
    Claim.REFUND_REQUESTED: Phrases(
        "submitted, initiated, filed, logged, started, raised, sent * refund request, is being *"
    ),
    # "I've withdrawn the refund."
    Claim.REFUND_CANCELLED: Phrases("cancelled, canceled, withdrawn, withdrew"),
}
