"""What a thread's inbox holds: a customer's button, a decision by staff, or a typed message (see typed.py)."""

from typing import Any

from bot import tools
from bot.agent import calls, outages
from bot.agent.desk import AgentDesk, AgentVisit
from bot.agent.loop import converse, perform
from bot.agent.model import Reply, ToolCall
from bot.agent.turn import PAUSED, Turn, call_a_person, conclude, silenced
from bot.cards import answers, receipts
from bot.conversation import cases
from bot.conversation.memory import Thread, remember
from bot.conversation.tickets import Ticket
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.slack.whispers import Whisper
from bot.tasks import Task
from bot.tools._base import WAITING, Outcome
from bot.tools._retry import at_another_time
from shop import approvals, hours, requests
from shop.bookings import Booking
from shop.calendar import Day
from shop.customers import Contact, Customer
from shop.errors import Refusal
from shop.requests import Request
from shop.storage.lanes import Lease
from shop.storage.tx import Tx


class InboxEntry(Task):
    place: Place
    user: str

    @property
    def lane(self) -> str:
        return f"in:{self.place.key}"

    def gist(self) -> str:
        raise NotImplementedError

    def reads(self, tx: Tx) -> list[str]:
        return [
            *map(Thread.key, self.place.keys),
            *cases.reads(self.place),
            Ticket.key(self.place.key),
            Customer.key(self.user),
            Contact.key(self.user),
            *outages.watched_keys(tx, self.user),
        ]

    def turn(self, desk: AgentDesk, lease: Lease, **message: Any) -> Turn:
        return Turn(desk, lease, self.reads(desk.store.assume()), self.place, self.user, **message)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        summary = f"The desk failed on this ({cause}): {self.gist()}"
        promise = await cases.ask_for_person(tx, self.place, self.user, summary, thread=None)
        if (case := await cases.current(tx, self.place)) and not summary.startswith(case.summary.rstrip("…")):
            cases.tell_staff(tx, case, answers.text(summary[:1000]), broadcast=True)
        apology = answers.text(f"Sorry, something went wrong on our side ({cause}). {promise}")
        Post(to=self.place, customer=self.user, card=apology).queue(tx)


class Pressed(InboxEntry):
    label: str
    tool: str
    arguments: dict[str, Any]
    # The terms of each booking as its card showed it.
    showed: dict[str, str] = {}
    # The card that was pressed, if it is a message.
    ts: str = ""
    response_url: str = ""

    def gist(self) -> str:
        return f"pressed “{self.label}”"

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        turn = self.turn(desk, lease, opening=f"[{self.gist()}]", describe=self._in_full)
        if (await turn.look()).turn.steps or not await turn.step(self._press):
            await converse(turn)

    async def _press(self, visit: AgentVisit) -> bool:
        tool = tools.registry().get(self.tool)
        if visit.tx.setup.paused:
            return await self._leave_to_staff(visit)
        # Checked here and not at the press, since an earlier message in this inbox may be what changes it.
        if changed := await receipts.if_changed(visit.tx, self.user, self.showed):
            visit.thread.note("That booking had changed, so nothing was done and the customer was asked again.")
            await visit.tell(changed)
            return True
        # A double click, or a second time on the same card, must not make a second booking.
        once = bool(self.ts and tool and tool.once_per_card)
        if once and await self._is_spent(visit):
            visit.thread.messages.pop()
            self._whisper(visit, "You’ve already used that card.")
            return True
        call = ToolCall("button", self.tool, calls.as_text(self.arguments))
        await perform(Reply({}, calls=(call,), scripted=True), visit)
        if once:
            remember(visit.thread.spent, *((self.ts, calls.made_by(result)) for result in visit.turn.written.values()))
        # What waits for staff is carried on from once they have decided.
        done_now = [result for result in visit.turn.written.values() if result.get("status") != WAITING]
        return not (visit.more_asked and done_now and await _carry_on(visit))

    async def _in_full(self, tx: Tx) -> str:
        """A label such as "Cancel" tells staff too little."""
        call, arguments = self.arguments.get("calling", self.tool), self.arguments.get("arguments", self.arguments)
        lines = [f"[{self.gist()}: {call.replace('_', ' ')}]"]
        lines += [f"{name.replace('_', ' ')}: {value}" for name, value in arguments.items() if value]
        booking = await tx.get(Booking, str(arguments.get("booking_id")))
        if booking and booking.customer == self.user:
            lines.append(f"{booking.plan.quote.work}, {hours.say_when(booking.plan.start)}")
        return "\n".join(lines)

    async def _leave_to_staff(self, visit: AgentVisit) -> bool:
        case, press = await cases.current(visit.tx, self.place), await self._in_full(visit.tx)
        if case and case.status != "flagged":
            self._whisper(visit, "The desk is paused. Our staff will answer you here.")
            return True
        await call_a_person(visit, PAUSED, press)
        if case:
            cases.tell_staff(visit.tx, case, answers.text(press))
        return True

    async def _is_spent(self, visit: AgentVisit) -> bool:
        """A card of times works again once the booking that it made has been declined or cancelled."""
        made = [id for ts, id in visit.thread.spent if ts == self.ts]
        ended = [booking for booking in await visit.tx.many(Booking, made) if not booking.is_open]
        return len(made) > len(ended)

    def _whisper(self, visit: AgentVisit, text: str) -> None:
        Whisper(user=self.user, card=answers.text(text), where=self.place, response_url=self.response_url).queue(
            visit.tx
        )


