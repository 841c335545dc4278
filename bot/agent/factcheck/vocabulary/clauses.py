"""The words that show where one clause ends and the next begins."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# "It's pending, but the flat repair is booked."
CONJUNCTION = Phrases("but, however, though, although, because, since, while, so {not before far}, pero, aber, mais")
# "That's booked, and we'll see you then."
OPENER = Phrases(
    "[and] (i, we, you, your, it, they, that, there, the {not before <digit>}, this {not before <day>}, which, how,"
    " would, shall, should, will, can, do, does, is (that|this|there|the|it), want, just, let, see, please,"
    " no, not, nothing, if, once, <day> (has|is|was), (<number>|<booking-id>|<refund-id>|<order-id>)"
    " (is|has|was) (<gerund>|been), tu, su, ihr, ihre, votre)"
)
# "Booked - see you then."
AFTER_A_DASH = Phrases("i, we, you, your, it, that, the, just, no, see, want, would, shall, let")
# "I cancelled the tune-up and kept the overhaul."
SECOND_VERB = Phrases("(<past>|sent|left|kept|put|took|made) (the|a|an|you|your|it|<day>)")
# "Tune-up confirmed, overhaul still pending."
SECOND_SUBJECT = Phrases("* *3 (is|are|still|stays|remains)")

# What comes before "and" in "The tune-up and the overhaul are booked."
HALF_A_SUBJECT = Phrases("[both] (the|your) {not before *2 (is|are|was|has|costs)} * *2")
# What comes after "and" in "I booked the tune-up and the overhaul."
HALF_AN_OBJECT = Phrases("(the|your) {not before *6 (is|are|was|were|has|have|will|still|<past>)} * *6 <end>")
