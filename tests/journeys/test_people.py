"""Triage, and handing a conversation to a person."""

import asyncio

import pytest

from bot.agent.safety_net import by_rules
from bot.sandbox import CUSTOMER, HELP_CHANNEL, OTHER_CUSTOMER, OTHER_STAFF, STAFF, STAFF_CHANNEL
from bot.sandbox.things import BOT_USER
from tests.support.model_server import Hold, Raw, call
from tests.support.rig import FRIDAY_14

PHOTO = ("crack.png", b"\x89PNG a crack", "image/png")


@pytest.fixture
async def card(desk):
    """The staff card of a customer who has sent a photo and asked for a person, in opening hours."""
    await desk.wait("2027-01-04T10:00")
    await desk.say("Look at this", "What am I looking at?", files=[PHOTO])
    await desk.say("I am worried about it", call("ask_for_person", summary="Worried about a mark"))
    return desk.staff_cards()[-1]


async def reply(desk, card, text, user=STAFF, **more):
    """Writes under the card. Returns what reached the customer."""
    before = len(desk.dm())
    await desk.say(text, user=user, channel=STAFF_CHANNEL, thread=card.ts, **more)
    return desk.dm()[before:]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("My brakes don’t work", "safety"),
        ("there's a crack in the frame", "safety"),
        ("the battery gets really hot", "safety"),
        ("my fork broke", "safety"),
        ("the brakes barely stop me", "safety"),
        ("cracked seat tube", "safety"),
        ("I broke a spoke", "other"),
        ("my battery is not hot", "other"),
        ("the battery isn't swollen or leaking", "other"),
        ("no cracks in the frame", "other"),
        ("the brakes are not spongy", "repair"),
        ("the battery is not hot but it is swollen", "safety"),
        ("I'm not sure if the frame is cracked", "safety"),
        ("not good, the frame is cracked", "safety"),
        ("the battery won't stop smoking", "safety"),
        ("the brakes are not working", "safety"),
        ("I have no brakes", "safety"),
        ("I was charged twice", "billing"),
        ("I see two charges on my card", "billing"),
        ("I was charged $80 but quoted $65", "billing"),
        ("There is a payment that I don't recognise", "billing"),
        ("Is there an extra charge for Saturdays?", "other"),
        ("I want to complain about the last repair", "complaint"),
        ("How much is a brake bleed?", "repair"),
        ("Can I charge the battery there?", "other"),
        ("Where is A-1001?", "order"),
        ("Refund 30 dollars on A-1001", "refund"),
    ],
)
def test_the_rule_table_sorts_common_messages(text, category):
    assert by_rules(text).category == category


async def test_the_models_triage_reaches_staff_only_when_it_matters(desk):
    await desk.say("hello", "Hello!")
    assert not desk.staff_cards()
    desk.model.triage = lambda request: {"category": "safety", "priority": "urgent", "summary": "No brakes"}
    await desk.say("Meine Bremsen versagen", "Bitte nicht fahren!", user=OTHER_CUSTOMER, files=[PHOTO])
    [card] = desk.staff_cards()
    assert all(fact in card.shown for fact in ("Safety fault", "urgent", "No brakes", "Meine Bremsen versagen"))
    assert desk.under(card)[0].files[0].data == PHOTO[1]


async def test_triage_rides_with_a_call_or_a_verdict_and_then_costs_no_call(desk):
    desk.model.verdict = {"supported": True, "category": "repair"}
    await desk.say("My gears skip", "I see.")
    await desk.say("Mi hanno addebitato due volte", call("lookup_order", order_id="A-1001", triage="billing"))
    await desk.say("Where is my order?", call("lookup_order", order_id="A-1001", triage="order"))
    assert not desk.model.triage_requests
    assert "Billing dispute" in desk.staff_cards()[0].shown


async def test_triage_that_has_to_be_asked_for_sees_the_conversation(desk):
    await desk.say("Can I come on Friday at 9?", "Shall I book it?")
    await desk.say("Yes, that time, please go ahead", "Which service?")
    assert "Can I come on Friday at 9?" in desk.model.triage_requests[-1].text


