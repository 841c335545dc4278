"""What the tools that make and change bookings share."""

from bot.cards import wording
from bot.conversation.memory import remember
from bot.tools._base import GuardedTool, Outcome, Result, Tool, Visit
from shop import approvals, bookings, calendar, catalog, hours
from shop.bookings import Booking
from shop.language.clocks import parse_shop_clock
from shop.language.days import parse_day
from shop.requests import Proposal, Request
from shop.setup import Setup
from shop.storage.tx import Tx


def describe(setup: Setup, booking: Booking) -> Result:
    """A booking as the model may know it: without staff notes."""
    plan = booking.plan
    facts = {
        "booking_id": booking.id,
        "status": "needs a new time" if booking.needs_a_time else booking.status,
        "work": plan.quote.work,
        "slot_id": calendar.slot_id(plan.start),
        "when": hours.say_when(plan.start),
        "until": f"{plan.end:%H:%M}",
        "total": wording.price(setup, plan.quote),
        "bike": booking.bike,
    }
    if change := booking.change:
        facts["change_not_yet_agreed"] = (
            f"{change.quote.work}, {wording.when(change)}, {wording.price(setup, change.quote)}"
        )
    if booking.accepted:
        facts["estimate_waiting_for_staff"] = f"{booking.asked.work}, {wording.price(setup, booking.asked)}"
    facts["estimate_that_only_its_buttons_answer"] = "; ".join(
        f"{each.work}, for a total of {wording.price(setup, booking.total_with(each))}" for each in booking.unanswered
    )
    facts["work_goes_on"] = wording.further_times(booking, plan)
    return {name: value for name, value in facts.items() if value}


def describe_offer(request: Request) -> Result:
    assert request.offer and request.proposal.quote
    return {
        "in_place_of": f"{request.proposal.summary} ({request.proposal.subject})",
        "service_ids": request.proposal.quote.service_ids,
        "slot_id": calendar.slot_id(request.offer),
    }


def slot_for(tx: Tx, day: str, time: str) -> str:
    return calendar.slot_id(hours.at(parse_day(day, tx.local.date()), parse_shop_clock(time)))


class AboutBookings(Tool):
    def card_topic(self) -> str:
        return "bookings"


class BookingTool(AboutBookings, GuardedTool):
    rule = (
        "Needs staff when the price after discount, plus the customer's other open bookings that no one "
        "approved, is above the booking limit."
    )

    async def proposal_for(self, visit: Visit, booking: Booking) -> Proposal:
        setup, plan = visit.tx.setup, booking.proposed
        facts = wording.booking_facts(setup, booking, plan)
        if booking.change:
            before = booking.plan
            facts["Instead of"] = (
                f"{before.quote.work}, {wording.when(before)}, {catalog.say_price(setup, before.quote)}"
            )
        remember(visit.thread.bookings, booking.id)
        summary = f"{plan.quote.work}, {hours.say_when(plan.start)}, {catalog.say_price(setup, plan.quote)}"
        return Proposal(
            title="Booking change" if booking.change else "Booking",
            summary=f"changing {booking.id} to {summary}" if booking.change else summary,
            facts=facts,
            why=await bookings.why_staff(visit.tx, booking),
            subject=booking.id,
            amount=plan.quote.total,
            starts=plan.start,
            quote=plan.quote,
            amends=bool(booking.change),
        )

    async def submit(self, visit: Visit, proposal: Proposal) -> Outcome:
        if offered_by := await approvals.offered_by(visit.tx, await visit.tx.need(Booking, proposal.subject)):
            return await self.carry_out(visit, proposal.subject, approved_by=offered_by)
        return await super().submit(visit, proposal)

    async def carry_out(self, visit: Visit, subject: str, approved_by: str | None) -> Outcome:
        booking = await visit.tx.need(Booking, subject)
        await approvals.confirm(visit.tx, booking, approved_by)
        return Outcome(describe(visit.tx.setup, booking), told=True)

    @classmethod
    async def release(cls, tx: Tx, request: Request) -> None:
        await bookings.release(tx, await tx.need(Booking, request.proposal.subject), approvals.unmade(request))
