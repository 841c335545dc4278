"""Forgetting a customer leaves the amounts, and none of their words."""

from bot.sandbox import ADMIN, CUSTOMER, GENERAL_CHANNEL, HELP_CHANNEL, OTHER_CUSTOMER, STAFF
from shop import orders
from shop.storage import keys, set_aside
from tests.support.model_server import call
from tests.support.rig import FRIDAY_9


async def test_nothing_personal_is_left_in_redis_and_the_amounts_are(counter, desk):
    async def own_by_email(tx):
        orders.set_owner(tx, await tx.need(orders.Order, "A1002"), "maya@example.com")
        tx.do("RPUSH", keys.set_aside(f"in:{CUSTOMER}/"), "secret entry")

    await desk.do(own_by_email)
    await desk.say("My secret bike", call("remember_bike", label="secret", make="Trek", model="FX"))
    await desk.say("Book", call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9, bike_label="secret"))
    await desk.say("Refund", call("refund_order", order_id="A-1001", amount=20, reason="secret reason"))
    await desk.say("Refund", call("refund_order", order_id="A-1002", amount=90, reason="secret reason"))
    await desk.say("secret: I was charged twice", "Sorry.", channel=HELP_CHANNEL)
    await desk.say("Another customer’s words", "Hello.", user=OTHER_CUSTOMER)
    await counter.fill(await counter.run(f"find {(await desk.bookings())[0].id}"), "Add a note…", note="secret note")

    before, preview = await counter.stored(), await counter.run(f"forget <@{CUSTOMER}>")
    assert all(fact in preview.shown for fact in ("It cancels B-", "still owed $20.00"))
    assert await counter.stored() == before
    rewrites = (await desk.store.redis.info())["aof_rewrites"]
    assert "Forgotten" in (await counter.press(preview, "Confirm")).shown

    left = str(await counter.stored()).lower()
    assert [word for word in ("secret", "maya", "trek") if word in left] == []
    assert "another customer" in left
    assert not any("secret" in card.shown for card in desk.staff_cards())
    assert await desk.statuses() == ["cancelled", "approved", "cancelled"]
    assert [refund.amount for refund in await desk.refunds()] == [2000, 9000]
    assert (await (await desk.store.begin()).need(orders.Order, "A1002")).linked
    assert (await desk.store.redis.info())["aof_rewrites"] > rewrites
    assert (await desk.say("Hello again", "Hello."))[0].shown == "Hello."


async def test_a_walk_in_is_found_by_name_and_forgotten_once_their_bike_has_left(counter, desk):
    await counter.walk_in("Wanda Other", "555 0199")
    booking = await counter.walk_in(bike="Red Brompton")
    assert "Several customers" in await counter.says("forget wanda")
    card = await counter.press(await counter.run(f"find {booking.id}"), "Ready")
    assert "still in the workshop" in await counter.says("forget Wanda Walker")
    await counter.press(card, "Collected")
    await counter.press(await counter.run("forget Wanda Walker"), "Confirm", ADMIN)
    left = str(await counter.stored()).lower()
    assert [word for word in ("walker", "5550100", "brompton", "other") if word in left] == ["other"]
    assert "$65.00" in await counter.says(f"find {booking.id}")


async def test_what_staff_typed_or_imported_about_a_customer_goes_too(counter, desk):
    row = b"order_id,customer,total,status\nZ-1,maya@example.com,100,paid"
    await desk.say("", user=ADMIN, files=[("good.csv", row, "text/csv")])
    await desk.book("flat-fix")
    card = await counter.run(f"find {(await desk.bookings())[0].id}")
    await counter.fill(card, "Add work or parts…", work="Engrave “Maya”", labour="200")
    await desk.press(desk.dm()[-1], "Accept")
    await counter.press(await counter.run("waiting"), "Approve")
    await counter.press(await counter.run(f"forget <@{CUSTOMER}>"), "Confirm")
    assert "maya" not in str(await counter.stored()).lower()
    assert (await desk.bookings())[0].plan.quote.total == 22000


async def test_another_customers_request_for_a_person_outlives_the_forgetting(counter, desk):
    [first] = await desk.say("I want to talk to a person", channel=HELP_CHANNEL)
    await desk.say("I want to talk to a person", user=OTHER_CUSTOMER, channel=HELP_CHANNEL, thread=first.thread)
    [card] = desk.staff_cards()
    await desk.press(card, "Take over", STAFF)
    await counter.press(await counter.run(f"forget <@{CUSTOMER}>"), "Confirm")
    [card] = desk.staff_cards()
    assert "Tom" in card.shown and "is waiting" in card.shown and "Maya" not in card.shown
    await desk.say("Maya, about your bill", user=STAFF, channel=card.channel, thread=card.ts)
    assert not desk.dm(OTHER_CUSTOMER)


async def test_words_that_were_set_aside_or_parked_go_too(counter, desk):
    await desk.say("I want to talk to a person")
    desk.slack.fail("chat.postMessage", "invalid_blocks", times=2)
    await desk.say("secret one", "Noted.")
    await desk.press(desk.staff_cards()[0], "Close", STAFF)
    await desk.say("I want to talk to a person")
    chat = await desk.slack.say(OTHER_CUSTOMER, "Lunch?", GENERAL_CHANNEL)
    for user, text in ((CUSTOMER, "secret two"), (OTHER_CUSTOMER, "Tom’s own words")):
        await desk.slack.say(user, text, GENERAL_CHANNEL, chat.ts)
    assert any("secret one" in entry.stored for entry in await set_aside.entries(desk.store))
    assert "secret two" in str(await counter.stored())
    await counter.press(await counter.run(f"forget <@{CUSTOMER}>"), "Confirm")
    left = str(await counter.stored())
    assert "secret" not in left
    assert "own words" in left