async def test_a_fault_that_only_the_model_can_read_gets_the_warning(desk):
    [answer] = await desk.say("Der Akku raucht", call("lookup_service", triage="safety"))
    assert "don’t ride it" in answer.shown
    assert "Don’t charge the battery" in answer.shown
    assert "Safety fault" in desk.staff_cards()[0].shown


async def test_slow_triage_does_not_delay_the_answer_and_its_priority_joins_the_card(desk):
    released = asyncio.Event()

    async def triage(request):
        await released.wait()
        return {"category": "repair", "priority": "high", "summary": "Needs it for work"}

    desk.model.triage = triage
    desk.model.script(call("book_repair", service_ids=["tune-up-full"], slot_id="2027-01-08T09:00"))
    await desk.slack.say(CUSTOMER, "Book it")
    await desk.slack.until(lambda: desk.dm() and desk.staff_cards())
    released.set()
    await desk.settle()
    assert "Priority: 🟠 high" in desk.staff_cards()[0].shown


async def test_failed_triage_falls_back_on_the_rules_and_spoils_no_answer(desk):
    desk.model.triage = lambda request: Raw(401, {})
    assert await desk.say("My fork is cracked", "Please do not ride it.")
    assert "Safety fault" in desk.staff_cards()[0].shown


async def test_staff_get_the_summary_the_conversation_and_the_photos(desk, card):
    assert "Worried about a mark" in card.shown
    transcript, photo = desk.under(card)
    assert "Desk: What am I looking at?" in transcript.shown
    assert photo.files[0].data == PHOTO[1]
    assert "Someone will answer you here" in desk.dm()[-1].shown


async def test_only_the_replies_of_whoever_took_over_reach_the_customer(desk, card):
    assert not await reply(desk, card, "looks like paint to me")
    assert "did not see that" in desk.whisper(STAFF)
    await desk.press(card, "Take over", OTHER_CUSTOMER)
    assert "Only staff" in desk.whisper(OTHER_CUSTOMER)
    await desk.press(card, "Take over", STAFF)
    assert not await reply(desk, card, "not this one again", OTHER_STAFF)
    assert not await reply(desk, card, "// I'll check the warranty")
    words, photo = await reply(desk, card, "It is only paint & primer <!channel>", files=[PHOTO])
    assert "It is only paint & primer <!channel>" in words.shown
    assert photo.files
    ticked = [message.shown[:16] for message in desk.under(card) if message.reactions]
    assert ticked == ["It is only paint"]


async def test_the_desk_is_silent_during_a_takeover_and_afterwards_knows_what_was_said(desk, card):
    await desk.press(card, "Take over", STAFF)
    assert not await desk.say("Is it safe?")
    assert "Is it safe?" in desk.under(card)[-1].shown
    await reply(desk, card, "Yes, it is only paint")
    await desk.press(desk.staff_cards()[-1], "Hand back", STAFF)
    assert not await reply(desk, card, "glad that is over")
    await desk.say("Thanks", "You're welcome!")
    assert "Is it safe?" in desk.model.requests[-1].text
    assert "it is only paint" in desk.model.requests[-1].text


@pytest.mark.parametrize(
    "step", ["It's fine!", call("book_repair", service_ids=["flat-fix"], slot_id="2027-01-08T09:00")]
)
async def test_a_takeover_while_the_model_is_writing_discards_its_reply(desk, card, step):
    desk.model.script(slow := Hold(step))
    await desk.slack.say(CUSTOMER, "Is it safe?")
    await slow.reached.wait()
    await desk.slack.press(STAFF, card, "Take over")
    slow.release()
    await desk.settle()
    assert "has joined you" in desk.dm()[-1].shown
    assert not await desk.bookings()
    assert sum("Is it safe?" in message.shown for message in desk.under(card)) == 1


async def test_staff_replying_in_a_customers_thread_take_over(desk):
    [first] = await desk.say("hello", "Hello!", channel=HELP_CHANNEL)
    there = {"channel": HELP_CHANNEL, "thread": first.thread}
    assert not await desk.say("I'll take this one", user=STAFF, **there)
    assert not await desk.say("Great", **there)
    await desk.press(desk.staff_cards()[0], "Hand back", STAFF)
    assert await desk.say("Thanks", "You're welcome!", **there)
    assert "I'll take this one" in desk.model.requests[-1].text


