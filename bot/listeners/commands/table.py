"""Every subcommand of `/desk`. The help and docs/commands.md are made from this table."""

from functools import partial
from typing import NamedTuple

from bot.cards.roles import Role, may
from bot.listeners.commands import data, floor, opening, prices, settings, suggestions
from bot.listeners.commands.invocation import Handler, Invocation, opens
from bot.slack.blocks import Card, context, section
from bot.slack.text import escape
from shop.errors import Refusal
from shop.language.words import quoted, tidy
from shop.storage.tx import Tx


class Command(NamedTuple):
    name: str
    # Optional ones are in brackets.
    arguments: str
    role: Role
    summary: str
    run: Handler
    example: str = ""
    # What it does with no arguments, if it needs some: show the present value.
    bare: Handler | None = None

    @property
    def usage(self) -> str:
        return f"/desk {self.name} {self.arguments}".strip()

    @property
    def needs_arguments(self) -> bool:
        return bool(self.arguments) and not self.arguments.startswith("[")

    @property
    def explained(self) -> str:
        return self.summary + (f" For example: /desk {self.name} {self.example}" if self.example else "")


async def show_help(tx: Tx, call: Invocation) -> Card:
    if not tx.is_staff(call.user):
        return Card("`/desk` is for the workshop’s staff. For prices, bookings and orders, just send me a message.")
    wanted, blocks = tidy(call.text), []
    about = _mentioning(wanted) or suggestions.for_line(tx.setup, wanted, COMMANDS)
    for topic, commands in TOPICS.items():
        lines = [
            f"`{each.usage}` {escape(each.summary)}"
            + (f"\n      For example: `/desk {each.name} {escape(each.example)}`" if wanted and each.example else "")
            for each in commands
            if may(tx, call.user, each.role) and each.name in about
        ]
        blocks += [section("\n".join([f"*{topic}*", *lines]))] if lines else []
    if not blocks:
        raise Refusal(f"No subcommand of yours is about {quoted(wanted)}. /desk help lists them all.")
    return Card("What /desk can do", [*blocks, context("`/desk help WORD` narrows this list, and gives examples.")])


def _mentioning(words: str) -> list[str]:
    return [
        each.name
        for topic, commands in TOPICS.items()
        for each in commands
        if words in f"{topic} {each.name} {each.summary}".lower()
    ]


_mechanics, _services = opens("mechanics"), opens("services")
_closures, _tiers, _facts = opens("closures"), opens("tiers"), opens("facts")

