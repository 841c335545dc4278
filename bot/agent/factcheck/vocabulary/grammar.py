"""The parts of a sentence that reports an outcome with a verb that no table lists."""

from bot.agent.factcheck.vocabulary.claims import Claim
from bot.agent.factcheck.vocabulary.notation import Phrases

# What an outcome befalls, and what that claims: "The change is live."
THINGS = {
    Claim.CANCELLED: Phrases("cancellation"),
    Claim.REFUND_PAID: Phrases("money, funds, payout, cash, transfer"),
    Claim.REFUND_APPROVED: Phrases(
        "(refund|refunds|reimbursement) {not before request|limit|policy|window}, <refund-id>"
    ),
    Claim.PAYMENT: Phrases("payment, deposit, bill, invoice, balance"),
    Claim.MOVED: Phrases("change, move, reschedule, rescheduling, switch, swap"),
    Claim.SETTLED: Phrases(
        "(booking|bookings|appointment|appointments|reservation|slot|visit) {not before request|limit}",
        "your spot, <booking-id>",
    ),
}
# What makes it one particular thing: "your Tuesday appointment", not "an appointment".
PARTICULAR = Phrases("<start>, (your|the|that|this|both|<day>) *3")

# Looking, asking, saying and passing on change no record: "I've checked your booking."
_NO_OUTCOME = (
    "checked, looked, viewed, reviewed, pulled, located, searched, noticed, spotted, opened, received, "
    "asked, requested, wanted, needed, selected, picked, preferred, assumed, expected, tried, failed, missed, mixed, "
    "mentioned, noted, listed, quoted, priced, offered, suggested, recommended, proposed, showed, displayed, "
    "explained, shared, passed, forwarded, flagged, escalated, submitted, queued, routed, reminded, nudged, alerted, "
    "contacted, messaged, required, limited, based, attached, included, delayed, filled, closed, allowed, timed, "
    "capped, covered, tied, linked, related, used, stayed, remained, discounted, estimated, "
    "unchanged, unaffected, untouched, unconfirmed, unapproved, hundred"
)
# Any other past tense does: "I've wangled you Tuesday."
_OUTCOME = (
    f"({{not before {_NO_OUTCOME}}} <past>, made, done, put, set, given, gave, got {{before you}}, took, slid, "
    "brought, hit, taken care, taken effect, complete, final, official, live, active, secure, firm, definite, "
    "successful, in place, in effect, going ahead, all good)"
)
_AUXILIARY = "[has|have] [now|all|already|just|also|<adverb>] [(went|gone) ahead and]"

# "We've squared your refund."
SOMEONE_ACTED = Phrases(
    f"(<start>|(i|we|they|staff|team|manager|owner|shop|workshop|mechanic|mechanics) {_AUXILIARY})"
    f" ({_OUTCOME}|(was able|were able|managed) to *) {{before [*] (you|your|it|the|that|this|both|a|an|<day>)}}"
)
# What follows the thing in "Your appointment on Friday has been enshrined."
WAS_DONE = Phrases(f"[(for|of|on|at|to) *3 [<comma>] *4|<booking-id>|<refund-id>] [:] {_AUXILIARY} [<is>] {_OUTCOME}")

# "Tune-up, Tuesday 09:00 ✅"
FIXTURE = Phrases(
    "✅, ✔, →, 📅, done, sorted, your {not before best}, are now, have got, it in",
    "bring, show up, drop, welcome, welcoming, begins, when :",
)
# "Your options are Tuesday at 9 or later."
STILL_OPEN = Phrases(
    "available, availability, open, opens, opening, openings, free, slots, times, room, space, gap, option, left",
    "earliest, soonest, first, next {not before <day>|week} *, (i|we) [*] (have|see|found|got) (a|an|one)",
    "or, if, can {not before do ?}, could, would, work, works, suit, suits, fine, offer, offered, about",
    "book, tap, press, pick, choose, let me, confirm, reply, say, request, requested, ask, asked, asking",
    "pending, wait, waits, waiting, awaits, awaiting, approve, approves, approval, staff, team, hold, holding, held",
    "once, until, soon, when {not before :}, not, never, was, were, sorry",
    "cancel, cancelled, canceled, cancellation, off, gone, declined, expired, withdrawn",
)
# "Anything else I can help with?"
COURTESY = Phrases("(else|with|today|can do) ?")