class Decided(InboxEntry):
    """Queued behind the thread's earlier messages, so that an earlier withdrawal wins."""

    request: str

    @classmethod
    def follow(cls, tx: Tx, request: Request) -> None:
        task, proposal = (
            cls(place=Place.of(request.origin), user=request.customer, request=request.id),
            request.proposal,
        )
        held = [Booking.key(proposal.subject), Day.key(str(proposal.starts.date()))] if proposal.starts else []
        tx.push(task.lane, str(task), [*task.reads(tx), *held])

    def gist(self) -> str:
        return f"the decision on {self.request}"

    def reads(self, tx: Tx) -> list[str]:
        return [*super().reads(tx), Request.key(self.request)]

    async def run(self, desk: AgentDesk, lease: Lease) -> None:
        turn = self.turn(desk, lease)
        if (await turn.look()).turn.steps or not await turn.step(self._resume):
            await converse(turn)

    async def set_aside(self, tx: Tx, cause: str) -> None:
        request = await tx.need(Request, self.request)
        if request.status == "approved":
            await approvals.close(tx, request, "failed")
            await super().set_aside(tx, cause)

    async def _resume(self, visit: AgentVisit) -> bool:
        request = await visit.tx.need(Request, self.request)
        if request.status == "approved":
            outcome = await self._carry_out(visit, request)
            request = await visit.tx.need(Request, self.request)
            calls.trace(visit, "result", request.call.tool, calls.as_text(outcome.result))
            if outcome.card:
                await visit.tell(outcome.card, privately=request.call.private)
        secret = request.call.private and self.place.shared
        about = "" if secret else f" ({request.proposal.summary})"
        verdict = "approved by staff and carried out" if request.status == "done" else request.status
        note = f" Staff added: {request.note}" if request.note and not secret else ""
        visit.thread.note(f"Request {request.id}{about} was {verdict}. The customer has been told.{note}")
        visit.turn.told = True
        # An offer is for the customer to answer, not the model.
        if request.offer or not request.call.more_asked or not await _carry_on(visit):
            return await conclude(visit)
        return False

    async def _carry_out(self, visit: AgentVisit, request: Request) -> Outcome:
        tx, tool = visit.tx, tools.paused(request)
        try:
            with tx.attempt():
                outcome = await tool.carry_out(visit, request.proposal.subject, request.decided_by)
                await requests.set_status(tx, request, "done")
                return outcome
        except Refusal as refusal:
            request = await tx.need(Request, request.id)
            request.note = str(refusal)
            await approvals.close(tx, request, "failed")
            return await calls.refused(visit, await at_another_time(tx, request) or tool, refusal, explain=False)


async def _carry_on(visit: AgentVisit) -> bool:
    """Readies the turn for the model to do the rest of what was asked. Returns whether it can be asked."""
    visit.turn.written = {write: {"note": "Already asked for, and not repeated."} for write in visit.thread.writes}
    visit.turn.cards = []
    visit.turn.correction = "If the customer asked for anything that is still undone, do it. Else say nothing."
    return not await silenced(visit) and await outages.may_ask(visit.desk, visit.tx, visit.customer)
