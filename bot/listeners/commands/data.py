"""The subcommands that hand records out, and the one that erases them."""

import re
from datetime import date, timedelta

from bot.cards.reports import SendReport
from bot.cards.transfers import SendExport
from bot.cards.wording import when, who
from bot.listeners import forget
from bot.listeners.commands import arguments, dates
from bot.listeners.commands.invocation import Invocation
from bot.slack.blocks import Card
from bot.slack.place import Place
from shop import customers, hours
from shop.errors import Refusal
from shop.files import exports
from shop.language.days import STRETCH, date_readings, length_of, parse_days, repeats_every
from shop.language.words import quoted, tidy
from shop.storage.tx import Tx

LONGEST_REPORT_DAYS = 366


async def export(tx: Tx, call: Invocation) -> Card:
    wanted = tidy(call.text)
    what = next((each for each in exports.KINDS if each in (wanted, f"{wanted}s")), None)
    if not what:
        raise Refusal(f"There is no export {quoted(call.text)}. There are: {', '.join(exports.KINDS)}.")
    SendExport(to=Place(user=call.user), what=what).queue(tx)
    tx.audit(call.user, "export.sent", what)
    return Card(f"The {what} file is on its way to your DM with me.")


async def how_to_import(tx: Tx, call: Invocation) -> Card:
    return Card(
        "Drop the file in your DM with me: services, orders or customers as CSV or XLSX, or closures as ICS. "
        "I show what would change, and wait for your *Confirm*."
    )


async def report(tx: Tx, call: Invocation) -> Card:
    first, last = _period(tidy(call.text).removeprefix("this ") or "week", tx.local.date())
    if last < first:
        raise Refusal(f"{hours.say_day(first)} is still to come, so there is nothing to report since then.")
    if (last - first).days >= LONGEST_REPORT_DAYS:
        raise Refusal(f"A report covers up to {LONGEST_REPORT_DAYS} days.")
    SendReport(to=Place(user=call.user), first=first, last=last).queue(tx)
    days = f"{hours.say_day(first)} to {hours.say_day(last)} {last.year}"
    return Card(f"The report for {days} is on its way to your DM with me.")


async def forget_customer(tx: Tx, call: Invocation) -> Card:
    customer = await arguments.customer(tx, call.text)
    name = await who(tx, customer)
    email = "" if await customers.is_walk_in(tx, customer) else call.email_of(customer)
    erased = await forget.forget(tx, customer, email, call.user)
    lines = [
        f"*Forget {name}?* This cannot be undone.",
        "It erases their conversations, bikes and contact details, and the text on their bookings and refunds. "
        "The amounts stay.",
    ]
    if erased.cancelled:
        lines.append("It cancels " + "; ".join(f"{each.id}, {when(each.plan)}" for each in erased.cancelled) + ".")
    if erased.orders:
        lines.append(f"Orders that will no longer be theirs: {len(erased.orders)}.")
    if owed := [refund.shown for refund in erased.refunds if refund.status == "approved"]:
        lines.append(f"They are still owed {' and '.join(owed)}, which stays in `/desk unpaid`.")
    call.confirm(Card("\n".join(lines)))
    return Card(f"Forgotten: {name}. Messages in Slack itself, and earlier backups and exports, are not changed.")


def _period(words: str, today: date) -> tuple[date, date]:
    if recent := re.fullmatch(rf"(?:the )?(?:last|past) ({STRETCH})", words):
        return min(today, today - length_of(recent[1]) + timedelta(days=1)), today
    if re.fullmatch(r"20\d\d", words):
        return date(int(words), 1, 1), date(int(words), 12, 31)
    match words.split():
        case ["since", *day] if day:
            return dates.nearby_days(" ".join(day), today, ahead=0)[0], today
        case ["year"]:
            return _period(str(today.year), today)
        case ["last", "year"]:
            return _period(str(today.year - 1), today)
        case ["next", "month"]:
            return _period("month", today.replace(day=1) + timedelta(days=31))
        case ["week"]:
            return parse_days("this week", today)
        case ["month"]:
            first = today.replace(day=1)
            return first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
        case ["last", "month"]:
            return _period("month", today.replace(day=1) - timedelta(days=1))
    if re.fullmatch(r"[a-z]+( \d{4})?", words) and date_readings(f"1 {words}"):
        return _period("month", dates.nearby_days(f"1 {words}", today, ahead=0)[0])
    # A report also counts what is booked, so a date a little way off is the coming one: two months, in a year.
    return dates.nearby_days(words, today, ahead=repeats_every(words) // 6 if re.search(r"\d", words) else 0)
