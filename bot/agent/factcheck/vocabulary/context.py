"""The words around a claim that tell what it is about, and which record it means."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# What the talk is of.

# "It went back to your card."
REFUNDS = Phrases(
    "{not after no} refund, refunds, refunded, money, funds, credit, credited, reimbursed, reimbursement, payout",
    "<refund-id>, (your|our) [*] (card|mastercard|visa|account|bank|statement|paypal), payment method, the charge",
    "<number> *3 (back|coming|returned), (returned [the|your]|sent you) <number>, <number> (for|on|from) *2 <order-id>",
    "(paid|sent) *2 back, paid [*] (out|you)",
    "reembolso, reembolsado, devuelto, dinero, erstattung, ruckerstattung, erstattet, zuruckerstattet, geld",
    "remboursement, rembourse, remboursee",
)
# "Your appointment is confirmed."
BOOKINGS = Phrases("booked, booking, bookings, books, appointment, slot, bike, <booking-id>, cita, termin, rendez-vous")
# "Your parcel is on its way."
GOODS = Phrases("order, orders, <order-id>, package, parcel, pedido, bestellung, commande")
# "The saddle has moved."
HARDWARE = Phrases(
    "saddle, seat, seatpost, wheel, wheels, chain, pressure, bolt, bolts, lever, levers, gear, gears, cleat, cleats",
    "tire, tires, tyre, tyres, tube, tubes, cable, cables, pad, pads, rotor, rotors, caliper, derailleur, hanger",
    "rim, rims, tape, release, axle, stem, bar, bars, handlebar, handlebars, pedal, pedals, spoke, spokes, valve",
    "frame, screw, screws, brake, brakes, air, lube, maintenance, note, notes, profile",
)
# "Your bike is ready."
THE_JOB = Phrases(
    "bike, bicycle, ride, job, work, repair, repairs, service, mechanic, mechanics, fork, <booking-id>",
    "grab, pick, picked, pickup, collect, collected, collection, waiting for you, all finished",
    "(it|she|he) is *3 (ready|finished|fixed|stand|tuned), (start|working) on it, your * *2 (is|are)",
    "bici, bicicleta, rad, fahrrad, velo",
)
# "Your quote is ready."
PAPERWORK = Phrases("you are, i am, we are ready, booking, cancellation, request, profile, quote, move, change")
# "I've saved your bike. You're all set."
OTHER_BUSINESS = Phrases(
    "saved, note, notes, noted, remember, remembered, profile, on file, passed",
    "cancel, cancelled, canceled, cancellation, withdrawn, withdrew, refund, refunded, money, your card",
)
# "Your card was declined."
A_CARD = Phrases("card, payment")

# Words that change what a claim means.

# "Booked, pending approval."
PROVISIONAL = Phrases(
    "pending, awaiting, provisional, provisionally, tentative, tentatively, subject to, (waiting *|with|to) <staff>",
    "{not after no|not} (need|needs|require|requires|waiting *) *4 (<approve>|thumbs|staff)",
)
# "I've lodged it, and staff will decide."
STILL_WAITING = Phrases(
    "pending, waits, waiting, awaits, awaiting, note, review, request to",
    "(put in|sent|made) * [*] request, (to|until|while) *3 (staff|team)",
    "{not after no} (need|needs|has to|have to|must|will) *3 (<approve>|confirm|decide)",
)
# "Your refund has been sent for approval."
ONLY_ASKED = Phrases("request, to <staff>, for [*] (approval|review)")
# "All sorted!"
VAGUE = Phrases("set, sorted, good, through, squared, done, system")
# "It was originally booked for Monday."
FORMERLY_BOOKED = Phrases("(was|were|had|originally|previously) (booked|scheduled)")
# "The move is confirmed."
THE_MOVE = Phrases("(the|your|that|time) (move|reschedule)")
# "The tune-up is booked, and so is the overhaul."
LIKEWISE = Phrases("[and] so (is|are|has|was) <anything>, [and] (the|your) * *2 (too|as well) [.|!]")

# Words that pick out a record.

# "Staff declined the new time."
A_CHANGE = Phrases("move, change, reschedule, new time")
# "Both are confirmed."
BOTH = Phrases("(both|two) *2 (bookings|appointments|refunds|orders), both (are|have|<end>)")
# "The Tuesday slot has been released."
RELEASED = Phrases("released, freed, (old|original|previous|earlier) [<day>] (slot|time)")
# "You're booked. We also have 3pm free."
ANOTHER_TIME = Phrases(
    "open, opens, opening, openings, close, closes, closed, closing",
    "also, have, available, availability, free, other, next, or",
)
# "I booked the overhaul instead of the tune-up."
PASSED_OVER = Phrases("(instead of|rather than|from|not|replace|replaces|replaced|replacing) [the|a|an|your]")
# "I refunded $30 of the $129."
BEFORE_ANOTHER_AMOUNT = Phrases("(of the|of your|over|under|above|within|leaves|leaving|remaining|total|totaling) *2")
# "I refunded $30, with $99 still refundable."
AFTER_ANOTHER_AMOUNT = Phrases("[is] [still] (left|remains|remaining|order|limit|total|purchase|refundable)")
