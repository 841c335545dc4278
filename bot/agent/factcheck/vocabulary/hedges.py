"""The words that keep a sentence from asserting what it names."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# "It isn't booked", but not "No problem, you're booked."
NEGATION = Phrases(
    "(no {not before *2 (<comma>|:) {not before or}}|{not after why} not) {not before problem|problems|worries|worry"
    "|to worry|need|only|trouble|sweat|further|forget|extra|charge|cost|cheap|bad}",
    "never, nothing, none, neither, nor, unable, without, failed, yet to",
    "ningun, ninguna, nada, nicht, nichts, kein, keine, keinen, pas, aucun, aucune, rien",
)
# "I can get you booked."
NOT_YET = Phrases(
    "will, would, shall, should, could, can {not before confirm|see|tell}, may, might, must, going to, about to",
    "{not after no} (need|needs), want, wants, {not after looks} like, hope, hoped, hopefully, almost, nearly",
    "let (me|us) {not before confirm}, {not after able|managed} to (be|get|have), {not after to} get, gets, getting",
    "being {not before worked|held|kept}, (wait|waiting) (for|on) {not before approval <comma>}",
    "if, once, when, whenever, until, unless, before, after, as soon as, the moment, whether",
    "{not after that|which|this} means, while the (work|job|repair)",
    "si, cuando, una vez, sera, quedara, para, wenn, sobald, wird, kann, muss, des que, une fois, quand, doit",
)
# "You said it was approved."
HEARSAY = Phrases(
    "you (said|mentioned|say|think|thought|heard|believe|were told), told you, i (understand|hear|said|told)",
    "sorry to hear, to say (it|that) was, glad (that|you|it), (make|be) sure, ensure, check (that|the)",
)
# "Small refunds are approved at once."
IN_GENERAL = Phrases(
    "usually, typically, normally, generally, often, most, anything",
    "(a|an) (booking|refund|request|job) is, (any|every|each) * (is|gets), <start> (a|an) <past>",
    "{not after your|both|two} (bookings|refunds|jobs|requests|appointments|orders|repairs|bikes|slots)",
)
# What governs nothing after it: "After checking with staff, you're booked."
PREAMBLE = Phrases(
    "<start> (after <gerund>|as you|as requested|like you|sorry|thanks|thank you|no) *8 <comma>",
    "(glad|happy|pleased|wanted|like) to (hear|know|say|confirm|tell you|let you know)",
)
# A hedge inside a claim's own words: "The refund will be paid."
WITHIN_A_CLAIM = Phrases("* (not|never|be|get|gets|getting|once|until|if|when|before|after|need|needs) *")
# A claim that is a promise to begin with: "You will be getting the $30."
PROMISE = Phrases("[you|we|i] (will|should), ready, come, you can, free")
# What makes the claim an adjective: "Cancelled bookings stay on file."
DESCRIBED = Phrases("bookings, refunds, jobs, appointments, yet, that we, that the, with you")
# "Would you like it booked?"
QUESTION = Phrases(
    "<start> (would|do|does|did|shall|should|can|could|is|are|was|were|have|has|which|what|when|how|want)"
)
# "Once staff agree, you're booked."
LEADING_CONDITION = Phrases(
    "<start> [and|but|so|then] (once, when, as soon as, after {not before <gerund>},"
    " if {not before you (need|have any|are wondering)}, [just] (say|give me|tell me|pick a|reply|confirm),"
    " cuando, una vez, sobald, wenn, des que, une fois)"
)
# "It's booked when staff approve."
TRAILING_CONDITION = Phrases(
    "(when|after|if|until|provided|assuming) *6"
    " (<approve>|reviews|confirm|confirms|agree|agrees|give|gives|pay|pays|process|processes)",
    "once {not before again|more}, as soon as, only (after|when|if), sobald, cuando, des que",
    "if you (want|like|wish|would like) {not before to|an|any|anything}",
)
# "Booked", said of the calendar: "Sorry, 3pm is already booked."
BEFORE_A_FULL_CALENDAR = Phrases(
    "fully, completely, heavily, pretty, (we|mechanics|mornings|afternoons) are [*]",
    "{not after your} (slot|time|spot|<number>|<day>|morning|afternoon|week|those) (is|are) (already|all)",
    "(sorry|unfortunately|afraid) [<comma>] * *5 (is|are|been) [just], <start> <day> [*] is",
)
# "Friday is booked solid."
AFTER_A_FULL_CALENDAR = Phrases("up, out, solid, by (someone|another)")
