from bot.conversation import cases
from bot.slack.blocks import notice
from bot.tools._base import Outcome, Remark, Tool, Visit
from shop.errors import Refusal


class AskForPerson(Tool):
    """Hand over to staff: when asked to, for a complaint or a wrong charge, or when you cannot help."""

    writes = True
    extra_arguments = ("summary",)

    summary: Remark | None = None

    async def preview(self, visit: Visit) -> None:
        """It commits the customer to nothing."""

    async def run(self, visit: Visit) -> Outcome:
        if not await cases.has_room(visit.tx, visit.place, visit.customer):
            raise Refusal(
                f"Staff have {cases.MOST_CARDS_AN_HOUR} conversations from you this hour. Please use one of those."
            )
        summary = self.summary or visit.said or "Pressed “Ask for a person”."
        promise = await cases.ask_for_person(visit.tx, visit.place, visit.customer, summary, visit.thread)
        visit.turn.relayed = True
        await visit.tell(notice(promise))
        return Outcome({"customer_was_told": promise}, told=True)

    def fingerprint(self) -> str:
        return ""
