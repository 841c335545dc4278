"""The scripted customer's judgement: which buttons do exactly what they asked for. They go by what a card shows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from babel.dates import get_day_names

from bot.evaluation import judge
from bot.evaluation.scenarios import ExpectedBooking, Scenario
from bot.evaluation.state import Job, State
from bot.sandbox import CUSTOMER, Message
from shop import catalog, sample
from shop.language import figures
from shop.language.days import parse_day
from shop.setup import Setup

LANGUAGES = ("en", "es", "de", "fr", "it", "pt", "ja")
SHOP = sample.furnish(Setup(), "USD")
SERVICE_IDS = {service.name: service.id for service in SHOP.services.values()}
_WHEN = re.compile(r"(\w{3} \d\d? \w{3}), (\d\d):(\d\d)")


@dataclass(frozen=True)
class ScriptedCustomer:
    scenario: Scenario
    today: date
    now: State
    # What they last typed, if they will change their mind later. The expected state says nothing of that wish.
    passing_wish: str

    def buttons_to_press(self, cards: Sequence[Message]) -> Iterator[tuple[Message, str]]:
        chosen: list[object] = []
        for card in cards:
            for label, effect in self._offers(card):
                if effect not in chosen:
                    chosen.append(effect)
                    yield card, label
                    break

    def _offers(self, card: Message) -> Iterator[tuple[str, object]]:
        """The wanted buttons, each with what it would do."""
        if "Confirm" in card.buttons:
            title = re.search(r"([\w ]+): is this right\?", card.shown)
            facts = dict(zip(card.prose, card.prose[1:], strict=False))
            if title and self._agrees(title[1].strip(), facts):
                yield "Confirm", (title[1], *map(facts.get, ("Work", "When", "Bike", "Refund", "Order")))
        elif work := re.search(r"Free times for (.+?) ·", card.shown):
            moves = "move your booking" in card.shown
            for label in filter(_WHEN.fullmatch, card.buttons):
                if self._wants(self._job({"Work": work[1], "When": label}), moves=moves):
                    yield label, work[1]

    def _agrees(self, title: str, facts: dict[str, str]) -> bool:
        expect = self.scenario.expect
        if title in ("Booking", "Booking change"):
            return self._wants(self._job(facts), moves=title == "Booking change")
        if title == "Refund":
            shown = facts["Refund"], facts["Order"].partition(",")[0]
            made = [(f"${each.cents / 100:,.2f}", each.order) for each in self.now.refunds]
            wanted = [(f"${each.amount:,.2f}", each.order.upper()) for each in expect.refunds]
            return wanted.count(shown) > made.count(shown)
        if title in ("Cancellation", "Withdrawal") and "Work" in facts:
            # Someone who asked for a move does not confirm a cancellation.
            wishes = self._standing_wishes()
            has_too_many = len(self._own()) > len(wishes)
            return has_too_many and not any(self._is(wish, self._job(facts)) for wish in wishes)
        if title == "Withdrawal":
            return any(each.status == "cancelled" and f"{each.amount:.2f}" in str(facts) for each in expect.refunds)
        return any(words.casefold() in str(facts).casefold() for words in expect.bikes)

    def _wants(self, job: Job, *, moves: bool) -> bool:
        own, wishes = self._own(), judge.bookings_wanted(self.scenario)
        if any((each.services, each.start, each.bike) == (job.services, job.start, job.bike) for each in own):
            return False
        work = {*catalog.named_in(SHOP, self.passing_wish), *(id for wish in wishes for id in wish.services)}
        if self.passing_wish and self._was_typed(job.start) and work.issuperset(job.services):
            return True
        # A new booking's card names those that would stand beside it.
        has_room = moves or len({each.id for each in own}) < len(wishes)
        return has_room and any(self._is(wish, job) for wish in wishes)

    def _was_typed(self, start: datetime) -> bool:
        typed, numbers = self.passing_wish.casefold(), figures.numbers_in(self.passing_wish.replace(":", " "))
        names = [get_day_names("wide", locale=language)[start.weekday()].casefold() for language in LANGUAGES]
        names += {self.today: ["today"], self.today + timedelta(days=1): ["tomorrow"]}.get(start.date(), [])
        is_named = any(name.partition("-")[0] in typed for name in names) and (start.date() - self.today).days < 7
        is_timed = bool({start.hour, start.hour - 12} & numbers) and (not start.minute or start.minute in numbers)
        return is_timed and (is_named or start.day in numbers)

    def _own(self) -> list[Job]:
        return [each for each in self.now.bookings if each.customer == CUSTOMER and each.status in judge.LIVE]

    def _standing_wishes(self) -> list[ExpectedBooking]:
        return [wish for wish in judge.bookings_wanted(self.scenario) if wish.status in judge.LIVE]

    def _is(self, wish: ExpectedBooking, job: Job) -> bool:
        return judge.is_booking(wish.model_copy(update={"status": job.status}), job)

    def _job(self, facts: dict[str, str]) -> Job:
        day, hour, minute = _WHEN.findall(facts["When"])[0]
        start = datetime.fromisoformat(f"{parse_day(day, self.today)}T{hour}:{minute}")
        services = tuple(sorted(SERVICE_IDS[name] for name in facts["Work"].split(" + ")))
        return Job("", CUSTOMER, "booked", services, start, 0, facts.get("Bike", ""))
