"""The model that needs no provider: a menu with good manners.

It writes only on a plain command in which it understands every word. On anything less it shows buttons.
"""

import re
from typing import Any

from pydantic_core import to_json

from bot.agent import intents
from bot.agent.intents import Reading
from bot.agent.model import Call, Prompt, Reply, Scene
from bot.conversation.tickets import by_rules
from shop import calendar, catalog, hours, rota
from shop.errors import Refusal
from shop.language.clocks import parse_clock
from shop.language.days import parse_day
from shop.language.words import tidy
from shop.setup import Service

_WANT = r"(?:i(?: want| need| would like|'d like)(?: to| a)? )?"
_BOOK = re.compile(rf"{_WANT}(?:book|reserve|schedule)(?: me)?(?: in)? (?P<rest>.+)")
_AMOUNT = r"(?:[$€£¥] ?)?\d{1,7}(?:[.,]\d\d?)?(?: ?(?:[$€£¥]|dollars?|bucks|euros?|pounds?|usd|eur|gbp))?"
_REFUND = re.compile(rf"{_WANT}refund(?: me| of)? {_AMOUNT} (?:on|for|from|of)(?: my)?(?: order)? ORDER")
_ASKED_FOR = re.compile(r"refund(?: me| of)? \d|\d back\b")
_ASKS_AFTER = re.compile(r"^(where|when|has|have|did|was|is (my|the))\b|\b(status|yet|still waiting|any news)\b")
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_MONTH = (
    r"(?:(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:\w*ber)?)"
)
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"(?:the )?{_NTH}(?: of)? {_MONTH}|{_MONTH} {_NTH}(?![:.]\d| ?[ap]m\b)"
_DAY = re.compile(rf"\b(today|tomorrow|\d{{4}}-\d\d-\d\d|(?:{_WEEKDAY}\b,? ?)?(?:{_DATE})|{_WEEKDAY})\b")
_CLOCK = re.compile(r"\b(\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|noon|(?<=at )\d\d?)\b")
_PARTS_OF_DAY = {"morning": r"morning|\d ?am\b", "afternoon": r"afternoon|\d ?pm\b"}
_BOOKING_ID = re.compile(r"\bb-\w{5}\b")
_LINKING_WORDS = {"a", "an", "and", "at", "for", "my", "on", "plus", "the", "this"}
_NEGATION = re.compile(r"\b(not|no|never|dont|without)\b|n't\b")


class StandIn:
    async def respond(self, prompt: Prompt) -> Reply:
        scene = prompt.scene
        if not scene or scene.mid_turn:
            rest = "finish that" if scene and scene.said else "do anything else that you asked for"
            return _call("show_menu", text=f"I can’t {rest} by myself just now. These buttons always work:")
        if by_rules(scene.said).category in ("billing", "complaint"):
            return _call("ask_for_person")
        return _answer(intents.read(scene.said), scene)


def only_wants_a_person(said: str) -> bool:
    reading = intents.read(said)
    return reading.intent == "person" and reading.single and not _NEGATION.search(reading.words)


def _commands(pattern: str | re.Pattern[str], words: str, scene: Scene) -> re.Match[str] | None:
    """The gate before every write: the whole message is this command, and it is not a question."""
    return None if "?" in scene.said else re.fullmatch(pattern, words.rstrip(".!"))


def _answer(reading: Reading, scene: Scene) -> Reply:
    words, intent = reading.words, reading.intent
    booking = next((id for id in scene.booking_ids if id.lower() in words), None)
    # "MT200" in a question about prices or times is a part, not an order.
    order = None if booking or intent in ("price", "book", "times") else intents.ORDER.search(words)
    if not booking and not order and (unknown := _BOOKING_ID.search(words)):
        return _call("show_menu", text=f"You have no open booking {unknown[0].upper()}.")
    if intent in ("person", "book") and _NEGATION.search(words) and by_rules(words).category != "safety":
        rest = intents.read(" ".join(part for part in re.split(r"[.,;!]", words) if not _NEGATION.search(part)))
        if rest.intent in ("price", "person"):
            return _answer(rest, scene)
        return _call("show_menu", text="I’ve changed nothing. What would you like to do?")
    if intent == "person":
        return _call("ask_for_person")
    if order:
        return _about_order(reading, order[0].upper(), scene)
    if intent in ("refund", "order") or "order" in words.split():
        return _call("show_menu", text="Which order? Write its number, as in “where is A-1001?”.")
    if intent == "cancel":
        if booking and _commands(f"cancel( booking)? {booking.lower()}", words, scene):
            return _call("cancel_booking", booking_id=booking)
        if request := _request_to_withdraw(words, scene):
            return _call("withdraw_request", request_id=request)
    if intent == "move" and (booking or len(scene.booking_ids) == 1):
        return _times(words, booking_id=booking or scene.booking_ids[0])
    if intent in ("cancel", "move", "bookings") or booking:
        return _call("list_bookings")
    if intent == "hours":
        facts = (f"{name.capitalize()}: {fact}" for name, fact in scene.setup.facts.items())
        closed = (f"Closed: {days}" for days in rota.coming_closures(scene.setup, scene.now))
        return _call("show_menu", text="\n".join([f"Hours: {hours.say_hours(scene.setup)}", *closed, *facts]))
    return _about_repair(reading, scene)


