"""Every feature, used once each as its users would use it."""

from datetime import timedelta

from bot import tools
from bot.conversation.memory import Thread
from bot.listeners.commands.table import COMMANDS
from bot.sandbox import ADMIN, CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from bot.slack.place import Place
from shop import approvals, bookings, calendar, estimates, hours, requests
from tests.benchmark import shops
from tests.benchmark.acks import probing
from tests.benchmark.stage import PATIENCE_SECONDS, Wrong
from tests.support.model_server import call

EXPORTS = ("services", "bookings", "refunds", "audit")
PROBES_PER_SECOND = 30
# What Slack's pickers make of the names in the subcommands' examples.
PICKED = {
    "@maya": f"@{CUSTOMER}",
    "@tom": f"@{OTHER_CUSTOMER}",
    "@ana": f"@{STAFF}",
    "#general": f"#{GENERAL_CHANNEL}",
    "#bike-help": f"#{HELP_CHANNEL}",
}


class Tour:
    """Each use returns the desk's answer, which is shown beside its time, since a refusal is quick too."""

    def __init__(self, stage, services, orders):
        self.stage, self.slack = stage, stage.slack
        self.services, self.orders = services, orders
        self.usages, self.answers, self.acks = {}, {}, {}

    async def take(self):
        await self._tools()
        for user, whose in ((CUSTOMER, "a customer's"), (STAFF, "staff's")):
            await self._time(f"Home, {whose}", self._home(user))
        await self._files()
        await self._commands()

    async def _time(self, name, use, *, probed=False):
        async def keep_answer():
            if probed:
                async with probing(self.slack, PROBES_PER_SECOND) as self.acks[name]:
                    self.answers[name] = await use
            else:
                self.answers[name] = await use

        self.usages[name] = await self.stage.usage_of(keep_answer())

    async def _tools(self):
        store, tool = self.stage.store, self._tool
        tx = await store.begin()
        last_day = calendar.bookable(tx)[1]
        day = hours.next_open(tx.setup, hours.at(last_day - timedelta(days=2), 0)).date()
        early, late = hours.at(day, 10 * 60), hours.at(day, 12 * 60)

        async def estimate(tx):
            booking = await bookings.own(tx, CUSTOMER, None)
            sent = await estimates.revise(tx, booking, [], parts=500, by=STAFF)
            return {"booking_id": booking.id, "estimate": sent.id}

        async def offer(tx):
            [request] = await requests.open_for(tx, CUSTOMER)
            await approvals.decide(tx, request.id, STAFF, approve=False, offer=late)
            return request.id

        await tool("lookup_service", query="brake adjustmnt")
        await tool("check_availability", service_ids=["tune-up-full"])
        await tool("choose_service")
        for plain in ("show_menu", "menu_buttons", "show_facts"):
            await tool(plain)
        await tool("remember_bike", label="commuter", make="Trek", model="FX")
        await tool("recall_bikes")
        await tool("book_repair", service_ids=["flat-fix"], slot_id=calendar.slot_id(early))
        await tool("list_bookings")
        await tool("move_booking", slot_id=calendar.slot_id(late))
        booking = await bookings.own(await store.begin(), CUSTOMER, None)
        await tool("move_or_book", booking_id=booking.id)
        await tool("keep_booking", booking_id=booking.id)
        await tool("send_calendar_file", booking_id=booking.id)
        await tool("decline_estimate", **await store.transact(estimate))
        await tool("accept_estimate", **await store.transact(estimate))
        await tool("change_work", service_id="wheel-true", how="add")
        await tool("cancel_booking")
        overhaul = {"service_ids": ["tune-up-full"], "slot_id": calendar.slot_id(early)}
        await self._use_tool("book_repair", overhaul)
        await tool("withdraw_request")
        await self._use_tool("book_repair", overhaul)
        await tool("accept_offer", request_id=await store.transact(offer))
        await tool("lookup_order", order_id="A-1001")
        await tool("list_orders")
        await tool("confirm", calling="refund_order", arguments={"order_id": "A-1001"})
        await tool("refund_order", order_id="A-1001", amount=30)
        await tool("ask_for_person")

    async def _tool(self, name, **arguments):
        await self._time(f"Tool `{name}`", self._use_tool(name, arguments))
        thread = await (await self.stage.store.begin()).need(Thread, Place(user=CUSTOMER).key)
        if failed := [each for each in thread.messages if '{"error":' in (each.get("content") or "")]:
            raise Wrong(f"{name} failed: {failed[0]['content']}")

    async def _use_tool(self, name, arguments):
        dm = self.slack.dm(CUSTOMER)
        if tools.registry()[name].button_only:
            await self.slack.press_tool(CUSTOMER, self.slack.messages(dm)[-1], name, **arguments)
        else:
            self.stage.model.script(call(name, **arguments))
            await self.slack.say(CUSTOMER, "Go ahead")
        await self.stage.settle()
        return self.slack.messages(dm)[-1].shown

    async def _home(self, user):
        await self.slack.open_home(user)
        return (await self.slack.until(lambda: self.slack.home(user))).shown

    async def _files(self):
        stage, cli = self.stage, self.stage.command
        for what in EXPORTS:
            await self._time(f"`frontdesk export {what}`", self._export(what))
        await self._time("`frontdesk backup`", cli("backup", "shop.backup"), probed=True)
        await self._time("`frontdesk restore`", cli("restore", "shop.backup", "--overwrite"))
        today = (await stage.store.begin()).local.date()
        for kind, (suffix, write) in {
            "services": ("csv", lambda edition: services_file(self.services, edition)),
            "orders": ("csv", lambda edition: orders_file(self.orders, edition)),
            "closures": ("ics", lambda edition: closures_file(today + timedelta(days=30 + 7 * edition))),
        }.items():
            (stage.folder / (name := f"{kind}.{suffix}")).write_bytes(write(1))
            await self._time(f"`frontdesk import {kind}`", cli("import", kind, name), probed=kind == "orders")
            await self._time(f"Import of {kind} dropped in Slack", self._drop(name, write(2)), probed=kind == "orders")

    async def _export(self, what):
        lines = (await self.stage.command("export", what)).count("\n")
        return f"Rows: {lines - 1:,}"

    async def _drop(self, name, data):
        slack = self.slack
        await slack.say(ADMIN, "", files=[(name, data, "text/plain")])

        def settled():
            card = slack.messages(slack.dm(ADMIN))[-1]
            return card.from_bot and "⏳" not in card.text and card

        preview = await slack.until(settled, 5 * PATIENCE_SECONDS)
        await slack.press(ADMIN, preview, "Confirm")
        outcome = await slack.until(lambda: (card := settled()) and not card.buttons and card, 5 * PATIENCE_SECONDS)
        if "Imported" not in outcome.text:
            raise Wrong(outcome.shown)
        return outcome.text

    async def _commands(self):
        today = (await self.stage.store.begin()).local.date()
        lines = [
            f"day {today + timedelta(days=3)}",
            "find Rider",
            f"report {today} to {today + timedelta(days=90)}",
            *(f"export {what}" for what in EXPORTS),
            f"close {today + timedelta(days=7)} to {today + timedelta(days=13)}",
            *(f"{each.name} {each.example}".strip() for each in COMMANDS.values()),
        ]
        for line in dict.fromkeys(lines):
            await self._time(f"`/desk {line}`", self._command(f"/desk {line}"), probed=line == "export audit")

    async def _command(self, line):
        slack = self.slack
        answer = await slack.command(ADMIN, " ".join(PICKED.get(word, word) for word in line.split()))
        if not answer:
            form = slack.modal(ADMIN)
            slack.close_modal(ADMIN)
            return f"Form: {form.title}"
        if "Confirm" in answer.buttons:
            await slack.press(ADMIN, answer, "Confirm")
        await self.stage.settle()
        return slack.ephemerals(ADMIN)[-1].shown


def services_file(count, edition):
    rows = (f"s{number},{shops.service_name(number)},{30 + edition}.00,30" for number in range(7, count + 7))
    return "\n".join(["id,name,price,minutes", *rows]).encode()


def orders_file(count, edition):
    rows = (f"F{edition}-{number},buyer{number // 3}@example.com,129.00,paid" for number in range(count))
    return "\n".join(["order_id,customer,total,status", *rows]).encode()


def closures_file(first):
    dates = (f"DTSTART;VALUE=DATE:{first:%Y%m%d}", f"DTEND;VALUE=DATE:{first + timedelta(days=2):%Y%m%d}")
    event = ("BEGIN:VEVENT", f"UID:{first}", "SUMMARY:Stocktaking", *dates, "END:VEVENT")
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *event, "END:VCALENDAR", ""]).encode()
