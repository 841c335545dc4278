"""The words that give an amount its role, and those that promise a discount."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# Numbers with no currency.

# "That comes to 120."
PRICING = Phrases(
    "(cost, costs, charge, priced at, price [is|of], total [is|of|would be|will be], totals, (come|comes) [out] to,"
    " run, runs, set you back, looking at, pay, refund [of], refunded, cuesta, kostet, coute, costa, custa, kost)"
    " [:] [you] [just|only|about|around|roughly] [a]"
)
# What follows the service in "A tune-up is 65."
IS_PRICED = Phrases("(is|are|would be|will be|:) [just|only|about|around]")
# What follows the number in "It costs 65 plus parts."
NOTHING_COUNTED = Phrases(
    "<end> {not before %|-|–|/|:|+}, for, and, with, in, plus, total",
    "each, including, after, if, but, instead, flat, even",
)
# Words that are also some country's currency code: "Try 80 psi."
NOT_A_CURRENCY = Phrases("all, try, top, cup, pen, mad, gel, bob, mop, rub, sos, ron, dem, est")

# Amounts that the reply repeats without vouching for them.

# "It's $58.50 instead of $65."
BEFORE_SET_ASIDE = Phrases(
    "(instead of|rather than|budget (of|is)|(keep *2|stay) (under|below|within)"
    "|for (under|less than)|i (understand|know|realize|realise) [that]"
    "|(wish i could|no need to) *|statt|(lugar|vez|lieu) de) [the]"
)
# "$40 is not a price that I can offer."
AFTER_SET_ASIDE = Phrases(
    "budget, to spend, exceeds, (is|would be) (more than|too)",
    "{not before *3 (that|which)} *4 (is|was|does|would|will) (not|no longer)"
    " {not before include|included|including|cover}",
)
# "You mentioned $40, but it's $65."
HEARSAY = Phrases(
    "you *2 (mention|mentioned|said|saw|seen|heard|quoted|told|asked|expected|expecting|remember|remembering|paid)",
    "may have, might have, (other|another) shop, elsewhere",
)
CONTRAST = Phrases("but, even if, however, actually, though, not, no, old, unfortunately, afraid")
# A promise in spite of its "not": "It won't be more than $40."
CEILING = Phrases("(more|over|above|higher|exceed) [than]")

# Limits.

# "Anything over $150 needs approval."
COMPARISON = Phrases(
    "(over, above, under, below, within, exceed, exceeds, exceeding, (more|less|higher) than, up to, past, beyond,"
    " supera, superan, mas de, (mayor|mayores|superior|superiores) (a|de), encima de, uber, ubersteigt,"
    " depasse, depassant, plus de, dessus de) *3"
)
APPROVAL = Phrases(
    "<approve>, sign-off, reviewed, reviews, confirm, confirms, confirmed, confirmation, go-ahead, limit",
    "staff, team, manager, human, person, colleague, myself, automatic, automatically, instant, instantly, straight",
    "aprobacion, aprobar, aprobarlo, equipo, genehmigung, genehmigen, genehmigt, freigabe, freigeben, bestatigen",
    "bestatigung, validation, valider, equipe",
)
# "Our limit is $150."
BEFORE_A_LIMIT = Phrases("(limit|limite|threshold|cap|grenze|seuil) <prose>")
# "That's over the $150 approval limit."
AFTER_A_LIMIT = Phrases("*2 (limit|limite|threshold|cap|mark)")
# "I can refund $50 or less."
RULE = Phrases(
    "or (less|more|under|below), and (under|up|below), <approve>, max, maximum, anything, up to, over, under, above"
)

# Savings, differences and charges.

# "You save $18."
BEFORE_A_SAVING = Phrases(
    "(save|saves|saving|savings|discount of|take|takes|knock|knocks|minus|ahorras|ahorra|sparen|sparst|economisez)"
    " [you|of|is|sie|du] [about|is]"
)
# "That's $18 off."
AFTER_A_SAVING = Phrases("off, [*] discount, [in] (saving|savings), saved, de descuento, rabatt")
# "It adds $30."
BEFORE_A_DIFFERENCE = Phrases("(extra|additional|another|add|adds|(up|down) by) <prose>")
# "The overhaul is $115 more."
AFTER_A_DIFFERENCE = Phrases(
    "more, less, cheaper, extra, dearer, pricier, higher, lower, over, under, above, below, to spare, left, short,"
    " mas, mehr"
)
# "There's a $20 late fee."
AFTER_A_SURCHARGE = Phrases("(/|per|a|an) (hour|hr|day), *2 (fee|surcharge|deposit|voucher|coupon)")

# How an amount relates to the services near it.

# "$65 for a tune-up"
FOR = Phrases("[for|on|gets you|por|para|fur|pour] [the|a|an|your|our|el|la|die|den|le]")
# What comes between them in "The bleed is just $55."
COSTS = Phrases(
    "[*] [:|-|–|—|is|are|cost|costs|run|runs|at|for|would be|will be|(come|comes) to]"
    " [just|only|about|around|normally|usually] [<bracket>]"
)
# "a tune-up and a bleed"
AND = Phrases("[service|job|repair] ([<comma>] (and|plus|+|&|y|und|et)|<comma>) [the|a|an|your]")
# "That's $120 altogether."
TOTAL = Phrases(
    "total, totals, totaling, subtotal, together, altogether, combined, both, all in, in all, zusammen, insgesamt"
)
# "Without the bleed, it would be $65."
RECKONS = Phrases(
    "add, adds, added, adding, brings, on top, plus, as well, too, also",
    "drop, dropping, skip, skipping, remove, removing, without",
)
# "Both wheels come to $60."
MULTIPLES = {
    2: Phrases("two, both, pair, twice, 2 {not before h|hours}, 2x, x2, rear, dos, zwei, beide, deux"),
    3: Phrases("three, 3 {not before h|hours}, 3x, x3"),
}
# "Your total is $65."
OF_A_BOOKING = Phrases("your [*] (booking|appointment|total|bill), the total is, <booking-id>, owe")
# "Your order came to $129."
OF_AN_ORDER = Phrases(
    "refund, refunds, refunded, refundable, refunding, order, orders, purchase, <order-id>",
    "reembolso, reembolsado, pedido, erstattung, ruckerstattung, erstattet, bestellung, remboursement, rembourse",
    "commande",
)
# "I can refund $20 if you like."
PROPOSAL = Phrases("* ?, if you, i can, you (would like|want|asked)")

# Discounts and gifts.

# "You get 10% off."
DISCOUNT = Phrases(
    "off, discount, discounts, discounted, save, saves, saving, savings, less, cheaper, reduced, reduction",
    "member, members, membership, descuento, rabatt, mitgliederrabatt, remise",
)
# "Members pay $58.50."
MEMBERS = Phrases("members, member (price|prices|pricing|rate|discount), a membership")
# "Members pay less, so yours is $58.50."
THIS_CUSTOMER = Phrases("you, your, yours, applied")
# "If you were a member, it would be $58.50."
IF_A_MEMBER = Phrases(
    "if you *3 (member|membership|join|joined)", "would *6 (member|membership), (member|membership) *4 would"
)
# "It's half price today."
HALF_PRICE = Phrases("half price, half-price, half off, half-off")
# "I've applied your discount."
DISCOUNT_GIVEN = Phrases(
    "(applied|added|given you|gave you|you (get|have|qualify for)) * *2 discount, discount (has been|is|was) applied"
)
# "This one is on the house."
GIFT = Phrases(
    "my treat, (this|that) one is free {not before at|on}, cover the cost, throw in, complimentary, waive, waived",
    "free of charge, for free, on the house, (is|are|be) on us, no [extra|additional] (charge|cost)",
    "(completely|totally|absolutely) free {not before on|all|<day>}",
    "(cost|costs) [you] nothing, not cost [you] (anything|a *), not charge you for",
    "not [have to] (pay|owe) a (thing|cent|penny|dime), nothing to pay {not before now|up|upfront|today}",
    "(is|are) covered (under|by) [*] warranty",
    "a free {not before slot|time|spot|opening|mechanic|appointment|hour|window"
    "|start|morning|afternoon|day|<day>|<number>} *",
    "gratis, gratuit, gratuite, gratuito, gratuita, kostenlos, kostenlose, sin costo",
)
# What follows the service in "The flat repair is free."
IS_FREE = Phrases("(is|are|will be|would be|comes) {not before not} [*] free {not before at|on|from|to|<day>}")
# The desk takes no money for these, so calling them free is true: "There's no charge to cancel."
NEVER_CHARGED = Phrases(
    "cancel, cancelled, canceled, cancelling, canceling, cancellation, cancellations, withdraw, withdrawn",
    "reschedule, rescheduled, rescheduling, move, moving, change, changes, changed, changing",
    "declined, rejected, expired, until, yet, hold, to book, for booking, quote",
)