async def test_outside_opening_hours_the_customer_is_told_when_to_expect_someone(menu_desk):
    await menu_desk.wait("2027-01-09T20:00")
    [answer] = await menu_desk.say("Can I talk to a human?")
    assert "Mon 11 Jan, 09:00" in answer.shown


async def test_a_handoff_that_nobody_picks_up_is_raised_again(desk, card):
    await desk.wait(minutes=30)
    assert "still waiting" in desk.under(card)[-1].shown
    await desk.press(card, "Take over", STAFF)
    await desk.wait(hours=3)
    assert sum("still waiting" in message.shown for message in desk.under(card)) == 1


async def test_a_forgotten_takeover_returns_to_the_desk(desk, card):
    await desk.press(card, "Take over", STAFF)
    await desk.wait(minutes=30)
    assert "to answer or hand back" in desk.under(card)[-1].shown
    await desk.wait(days=3)
    assert await desk.say("hello?", "Hello!")


async def test_a_paused_desk_writes_nothing_and_fetches_a_person(desk):
    receipt = await desk.book("flat-fix")
    await desk.change(paused=True)
    [answer] = await desk.say("hello")
    assert "paused" in answer.shown
    await desk.press(receipt, "Cancel")
    assert await desk.statuses() == ["booked"]
    assert len(desk.staff_cards()) == 1


async def test_a_second_safety_fault_and_a_late_photo_reach_staff_too(menu_desk):
    await menu_desk.say("My brakes failed")
    await menu_desk.say("", files=[PHOTO])
    await menu_desk.say("Now the battery is smoking")
    photo, second = menu_desk.under(menu_desk.staff_cards()[0])
    assert photo.files
    assert "battery is smoking" in second.shown


async def test_the_model_sees_a_change_of_subject_that_the_rules_cannot(desk):
    await desk.say("How much is a tune-up?", "A tune-up is $65.")
    desk.model.triage = lambda request: {"category": "safety", "priority": "urgent", "summary": "Battery smoking"}
    await desk.say("Der Akku raucht", "Bitte nicht laden!")
    assert "Battery smoking" in desk.staff_cards()[0].shown


async def test_a_takeover_covers_threads_inside_the_dm_and_shows_staff_the_buttons_pressed(desk, card):
    receipt = await desk.book("flat-fix")
    await desk.press(card, "Take over", STAFF)
    [question] = await reply(desk, card, "What is the frame number?")
    assert not await desk.say("It is WTU998", thread=question.ts)
    await desk.press(receipt, "Cancel")
    number, press = desk.under(card)[-2:]
    assert "WTU998" in number.shown
    assert "pressed “Cancel”" in press.shown


async def test_a_plain_request_for_a_person_needs_no_model(desk):
    await desk.say("I want to talk to a person")
    assert "Take over" in desk.staff_cards()[0].buttons
    assert not desk.model.requests


@pytest.mark.parametrize("text", ["Can someone check my gears tomorrow?", "I need the owner's manual"])
async def test_anything_less_than_a_plain_request_for_a_person_goes_to_the_model(desk, text):
    await desk.say(text, call("check_availability"))
    assert not desk.staff_cards()


async def test_a_fault_that_the_rules_see_reaches_staff_before_the_model_has_spoken(desk):
    released = asyncio.Event()

    async def triage(request):
        await released.wait()
        return {"category": "safety", "priority": "urgent", "summary": "Total brake failure"}

    desk.model.triage = triage
    desk.model.script("Please do not ride it.")
    await desk.slack.say(CUSTOMER, "my brakes failed completely")
    await desk.slack.until(desk.staff_cards)
    released.set()
    await desk.settle()
    [card] = desk.staff_cards()
    assert "Total brake failure" in card.shown


