from bot.cards import choices
from bot.tools._base import Outcome, Tool, Visit


class MenuButtons(Tool):
    """Show the menu's buttons, under the desk's own words."""

    button_only = True

    async def run(self, visit: Visit) -> Outcome:
        return Outcome({"shown": "the menu"}, choices.bare_menu(visit.customer))
