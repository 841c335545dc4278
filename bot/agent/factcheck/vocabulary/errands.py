"""The words for things that the model cannot do by saying so."""

from bot.agent.factcheck.vocabulary.notation import Phrases

_PEOPLE = (
    "[a|an|the|our|one of our|a member of our|a member of] [workshop|shop|support|billing] "
    "(staff|team|mechanic|mechanics|colleague|colleagues|manager|person|human|someone|somebody)"
)
_DONE = "(i|we) [have] [<filler>]"

STAFF_FETCHED = Phrases(
    f"({_DONE}|<is>) (passed|forwarded|handed|flagged|raised|referred|reported|sent) *5 (to|with|for) {_PEOPLE}",
    f"({_DONE}|<is>) escalated, {_DONE} (asked|told|notified|alerted|contacted|informed|messaged) {_PEOPLE}",
    f"{_DONE} let {_PEOPLE} know, {_PEOPLE} (has|have) been (notified|alerted|informed|told)",
    f"{_PEOPLE} [from *2|member] will (be in touch|get back to you|contact you|call you|ring you|reach out) "
    "(shortly|soon|today|here)",
)
ORDER_CANCELLED = Phrases(
    f"{_DONE} (cancelled|canceled) [your|the|that] (order|<order-id>)",
    "(order|<order-id>) [<order-id>] [has] <is> (cancelled|canceled)",
)
ESTIMATE_ACCEPTED = Phrases(
    f"{_DONE} (accepted|approved|confirmed) *3 estimate, estimate [has] <is> (accepted|approved|confirmed)",
    "(i|we) will (go ahead|proceed|fit|add) *4 (parts|estimate|extra work), your new total is",
)
# What became of a request or a refund is held against its own record.
OF_A_REQUEST = Phrases("refund, approved, declined, rejected, expired, turned it down")
