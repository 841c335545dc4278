"""Chooses the stand-in's reply."""

import re
from dataclasses import replace

from bot.agent import context
from bot.agent.model import Reply
from bot.agent.safety_net import by_rules
from bot.agent.stand_in import english, repairs
from bot.agent.stand_in.calling import WANT, call, commands, menu, say
from bot.conversation import cases
from bot.tools._base import Visit
from shop import bookings, catalog, requests
from shop.language import figures
from shop.language.words import quoted, tidy

CANNOT_ANSWER = menu("I can’t answer that from the shop’s records, and I’ve changed nothing. A person can help.")

_SUM = r"(?:[$€£¥] ?)?(\d{1,7}(?:[.,]\d\d?)?)(?: ?(\S+))?"
_REFUND = rf"{WANT}refund(?: me| of)? {_SUM} (?:on|for|from|of)(?: my)?(?: order)? ORDER"
_ASKED_FOR = re.compile(r"refund(?: me| of)? (\d[\d.,]*)|(\d[\d.,]*) back\b")
_ASKS_AFTER = re.compile(r"^(where|when|has|have|did|was|is (my|the))\b|\b(status|yet|still waiting|any news)\b")
_COMMAND = re.compile(rf"{WANT}(book|cancel|move|refund|withdraw|where|how much|when)\b")
_YES = re.compile(r"\W*(yes|yeah|ok|okay|sure)\b")
_BOOKING_ID = re.compile(r"\bb-\w{5}\b")


async def respond(visit: Visit) -> Reply:
    if visit.turn.steps:
        rest = "finish that" if visit.said else "do anything else that you asked for"
        return menu(f"I can’t {rest} by myself just now. These buttons always work:")
    words, case = english.plain(visit.said), await cases.current(visit.tx, visit.place)
    if visit.files and not words:
        if case:
            return say("Thanks. I’ve passed that on to our staff.")
        return menu("Thanks. I can’t see pictures, but a person can. Or tell me in words what is wrong.")
    waits_for_staff = case and case.status == "waiting"
    is_request = "?" in words or _COMMAND.match(words)
    if waits_for_staff and words and (not is_request or english.intent_of(words) in (None, "person")):
        return say("I’ve added that for our staff. Someone will answer you here.")
    if reply := await if_understood(visit):
        return reply
    if case and by_rules(visit.said).category == "safety":
        return menu("I’ve let our staff know. I can help with these:")
    return menu(f"I didn’t understand {quoted(visit.said)}. I can help with these:")


def only_wants_a_person(said: str) -> bool:
    return bool(english.ONLY_A_PERSON.fullmatch(english.plain(said).rstrip("?!. ")))


async def if_understood(visit: Visit) -> Reply | None:
    words = english.plain(visit.said)
    if not any(map(str.isalnum, words)):
        return _courtesy(visit)
    if by_rules(visit.said).category in ("billing", "complaint"):
        return call("ask_for_person")
    # As questions, so that no part of a longer message writes.
    parts = [] if english.NEGATION.search(words) else english.parts_of(words)
    replies = [reply for part in parts if (reply := await _answer(f"{part}?", visit))]
    if len(replies) < 2:
        return await _answer(words, visit)
    return replace(replies[0], calls=tuple(each for reply in replies for each in reply.calls))


def _courtesy(visit: Visit) -> Reply:
    if english.THANKS.search(tidy(visit.said)):
        return call("show_menu", after="thanks")
    if not _YES.match(tidy(visit.said)):
        return call("show_menu", after="greeting")
    if visit.thread.services:
        return call("check_availability")
    return menu("I can’t tell what that agrees to. Please press a button on its card, or one of these:")


async def _answer(words: str, visit: Visit) -> Reply | None:
    intent, own = english.intent_of(words), await bookings.open_for(visit.tx, visit.customer)
    booking = next((each for each in own if each.id.lower() in words), None)
    # "MT200" in a question about prices or times is a part, not an order.
    order = None if booking or intent in ("price", "book", "times") else english.ORDER.search(words)
    if order and not intent and order[0].isalnum() and len(words.split()) > 2:
        order = None
    if not booking and not order and (unknown := _BOOKING_ID.search(words)):
        return call("list_bookings", f"You have no open booking {unknown[0].upper()}.")
    if intent in ("person", "book") and english.NEGATION.search(words) and by_rules(words).category != "safety":
        rest = " ".join(part for part in re.split(r"[.,;!]", words) if not english.NEGATION.search(part)).strip()
        understood = english.intent_of(rest) in ("price", "person", "book")
        return await _answer(f"{rest}?", visit) if understood else call("show_menu", after="nothing asked")
    if intent == "person":
        return call("ask_for_person")
    if order:
        return _about_order(words, intent, order[0].upper(), visit)
    if intent in ("refund", "order"):
        return call("list_orders")
    if intent == "cancel":
        if booking and commands(f"cancel( booking)? {booking.id.lower()}", words, visit):
            return call("cancel_booking", booking_id=booking.id)
        if request := await _request_to_withdraw(words, visit):
            return call("withdraw_request", request_id=request)
    if intent == "move" and not english.NEGATION.search(words):
        return repairs.move(words, [booking] if booking else own, visit)
    if intent in ("cancel", "move", "bookings") or booking:
        return call("list_bookings")
    names_a_fact = any(set(catalog.words(name)) & set(catalog.words(words)) for name in visit.tx.setup.facts)
    if intent == "facts" or (names_a_fact and not intent):
        return call("show_facts")
    return repairs.answer(words, intent, own, visit)


async def _request_to_withdraw(words: str, visit: Visit) -> str | None:
    waiting = [each for each in await requests.open_for(visit.tx, visit.customer) if context.is_here(each, visit.place)]
    verb = "(cancel|withdraw)" if tidy(visit.said).startswith("actually") else "withdraw"
    if len(waiting) == 1 and commands(f"{verb} my request", words, visit):
        return waiting[0].id
    if commands(f"{verb} (it|that)", words, visit):
        return next((each.id for each in waiting if each.proposal.subject == visit.thread.last_made), None)
    return None


def _about_order(words: str, intent: str | None, order: str, visit: Visit) -> Reply:
    if intent != "refund" or english.NEGATION.search(words) or _ASKS_AFTER.search(words):
        return call("lookup_order", order_id=order)
    words = english.ORDER.sub("ORDER", words)
    # The 2 of "it came 2 days ago" is no amount.
    with_currency = figures.amounts_in(words, visit.tx.setup.currency)
    sums = {value for each in with_currency for value in each.readings}
    sums |= figures.numbers_in(" ".join("".join(found) for found in _ASKED_FOR.findall(words)))
    refund = {"order_id": order} | ({"amount": str(sums.pop())} if len(sums) == 1 else {})
    command = commands(_REFUND, words, visit)
    if command and "amount" in refund and (with_currency or not command[2]):
        return call("refund_order", **refund)
    return call("confirm", calling="refund_order", arguments=refund)
