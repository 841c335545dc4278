"""The owner's report: a card of figures, then a chart of the same figures."""

import asyncio
from datetime import date

from bot.slack.blocks import Card, context, header, table, verbatim
from bot.slack.desk import Desk
from bot.slack.files import Upload
from bot.slack.outbox import Outgoing, Post
from bot.slack.text import escape
from shop import hours
from shop.language import money
from shop.report import Report, Workload, compile_report
from shop.storage.lanes import Lease
from shop.storage.tx import Tx

MECHANICS_PER_BLOCK = 20


class SendReport(Outgoing):
    first: date
    last: date

    async def run(self, desk: Desk, lease: Lease) -> None:
        report = await compile_report(desk.store, self.first, self.last)

        async def work(tx: Tx) -> None:
            Post(to=self.to, card=_card(report)).queue(tx)
            SendChart(to=self.to, report=report).queue(tx)
            tx.finish()

        await desk.store.transact(work, lease=lease)


class SendChart(Upload):
    report: Report

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        days = self.report.days
        return f"report-{days[0].day}-to-{days[-1].day}.png", await asyncio.to_thread(self._draw)

    def _draw(self) -> bytes:
        from bot.cards.chart import draw

        return draw(self.report)


def _card(report: Report) -> Card:
    def counted(count: int, worth: int) -> str:
        if not count:
            return "None"
        return f"{count:,}, worth {money.show(worth, report.currency)}" if worth else f"{count:,}"

    figures = {
        "Bookings": counted(report.bookings, report.value),
        "Workshop": _fullness(report.workshop),
        "Approvals": _approvals(report),
        "Mean wait for a decision": _wait(report.decision_seconds / report.decided) if report.decided else "",
        "Refunds approved": counted(report.refunds, report.refunded),
        "Handoffs to a person": f"{report.handoffs:,}",
        "Model tokens": f"{report.tokens:,}",
    }
    team = [f"{place}. {each.name}: {_fullness(each)}" for place, each in enumerate(report.mechanics, 1)]
    title = f"Report: {report.period}"
    return Card(
        escape(f"{title}. Bookings: {figures['Bookings']}."),
        [
            header(title),
            *table(figures),
            *(
                verbatim("\n".join(team[first : first + MECHANICS_PER_BLOCK]))
                for first in range(0, len(team), MECHANICS_PER_BLOCK)
            ),
            context(
                "Bookings count on the day of the job, unless cancelled, missed or still waiting. "
                "Work priced on request adds nothing until staff price it, and a range adds its lower end. "
                "Working time is by today’s opening hours, less closures and time off."
            ),
        ],
    )


def _fullness(load: Workload) -> str:
    booked = hours.say_minutes(load.booked_minutes)
    if load.share is None:
        return f"{booked} booked, with no working time" if load.booked_minutes else "No working time"
    return f"{load.share:.0%} full ({booked} of {hours.say_minutes(load.working_minutes)})"


def _approvals(report: Report) -> str:
    parts = []
    if report.decided:
        parts.append(f"{report.approved / report.decided:.0%} approved ({report.approved:,} of {report.decided:,})")
    if report.expired:
        parts.append(f"{report.expired:,} expired undecided")
    return ", ".join(parts) or "None decided"


def _wait(seconds: float) -> str:
    return hours.say_minutes(round(seconds / 60)) if seconds >= 60 else "Under a minute"
