"""What answers when no model does: a menu with good manners, in English.

It writes only on a plain command in which it understands every word. On anything less it shows what there is to
choose from, or says what it did not understand.
"""

from bot.agent.stand_in.replies import CANNOT_ANSWER, if_understood, only_wants_a_person, respond

__all__ = ["CANNOT_ANSWER", "if_understood", "only_wants_a_person", "respond"]
