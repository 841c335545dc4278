from bot import cases
from bot.slack.blocks import notice
from bot.tools._base import Outcome, Remark, Tool, Visit


class AskForPerson(Tool):
    """Hand over to staff: when asked to, or when you cannot help."""

    writes = True
    answers = ("person",)

    summary: Remark | None = None

    async def run(self, visit: Visit) -> Outcome:
        summary = self.summary or visit.said or "Pressed “Ask for a person”."
        promise = await cases.ask_for_person(visit.tx, visit.place, visit.customer, summary, visit.thread)
        visit.turn.relayed = True
        await visit.tell(notice(promise))
        return Outcome({"customer_was_told": promise}, told=True)

    def fingerprint(self) -> str:
        return ""
