from bot.cards import choices
from bot.slack.text import escape
from bot.tools._base import Outcome, Remark, Tool, Visit


class ShowMenu(Tool):
    """Show the main menu."""

    button_only = True

    text: Remark = "What can I do for you?"

    async def run(self, visit: Visit) -> Outcome:
        menu = choices.menu(visit.customer, escape(self.text))
        return Outcome({"shown": "the menu", "saying": self.text}, menu)
