from typing import Literal

from bot.cards import choices
from bot.tools._base import Outcome, Tool, Visit


class ShowMenu(Tool):
    """Answer a greeting, thanks, a message that asks for nothing, or one that you do not understand."""

    cards_only = True

    after: Literal["greeting", "thanks", "nothing asked", "not understood"] = "greeting"

    async def run(self, visit: Visit) -> Outcome:
        return Outcome({"shown": "the menu"}, choices.small_talk(visit.customer, self.after))
