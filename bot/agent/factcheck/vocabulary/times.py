"""The words that tell an offered time from one that is refused, looked up, past or merely near a start."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# "3pm is taken."
UNAVAILABLE = Phrases(
    "unavailable, taken {not before care}, gone {not before ahead}, filled, just went, snapped up, grabbed, spoken for",
    "(fully|already|all|completely) booked, {not after you} (is|are) booked, booked (up|out|solid), someone else",
    "clash, clashes, conflict, conflicts, overlap, overlaps, released, freed",
    "(is|are|look|looks|pretty) [*] (full|busy|packed) {not before overhaul}",
    "closed, shut, passed, outside, too (late|early), in the past",
    "(past|after|before) [we|our] (close|closing|open|opening)",
    "ocupado, ocupada, cerrado, cerrada, cerrados, ausgebucht, belegt, vergeben, geschlossen, complet, ferme, fermes",
)
# "Let me check 3pm."
INQUIRY = Phrases(
    "(me|i|to|can|will|could|also|<start>) (check|double-check), checking, search, find out, whether",
    "{not after a} look (at|for|into|up), looking (for|into), see (if|what)",
    "(did|do) you mean, you (asked|mentioned|said|wanted|were hoping|would prefer)",
    "for example, such as, e.g, something like",
)
_ENGAGEMENT = "race, commute, meeting, shift, trip, flight, train, event, deadline"
# "If you finish work at 5, come afterwards."
CUSTOMERS_OWN_PLANS = Phrases(
    "you [only|usually] (finish|work|leave|start work|get off|get out|get home|are (at work|away|busy|working))",
    "you (need|want) (it|the bike|your bike) [back|ready|done] (by|before|for)",
    f"your [*] ({_ENGAGEMENT})",
)
# "It'll be done before your noon meeting."
AN_ENGAGEMENT = Phrases(_ENGAGEMENT)
# "The closest to 3pm is 4."
POINT_OF_REFERENCE = Phrases("((closest|nearest|close|closer) *3 to [your]|* <comma> like) [<day>] [at]")
# "The 3pm you asked about is free."
IS_FREE = Phrases("(is|are) [*] (available|free|open|fine|yours), works")
# "I can see if 3pm is free."
UNDECIDED = Phrases("if, which, what, whether, when, prefer")
# "We have room on Friday."
AVAILABLE = Phrases(
    "available, availability, opening, openings, slot, slots, spot, spots, room, space, free {not before to}",
    "(fit|squeeze|get|take) (you|it|your), can do, earliest, soonest, (wide|pretty|is) open",
    "disponible, disponibles, disponibilidad, hueco, frei, creneau",
)
# What has no bearing on the time after it: "If mornings don't work, 4pm is free."
ASIDE = Phrases("<start> (if|since|as|although) *9 <comma>, <start> <anything> <comma> (only|just)")
# "It's 8:00 now."
THE_CLOCK = Phrases("it is [currently|only|just|now] [about|after|past|gone]")

# "It's at 10 instead of 9."
FORMERLY = Phrases("(instead of|in place of|rather than|original|originally|previous|previously|was|old) <anything>")
# "It was moved to 10."
CURRENTLY = Phrases("to, now, for")
# "I moved it from 9."
MOVED_FROM = Phrases(
    "(move|moved|moving|reschedule|rescheduled|rescheduling|change|changed|changing|switch|switched|push|pushed"
    "|shift|shifted|bump|bumped) <anything> from {not before <anything> to}"
)
# "It'll be ready around 10."
FINISH = Phrases(
    "ready, done {not before <end>}, finish, finishes, finished, finishing, completed, be complete, end, ends",
    "wrap, wraps, wrapped, wrapping, until, till, (pick|picked|picking) *2 up, pick-up, pickup",
    "collect, collected, collection, (it|bike|come) back, back (to you|on the road), riding",
    "listo, lista, fertig, pret, prete",
)
# "Figure on 11:30 for pickup."
FOR_COLLECTION = Phrases("for (pickup|pick-up|collection), pickup, finish")
# "Drop it off at 8:50."
ARRIVAL = Phrases("drop, bring, arrive, come, early")
# "Have it here by 9."
DEADLINE = Phrases("by, before")
# "It would have to start by 3pm."
LATEST_START = Phrases("(need|needs|have|has) to *4 (by|before|no later than)")

# "We're open from 9 to 6."
OPENING_HOURS = Phrases(
    "(we|shop|store|workshop|doors|and|only) [is|are|will|do|does] [not|also|<adverb>] [be|stay|stays] [<adverb>]"
    " (open|opens|reopen|reopens)",
    "<start> open, open (from|until|till|daily|weekdays|saturdays|sundays|mon), opening (time|times)",
    "close {not before to}, closes, closing, shut, closed",
    "{not after 1|2|3|4|5|two|three|few|of|half} hours {not before long|of work}",
    "(we|staff|team|they) (are|is|will be|get|gets|come|comes) (here|in|around|back)",
    "we (start|finish) at, (staff|team) (arrive|arrives|start|starts)",
    "abrimos, abierto, abiertos, cerramos, horario, geoffnet, offnen, offnungszeiten, schließen, schliessen",
    "ouvert, ouverts, ouvrons, fermons, horaires",
)
# "Come any time before 6."
WITHIN_HOURS = Phrases("(before|after|by|any time|anytime|around) *3")
# "We're here until 6."
CLOSING = Phrases("{not after not open} (until|till), (close|closes) at")
# "Yes, we're open at 3."
OPEN_THEN = Phrases("are [still] open at, are [still] here at")
# "We're open all day, so 12:30 is fine."
IS_FINE = Phrases("(is|would be|should be) (fine|ok|okay|no problem|within)")