def _request_to_withdraw(words: str, scene: Scene) -> str | None:
    verb = "(cancel|withdraw)" if tidy(scene.said).startswith("actually") else "withdraw"
    if len(scene.waiting_requests) == 1 and _commands(f"{verb} my request", words, scene):
        return scene.waiting_requests[0]
    return scene.last_request if _commands(f"{verb} (it|that)", words, scene) else None


def _about_order(reading: Reading, order: str, scene: Scene) -> Reply:
    if reading.intent != "refund" or _NEGATION.search(reading.words) or _ASKS_AFTER.search(reading.words):
        return _call("lookup_order", order_id=order)
    # The 2 of "it came 2 days ago" is no amount.
    asked_for = _ASKED_FOR.search(intents.ORDER.sub("ORDER", reading.words))
    amounts = [(amount, currency) for amount, currency in intents.amounts_in(reading.words) if currency or asked_for]
    amount, currency = amounts[0] if len(amounts) == 1 else (None, "")
    if amount is not None and _commands(_REFUND, intents.ORDER.sub("ORDER", reading.words), scene):
        return _call("refund_order", order_id=order, amount=float(amount), currency=currency)
    return _call("confirm_refund", order_id=order, amount=amount, currency=currency, reason=scene.said)


def _about_repair(reading: Reading, scene: Scene) -> Reply:
    words = reading.words
    subject = _CLOCK.sub(" ", _DAY.sub(" ", words))
    named = catalog.named_in(scene.setup, subject)
    if slot := _commanded_slot(reading, named, scene):
        return _call("book_repair", service_ids=named, slot_id=slot)
    if reading.intent == "price":
        return _call("lookup_service", query=subject if catalog.search(scene.setup, subject) else "")
    follows_on = scene.service_ids and len(catalog.words(subject)) <= 2
    wants_time = reading.intent in ("book", "times") or (subject != words and (named or follows_on))
    if wants_time and (named or scene.service_ids or reading.intent == "times"):
        return _times(words, service_ids=named)
    if wants_time:
        return (
            _call("lookup_service", query=subject) if catalog.search(scene.setup, subject) else _call("choose_service")
        )
    if named and len(catalog.words(subject)) <= 4:
        return _call("lookup_service", query=subject)
    return _call("show_menu", text="I can help with prices, bookings and orders. What would you like to do?")


def _commanded_slot(reading: Reading, named: list[str], scene: Scene) -> str | None:
    """The start, if the message is "book WORK DAY TIME" and not a word more."""
    if not named or not (command := _commands(_BOOK, reading.words, scene)):
        return None
    days, clocks = _DAY.findall(command["rest"]), _CLOCK.findall(command["rest"])
    work = _CLOCK.sub(" ", _DAY.sub(" ", command["rest"]))
    if len(days) != 1 or len(clocks) != 1 or not _spells_out(work, [scene.setup.services[id] for id in named]):
        return None
    try:
        day, minute = parse_day(days[0], scene.now.date()), parse_clock(clocks[0])
    except Refusal:
        return None
    # "At 3" means the afternoon, in a shop.
    afternoon = minute < 7 * 60 and not clocks[0].endswith("m") and not clocks[0].startswith("0")
    return calendar.slot_id(hours.at(day, minute + 12 * 60 * afternoon))


def _spells_out(work: str, services: list[Service]) -> bool:
    """Whether every word belongs to these services' names, and gives at least half of each."""
    said = set(catalog.all_words(work)) - _LINKING_WORDS
    known = {word for service in services for word in catalog.all_words(f"{service.name} {service.id}")}
    meant = [{word} if word in known else set(catalog.resembling(word, known)) for word in said]
    names = [set(catalog.words(service.name)) for service in services]
    return all(meant) and all(2 * len(name & set().union(*meant)) >= len(name) for name in names)


def _times(words: str, **job: Any) -> Reply:
    day = _DAY.search(words)
    part = next((part for part, pattern in _PARTS_OF_DAY.items() if re.search(pattern, words)), None)
    return _call("check_availability", day=day and day[0], only_that_day=bool(day), part_of_day=part, **job)


def _call(tool: str, **arguments: Any) -> Reply:
    given = {name: value for name, value in arguments.items() if value not in (None, "", []) and value is not False}
    return Reply({}, calls=(Call("stand-in", tool, to_json(given).decode()),), scripted=True)