async def test_staff_can_take_over_a_thread_that_they_opened_for_a_customer(desk):
    [first] = await desk.say("please help Maya", "Gladly.", user=STAFF, channel=HELP_CHANNEL)
    there = {"channel": HELP_CHANNEL, "thread": first.thread}
    await desk.say("hello", "Hello!", **there)
    assert not await desk.say("I will handle this myself", user=STAFF, **there)
    assert not await desk.say("Great", **there)


@pytest.mark.parametrize("answer", ["What kind of bike do you ride?", "No need to stop riding."])
async def test_a_safety_fault_gets_the_warning_whatever_the_model_says(desk, answer):
    [said] = await desk.say("My fork is cracked", answer)
    assert "until a mechanic has seen it" in said.shown


async def test_staff_get_all_of_a_long_message(menu_desk):
    await menu_desk.say(f"I want to complain. {'It went on and on. ' * 400}Ring me on 555-0142")
    [card] = menu_desk.staff_cards()
    assert "555-0142" in "".join(message.shown for message in menu_desk.under(card))


async def test_a_customer_who_keeps_writing_to_a_silent_takeover_is_raised_and_then_answered(desk, card):
    await desk.press(card, "Take over", STAFF)
    await desk.say("Hello?")
    await desk.wait(minutes=30)
    assert "to answer or hand back" in desk.under(card)[-1].shown
    await desk.wait(days=1)
    assert not await desk.say("Anyone?")
    await desk.wait(days=1)
    assert await desk.say("Hello?", "Hello!")


async def test_an_answered_customer_is_not_raised_again(desk, card):
    await desk.press(card, "Take over", STAFF)
    await desk.say("Hello?")
    await reply(desk, card, "One moment")
    await desk.wait(hours=2)
    assert desk.under(card)[-1].shown == "One moment"


async def test_a_takeover_in_a_thread_of_the_dm_follows_the_customer_to_its_main_box(desk):
    receipt = await desk.book("flat-fix")
    await desk.say("can I talk to a person", thread=receipt.ts)
    [card] = desk.staff_cards()
    await desk.press(card, "Take over", STAFF)
    assert not await desk.say("It's 555-0142")
    assert "555-0142" in desk.under(card)[-1].shown
    assert await reply(desk, card, "Thanks, ringing now")


async def test_an_open_card_is_never_talked_down(menu_desk):
    for text in ("My brakes failed", "book a full overhaul friday at 10am", "Where is A-1001?", "I was charged twice"):
        await menu_desk.say(text)
    case, request = menu_desk.staff_cards()
    assert "Safety fault" in case.shown
    assert "urgent" in request.shown


async def test_a_card_names_each_customer_who_raised_something_in_a_shared_thread(menu_desk):
    [first] = await menu_desk.say("I want to complain", channel=HELP_CHANNEL)
    await menu_desk.say("My battery is swollen", user=OTHER_CUSTOMER, channel=HELP_CHANNEL, thread=first.thread)
    [card] = menu_desk.staff_cards()
    assert all(fact in card.shown for fact in ("Safety fault", "Maya", "Tom", "complain", "battery is swollen"))


async def test_what_was_said_to_staff_in_a_thread_is_known_in_the_dm_afterwards(desk, card):
    await desk.press(card, "Take over", STAFF)
    [question] = await reply(desk, card, "What is wrong?")
    await desk.say("The wheel wobbles", thread=question.ts)
    await reply(desk, card, "That needs truing")
    await desk.press(desk.staff_cards()[-1], "Hand back", STAFF)
    await desk.say("Book what Ana said", "Which day?")
    assert all(words in desk.model.requests[-1].text for words in ("wheel wobbles", "needs truing", "handed"))


@pytest.mark.parametrize("before", ["\n", "\N{NO-BREAK SPACE}", "", f"<@{STAFF}>"])
async def test_mentions_in_relayed_words_arrive_as_names(desk, card, before):
    await desk.press(card, "Take over", STAFF)
    name = desk.slack.users[OTHER_STAFF].name
    [words] = await reply(desk, card, f"Ask for{before}<@{OTHER_STAFF}> at the counter")
    await desk.say(f"Is <@{OTHER_STAFF}> in today?")
    assert all(f"@{name}" in message.shown for message in (words, desk.under(card)[-1]))


