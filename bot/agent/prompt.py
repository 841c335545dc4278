"""What the model is sent. All that changes comes late, so providers can cache the start."""

from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import cast

from pydantic_core import to_json

from bot import tools
from bot.agent.desk import AgentDesk
from bot.agent.model import Prompt, Scene
from bot.cards.announce import shown_in
from bot.conversation.memory import Message
from bot.slack.place import Place
from bot.tools._base import Visit
from bot.tools._booking import describe, describe_offer
from shop import bookings, customers, hours, requests, rota
from shop.errors import Refusal
from shop.setup import Setup

# A catalog this small rides in the prefix, so that a price needs no tool call.
MOST_SERVICES_LISTED = 40
MOST_BOOKINGS_LISTED = 5


def read_instructions(path: Path | None) -> str:
    try:
        return (path or files(__package__) / "instructions.md").read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise Refusal(f"FRONTDESK_INSTRUCTIONS: cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refusal(f"FRONTDESK_INSTRUCTIONS: {path} is not UTF-8 text. Save it as UTF-8.") from None


async def build(visit: Visit) -> Prompt:
    tx, place, history = visit.tx, visit.place, visit.thread.messages
    customer = await customers.get(tx, visit.customer)
    await tx.load(
        [
            *map(bookings.Booking.key, customer.open_bookings),
            *map(requests.Request.key, customer.open_requests + customer.offers),
        ]
    )
    own, waiting = await bookings.open_for(tx, customer.id), await requests.open_for(tx, customer.id)
    waiting_here = [request for request in waiting if place.conversation in _conversations(request)]
    offers = await requests.offers_for(tx, customer.id)
    if place.shared:
        # Others read this thread, so the model is given nothing that it should not repeat in it.
        own = [booking for booking in own if booking.id in visit.thread.bookings]
        waiting = [request for request in waiting_here if not request.call.private]
        offers = [request for request in offers if place.conversation in _conversations(request)]
    tier = tx.setup.tier(customer.tier)
    context = {
        "now": f"{tx.local:%A %Y-%m-%d %H:%M}",
        "closed": rota.coming_closures(tx.setup, tx.local),
        "writing": place.shared and f"{customer.id}, in a thread that others can read",
        "tier": customer.tier,
        "discount_percent": tier.discount_percent,
        "playbook": tier.playbook,
        "bikes": [str(bike) for bike in customer.bikes],
        "bookings": [describe(tx.setup, booking) for booking in own[:MOST_BOOKINGS_LISTED]],
        "more_bookings": len(own[MOST_BOOKINGS_LISTED:]),
        "waiting_for_staff": {request.id: request.proposal.summary for request in waiting},
        "offered_by_staff": [describe_offer(request) for request in offers],
    }
    asked = max((index for index, message in enumerate(history) if message["role"] == "user"), default=0)
    messages = [
        _opening(cast(AgentDesk, visit.desk).instructions, tx.setup),
        *history[:asked],
        _system(f"Context: {to_json({name: value for name, value in context.items() if value}).decode()}"),
        *history[asked:],
        *([_system(visit.turn.correction)] if visit.turn.correction else []),
    ]
    scene = Scene(
        setup=tx.setup,
        now=tx.local,
        said=visit.said,
        service_ids=visit.thread.services,
        booking_ids=customer.open_bookings,
        waiting_requests=[request.id for request in waiting_here],
        last_request=next((each.id for each in waiting_here if each.proposal.subject == visit.thread.last_made), None),
        mid_turn=visit.turn.steps > 0,
    )
    return Prompt(messages, tools.specs(), customer.id, scene)


@lru_cache(maxsize=2)
def _opening(instructions: str, setup: Setup) -> Message:
    lines = [instructions, "", f"Shop: {setup.name}", f"Hours: {hours.say_hours(setup)} ({setup.time_zone})"]
    lines += [f"{name}: {fact}" for name, fact in setup.facts.items()]
    if len(setup.services) > MOST_SERVICES_LISTED:
        lines.append("The catalog is long: search it with lookup_service.")
    else:
        lines.append("Catalog (id | name | price before any discount | minutes):")
        lines += [
            f"{each.id} | {each.name} | {setup.show(each.price)}{' plus parts' * each.plus_parts} | {each.minutes}"
            + (f" | {each.description}" if each.description else "")
            for each in setup.services.values()
        ]
    return _system("\n".join(lines))


def _conversations(request: requests.Request) -> set[str]:
    """Where it was asked for, and where its card went."""
    return {Place.of(request.origin).conversation, shown_in(request).conversation}


def _system(text: str) -> Message:
    return {"role": "system", "content": text}
