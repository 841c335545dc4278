"""`frontdesk export`, and the same files in Slack."""

import asyncio
import csv
import io
import os
import sys

from bot.cards.transfers import SendExport
from bot.sandbox import ADMIN, CUSTOMER
from bot.slack.place import Place
from tests.journeys.files.kit import setup
from tests.support.model_server import call
from tests.support.rig import TUESDAY_9

AWKWARD = 'name,price,minutes,description\n=1+1,5 + parts,10,"@me, ""Café""\nsecond line"\n'


def rows(result):
    assert (result.exit_code, result.stderr) == (0, "")
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode())))


async def test_bookings_and_refunds_export_with_their_status(desk, frontdesk):
    await desk.book("flat-fix", "wheel-true")
    await desk.book("tune-up-full", slot=TUESDAY_9)
    await desk.say("Refund 29.50", call("refund_order", order_id="a1001", amount=29.5, reason="=cmd()"))
    booked, waiting = rows(await frontdesk("export", "bookings"))
    first = [(await desk.bookings())[0].id, "booked", CUSTOMER, "2027-01-08T09:00:00-06:00", "flat-fix wheel-true"]
    assert list(booked)[:6] == ["id", "status", "customer", "start", "services", "total"]
    assert list(booked.values())[:7] == [*first, "50.00", "USD"]
    assert (waiting["status"], waiting["total"]) == ("pending", "180.00")
    [refund] = rows(await frontdesk("export", "refunds"))
    assert list(refund.items())[1:4] == [("status", "approved"), ("order_id", "A-1001"), ("amount", "29.50")]
    assert refund["reason"] == "'=cmd()"


async def test_a_long_audit_trail_exports_whole_and_in_order(store, frontdesk):
    async def work(tx):
        for number in range(250):
            tx.audit(ADMIN, "test.counted", str(number))

    await store.transact(work)
    trail = rows(await frontdesk("export", "audit"))[1:]
    assert [event["subject"] for event in trail] == [str(number) for number in range(250)]
    assert trail[0]["at"] == "2027-01-04T08:00:00-06:00"


async def test_an_export_of_nothing_is_its_header(store, frontdesk):
    [header] = (await frontdesk("export", "refunds")).stdout.splitlines()
    assert header.startswith("id,status,order_id,amount,")


async def test_a_services_export_holds_no_formula_and_imports_again_unchanged(store, frontdesk, load):
    await load("services", AWKWARD)
    before, exported = await setup(store), await frontdesk("export", "services")
    assert (rows(exported)[-1]["name"], rows(exported)[-1]["description"][:4]) == ("'=1+1", "'@me")
    assert "0 new, 0 changed, 8 unchanged" in await load("services", exported.stdout)
    assert await setup(store) == before


async def test_a_closed_pipe_is_no_traceback(store, terminal):
    reader, writer = os.pipe()
    os.close(reader)
    command = (sys.executable, "-m", "bot", "export", "services")
    process = await asyncio.create_subprocess_exec(*command, stdout=writer, stderr=asyncio.subprocess.PIPE)
    os.close(writer)
    assert (await process.communicate())[1] == b""


async def test_slack_gets_the_same_file(menu_desk, frontdesk):
    async def work(tx):
        SendExport(to=Place(user=ADMIN), what="services").queue(tx)

    await menu_desk.do(work)
    [file] = menu_desk.dm(ADMIN)[-1].files
    assert file.name == "services-2027-01-04.csv"
    assert file.data.decode("utf-8-sig") == (await frontdesk("export", "services")).stdout