async def test_staff_read_by_name_who_said_what_in_a_shared_thread(desk):
    [first] = await desk.say("My chain skips", "Since when?", channel=HELP_CHANNEL)
    await desk.say("I want to talk to a person", user=OTHER_CUSTOMER, channel=HELP_CHANNEL, thread=first.thread)
    maya, tom = (desk.slack.users[user].name for user in (CUSTOMER, OTHER_CUSTOMER))
    briefing = desk.under(desk.staff_cards()[0])[0].shown
    assert f"@{maya}: My chain skips" in briefing
    assert f"@{tom}: I want" in briefing


async def test_a_takeover_of_a_channels_thread_goes_on_in_private(desk):
    [first] = await desk.say("I want to talk to a person", channel=HELP_CHANNEL)
    there, [card] = {"channel": HELP_CHANNEL, "thread": first.thread}, desk.staff_cards()
    assert "by DM" in card.shown
    await desk.press(card, "Take over", STAFF)
    assert await reply(desk, card, "Your card ending 4242 was charged")
    assert not await desk.say("My number is 555-0142")
    assert "555-0142" in desk.under(card)[-1].shown
    assert not await desk.say("Still there?", **there)
    await desk.press(desk.staff_cards()[0], "Hand back", STAFF)
    assert await desk.say("Thanks", "You're welcome!", **there)
    public = str([message.shown for message in desk.slack.messages(HELP_CHANNEL, first.thread)])
    assert "in a direct message" in public
    assert not any(secret in public + desk.model.requests[-1].text for secret in ("4242", "555-0142"))
    assert await desk.say("Thanks again", "Any time!")
    assert "4242" in desk.model.requests[-1].text


@pytest.mark.parametrize("joins", ["before", "after"])
async def test_staff_are_warned_that_a_second_customer_in_the_thread_does_not_get_their_replies(desk, joins):
    [first] = await desk.say("I want to talk to a person", channel=HELP_CHANNEL)
    [card] = desk.staff_cards()
    if joins == "after":
        await desk.press(card, "Take over", STAFF)
    await desk.say("I want to talk to a person", user=OTHER_CUSTOMER, channel=HELP_CHANNEL, thread=first.thread)
    if joins == "before":
        await desk.press(card, "Take over", STAFF)
    assert all(words in desk.under(card)[-1].shown for words in ("only to @Maya", "Answer @Tom"))


async def test_a_note_on_a_declined_request_stays_out_of_the_channel(desk):
    notice = await desk.book("tune-up-full", channel=HELP_CHANNEL)
    await desk.press(desk.staff_cards()[0], "Note or other time…", STAFF)
    await desk.submit({"note": "You still owe us"})
    await desk.say("Why?", "I can’t say.", channel=HELP_CHANNEL, thread=notice.thread)
    public = str([message.shown for message in desk.slack.messages(HELP_CHANNEL, notice.thread)])
    assert "in a direct message" in public
    assert "still owe" not in public + desk.model.requests[-1].text
    assert "You still owe us" in desk.dm()[-1].shown


@pytest.mark.parametrize(
    "step",
    [
        call("move_booking", slot_id=FRIDAY_14),
        call("move_booking", service_ids=["tune-up-full"]),
        call("move_booking", day="thursday"),
        call("cancel_booking"),
    ],
)
async def test_a_booking_from_a_dm_that_is_changed_from_a_channel_stays_private(desk, step):
    await desk.book("flat-fix")
    before = len(desk.dm())
    [answer] = await desk.say("Change it", step, channel=HELP_CHANNEL)
    for card in desk.staff_cards():
        await desk.press(card, "Approve", STAFF)
    there = {"channel": HELP_CHANNEL, "thread": answer.thread}
    await desk.say("Thanks", "You're welcome!", **there)
    posts = [message.shown for message in desk.slack.messages(*there.values()) if message.from_bot]
    assert posts == ["I’ve sent you the details in a direct message.", "You're welcome!"]
    assert (await desk.bookings())[0].id not in desk.model.requests[-1].text
    assert len(desk.dm()) > before