# fmt: off
TOPICS: dict[str, list[Command]] = {
    "The day’s work": [
        Command("today", "", "staff", "Today’s jobs by mechanic.", floor.day),
        Command("day", "[DAY]", "staff", "Any day’s jobs.", floor.day, "Friday"),
        Command("waiting", "", "staff", "Requests, conversations, refunds to pay, and jobs that need sorting out.",
                opens("waiting")),
        Command("bikes", "", "staff", "The bikes that are in the shop.", opens("in_shop")),
        Command("unpaid", "", "staff", "Refunds still to be paid.", opens("unpaid")),
        Command("find", "WHAT", "staff", "A job by its id, or a customer by mention, name, phone or order.",
                floor.find, "Maya"),
        Command("walk-in", "[NAME]", "staff", "Book someone who is not in Slack.", floor.walk_in),
        Command("link", "ORDER @CUSTOMER", "staff", "Say whose an order is.", floor.link, "A-1001 @maya"),
        Command("help", "[WORD]", "anyone", "The subcommands that you may use.", show_help, "hours"),
    ],
    "Services and prices": [
        Command("services", "[WORD]", "staff", "List or search the services.", prices.services, "brake"),
        Command("service add", "[NAME PRICE TIME]", "admin", "Add a service, in a form.",
                prices.add_service, "Bike Wash $15 20 min"),
        Command("service edit", "SERVICE", "admin", "Change a service, in a form.",
                prices.edit_service, "Flat Repair", _services),
        Command("service remove", "SERVICE", "admin", "Stop offering a service.",
                prices.remove_service, "wheel-true", _services),
        Command("price", "SERVICE [AMOUNT]", "admin", "Change a price. Existing bookings keep theirs.",
                prices.price, "Flat Repair 25 plus parts", _services),
        Command("tiers", "", "admin", "List the customer tiers.", _tiers),
        Command("tier set", "NAME [DISCOUNT]", "admin", "Add or change a tier. Without a discount, a form opens.",
                prices.set_tier, "club 15%", _tiers),
        Command("tier give", "CUSTOMER TIER", "admin", "Put a customer in a tier.",
                prices.give_tier, "@maya member", _tiers),
        Command("tier remove", "NAME", "admin", "Remove a tier.", prices.remove_tier, "member", _tiers),
    ],
    "Hours and mechanics": [
        Command("hours", "DAYS HOURS", "admin", "Set the hours of those weekdays.",
                opening.set_hours, "Mon-Fri 9am-5:30pm, Sat 10-2, Sun closed", opening.show_hours),
        Command("time zone", "[ZONE]", "admin", "The shop’s time zone. Bookings keep their time of day.",
                opening.zone, "Europe/Berlin"),
        Command("close", "DAYS [HOURS] [REASON]", "admin", "Close the shop for some days, or part of one.",
                opening.close, "24-26 Dec Christmas", _closures),
        Command("reopen", "DAYS", "admin", "Undo a closure, and offer customers their time back.",
                opening.reopen, "24 Dec", _closures),
        Command("mechanics", "", "admin", "List the mechanics and their time off.", _mechanics),
        Command("mechanic add", "NAMES", "admin", "Add mechanics.", opening.add_mechanic, "Ada, Sam Lee", _mechanics),
        Command("mechanic remove", "NAME", "admin", "Remove a mechanic.", opening.remove_mechanic, "Tomo", _mechanics),
        Command("days off", "NAME [WEEKDAYS]", "admin", "A mechanic’s regular days off, or `none`.",
                opening.days_off, "Ines Mon, Sat", _mechanics),
        Command("sick", "NAME [DAYS]", "admin", "Mark a mechanic sick, today unless you say when.",
                opening.away, "Marek today to Wed", _mechanics),
        Command("away", "NAME [DAYS] [HOURS] [REASON]", "admin", "Give a mechanic time off.",
                opening.away, "Ines Friday 1pm-5pm dentist", _mechanics),
        Command("back", "NAME [DAYS]", "admin", "Undo time off: those days, or all that is left of the present one.",
                opening.back, "Ines Friday", _mechanics),
        Command("buffer", "[MINUTES]", "admin", "The gap kept between two jobs.", settings.BUFFER, "15 min"),
        Command("notice", "[HOURS]", "admin", "How soon a customer may book.", settings.NOTICE, "4"),
        Command("horizon", "[DAYS]", "admin", "How far ahead the calendar is open.", settings.HORIZON, "60"),
    ],
    "Approvals": [
        Command("limits", "", "admin", "Show both limits.", settings.limits),
        Command("limit booking", "[AMOUNT]", "admin", "Bookings above this need staff. 0 sends them all.",
                settings.BOOKING_LIMIT, "150"),
        Command("limit refund", "[AMOUNT]", "admin", "Refunds above this need staff. 0 sends them all.",
                settings.REFUND_LIMIT, "50"),
        Command("refund window", "[DAYS]", "admin", "Older orders need staff to refund.", settings.REFUND_WINDOW, "14"),
        Command("expiry", "[HOURS]", "admin", "The opening hours after which a request expires.", settings.EXPIRY, "8"),
    ],
    "People and channels": [
        Command("staff", "", "admin", "List the staff and admins.", settings.team),
        Command("staff add", "@PEOPLE", "admin", "Let people decide requests and work on jobs.",
                partial(settings.add_members, "staff"), "@tom", settings.team),
        Command("staff remove", "@PEOPLE", "admin", "Take people off the staff.",
                partial(settings.remove_members, "staff"), "@tom", settings.team),
        Command("admins", "", "admin", "List the admins and staff.", settings.team),
        Command("admin add", "@PEOPLE", "admin", "Let people use every subcommand.",
                partial(settings.add_members, "admins"), "@ana", settings.team),
        Command("admin remove", "@PEOPLE", "admin", "Remove admins. The last one stays.",
                partial(settings.remove_members, "admins"), "@ana", settings.team),
        Command("channels", "", "admin", "List the help channels.", settings.channels),
        Command("channel add", "#CHANNELS", "admin", "Have the desk answer every message in a channel.",
                settings.add_channels, "#general", settings.channels),
        Command("channel remove", "#CHANNELS", "admin", "Have the desk answer only mentions there.",
                settings.remove_channels, "#bike-help", settings.channels),
    ],
    "The shop": [
        Command("setup", "", "admin", "Set the shop up step by step, in forms.", opens("setup")),
        Command("settings", "", "admin", "Show the main settings.", settings.overview),
        Command("name", "[NAME]", "admin", "The shop’s name.", settings.name, "Spoke & Chain"),
        Command("currency", "[CODE]", "admin", "The shop’s currency. Set it before any service.",
                settings.currency, "USD"),
        Command("facts", "", "admin", "List what the desk may quote.", _facts),
        Command("fact set", "NAME TEXT", "admin", "Add or change a fact. `address` also goes on receipts.",
                settings.set_fact, "parking Free behind the shop", _facts),
        Command("fact remove", "NAME", "admin", "Remove a fact.", settings.remove_fact, "warranty", _facts),
        Command("pause", "", "admin", "Stop the desk answering, and pass customers to staff.", settings.pause),
        Command("resume", "", "admin", "End a pause.", settings.resume),
    ],
    "Records": [
        Command("report", "[PERIOD]", "admin", "Figures for `week`, `month`, `last week`, `March` or some days.",
                data.report, "last week"),
        Command("import", "[WHAT]", "admin", "How to load services, orders, customers or closures from a file.",
                data.how_to_import),
        Command("export", "WHAT", "admin", "A CSV file of `services`, `customers`, `bookings`, `refunds` or `audit`.",
                data.export, "bookings"),
        Command("audit", "", "admin", "The latest changes, and who made them.", opens("audit")),
        Command("forget", "CUSTOMER", "admin", "Erase a customer’s conversations and details. The amounts stay.",
                data.forget_customer, "@maya"),
    ],
}
# fmt: on

COMMANDS = {command.name: command for commands in TOPICS.values() for command in commands}

# What people type instead.
ALIASES = {
    "tomorrow": "day tomorrow",
    "zone": "time zone",
    "job": "find",
    "customer": "find",
    "closures": "close",
    "time off": "away",
    "service list": "services",
    "price list": "services",
    "service price": "price",
    "booking limit": "limit booking",
    "refund limit": "limit refund",
}
# With arguments these only get a suggestion: “closures tomorrow” is a question, and “day off Ines Friday” may be
# about one Friday or all of them.
ONLY_ALONE = ("closures", "day off", "off day")