async def test_news_of_a_job_goes_by_dm_once_the_desk_is_out_of_its_channel(desk):
    await desk.book("tune-up-full", channel=HELP_CHANNEL)
    desk.slack.remove_app(HELP_CHANNEL)
    await desk.press(desk.staff_cards()[0], "Approve", STAFF)
    desk.slack.refused.clear()
    assert "Booked" in desk.dm()[-1].shown


async def test_a_note_from_the_cards_form_never_reaches_the_customer(desk, card):
    await desk.press(card, "Take over", STAFF)
    before = desk.dm()
    await desk.press(desk.staff_cards()[-1], "Add a note…", STAFF)
    await desk.submit({"note": "Check the warranty"})
    assert "Check the warranty" in desk.under(card)[-1].shown
    assert desk.dm() == before


async def test_a_reply_under_a_closed_card_is_told_that_it_reached_nobody(desk, card):
    await desk.press(card, "Close", STAFF)
    assert not await reply(desk, card, "Are you still there?")
    assert "did not see that" in desk.whisper(STAFF)


@pytest.mark.parametrize("kind", ["approval", "payout", "warning"])
async def test_a_reply_under_any_other_card_is_told_once_that_it_reached_nobody(desk, kind):
    if kind == "approval":
        await desk.book("tune-up-full")
    elif kind == "payout":
        await desk.say("Refund", call("refund_order", order_id="A-1001", amount=20, reason="Scratched"))
    else:
        desk.slack.fail("chat.postMessage", "invalid_blocks")
        await desk.say("Hello", "Hello!")
    [card] = desk.staff_cards()
    assert not await reply(desk, card, "// Is that right?")
    assert not desk.slack.ephemerals(STAFF)
    assert not await reply(desk, card, "Could you come on Monday?") + await reply(desk, card, "Or Tuesday?")
    assert ["did not see that" in each.shown for each in desk.slack.ephemerals(STAFF)] == [True]
    under_it = {"user": STAFF, "channel": STAFF_CHANNEL, "thread": card.ts}
    assert await desk.say(f"<@{BOT_USER}> are you there?", "I am.", **under_it)


@pytest.mark.parametrize("fails", ["chat.postMessage", "files.info"])
async def test_a_reply_that_is_not_delivered_whole_gets_a_warning_and_no_tick(desk, card, fails):
    await desk.press(card, "Take over", STAFF)
    desk.slack.fail(fails, "user_disabled")
    await reply(desk, card, "Here is the photo", files=[PHOTO])
    written, warning = desk.under(card)[-2:]
    assert not written.reactions
    assert "could not be delivered" in warning.shown


async def test_all_of_a_very_long_reply_arrives_and_goes_when_it_is_deleted(desk, card):
    await desk.press(card, "Take over", STAFF)
    assert sum(message.shown.count("&") for message in await reply(desk, card, "a & " * 3000)) == 3000
    await desk.slack.delete(desk.under(card)[-1])
    await desk.settle()
    assert not any("&" in message.shown for message in desk.dm())


@pytest.mark.parametrize("earlier", [None, "hello", "My brakes failed"])
async def test_a_press_during_a_pause_reaches_staff_with_its_booking(menu_desk, earlier):
    desk = menu_desk
    [receipt] = await desk.call("book_repair", service_ids=["flat-fix"], slot_id=FRIDAY_14)
    await desk.change(paused=earlier != "My brakes failed")
    if earlier:
        await desk.say(earlier)
    await desk.change(paused=True)
    await desk.press(receipt, "Cancel")
    [card], [booking] = desk.staff_cards(), await desk.bookings()
    shown = str([message.shown for message in (card, *desk.under(card))])
    assert all(fact in shown for fact in ("Cancel", booking.id, "Flat Repair, Fri 8 Jan, 14:00"))


async def test_a_paused_desk_answers_every_message_and_still_warns_of_danger(menu_desk):
    for text in ("hello", "My fork is cracked"):
        await menu_desk.change(paused=True)
        [answer] = await menu_desk.say(text)
        assert "paused" in answer.shown
        await menu_desk.change(paused=False)
    assert "until a mechanic has seen it" in answer.shown
