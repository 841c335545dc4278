"""What goes out waits through Slack's longer failures, and whatever is given up, someone hears of."""

from datetime import datetime, timedelta

import pytest
from aiohttp import ClientSession, web

from bot import worker
from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, STAFF, STAFF_CHANNEL
from bot.settings import Settings
from bot.slack import backlog, failures
from bot.slack.api import SlackApi
from bot.slack.blocks import Card, prose
from bot.slack.outbox import Post
from bot.slack.place import Place
from bot.tasks import PermanentFailure
from shop.storage import set_aside
from tests.support.model_server import call
from tests.support.rig import FRIDAY_9, FRIDAY_14

PHOTO = ("crack.png", b"\x89PNG a crack", "image/png")


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(worker, "LONGEST_BACKOFF_SECONDS", 0.01)
    monkeypatch.setattr(failures, "MOST_FAILED_POSTS", 3)
    monkeypatch.setattr(failures, "MOST_FAILED_TRIES", 3)
    monkeypatch.setattr(backlog, "HELD_UP_AFTER_SECONDS", -1)


async def tried_often(desk, method="chat.postMessage"):
    """Well past any cap."""
    before = desk.slack.calls[method]
    await desk.slack.until(lambda: desk.slack.calls[method] > before + 12)


async def queue(desk, post):
    async def work(tx):
        post.queue(tx)

    await desk.store.transact(work)


@pytest.mark.parametrize("fault", ["token_revoked", "invalid_auth", "missing_scope", "500", "org_login_required"])
async def test_posts_wait_for_as_long_as_slack_takes_none_and_health_says_so(desk, fault):
    with desk.slack.failing("chat.postMessage", fault):
        desk.model.script(call("book_repair", service_ids=["tune-up-full"], slot_id=FRIDAY_9), "Second.")
        for text in ("Book it", "And another thing"):
            await desk.slack.say(CUSTOMER, text)
        await tried_often(desk)
        assert "not taking messages" in await backlog.fault(desk.store)
    await desk.settle()
    assert ["needs approval" in message.shown for message in desk.dm()] == [True, False]
    assert ["Approve" in card.buttons for card in desk.staff_cards()] == [True]
    assert not await backlog.fault(desk.store)


async def test_a_revoked_token_fails_health_until_it_works_again_even_with_nothing_to_send(desk):
    api = desk.worker.desk.slack
    with desk.slack.token_revoked():
        await api.try_call("users.info", user=CUSTOMER)
        assert "token_revoked" in await api.fault()
    assert not await api.fault()


async def test_a_post_that_fails_while_others_go_through_is_set_aside_and_can_be_replayed_once(desk):
    answer = desk.slack.api.call

    def choke(method, arguments):
        if arguments.get("text") == "Poison":
            raise web.HTTPInternalServerError
        return answer(method, arguments)

    desk.slack.api.call = choke
    await queue(desk, Post(to=Place(user=CUSTOMER), card=Card("Poison")))
    await tried_often(desk)
    await queue(desk, Post(to=Place(user=ADMIN), card=Card("Fine")))
    await desk.settle()
    assert "could not be delivered" in desk.staff_cards()[0].shown
    desk.slack.api.call = answer
    [entry] = await set_aside.entries(desk.store)
    assert [await set_aside.replay(desk.store, entry) for _ in range(2)] == [True, False]
    await desk.settle()
    assert [message.shown for message in desk.dm()] == ["Poison"]


@pytest.mark.parametrize("step", ["download", "upload", "files.completeUploadExternal"])
async def test_words_do_not_wait_for_a_photo_that_keeps_failing_and_staff_hear_of_it(menu_desk, step):
    with menu_desk.slack.failing(step, "500"):
        await menu_desk.say("My brakes failed", files=[PHOTO])
        [card] = menu_desk.staff_cards()
        assert "could not be passed on" in menu_desk.under(card)[-1].shown
    with menu_desk.slack.failing(step, "hang"):
        await menu_desk.slack.say(CUSTOMER, "", files=[PHOTO])
        await menu_desk.slack.say(CUSTOMER, "Now the battery is smoking")
        await menu_desk.slack.until(lambda: "smoking" in menu_desk.under(card)[-1].shown)
    menu_desk.slack.server.closing.set()


async def test_a_customer_whose_file_cannot_be_sent_is_told_and_so_are_staff(desk):
    receipt = await desk.book("flat-fix")
    with desk.slack.failing("upload", "500"):
        [apology] = await desk.press(receipt, "Add to calendar")
    assert "could not send you that file" in apology.shown
    assert "A file to @Maya" in desk.staff_cards()[0].shown


async def test_staff_hear_once_of_cards_that_cannot_be_redrawn_and_they_are_put_right_later(desk):
    await desk.book("tune-up-full")
    with desk.slack.failing("chat.update", "500"):
        await desk.press(desk.staff_cards()[0], "Approve", STAFF)
        await desk.wait(minutes=3)
    card, warning = desk.staff_cards()
    assert "Booked" in desk.dm()[-1].shown
    assert "may be out of date" in warning.shown
    assert card.buttons
    await desk.wait(minutes=3)
    assert "Approved by" in desk.staff_cards()[0].shown


async def test_cards_wait_until_the_desk_is_back_in_the_staff_channel_and_admins_hear_once(menu_desk):
    desk = menu_desk
    await desk.say("book a full overhaul friday at 10am")
    desk.slack.remove_app(STAFF_CHANNEL)
    for text in ("withdraw my request", "I want to talk to a person"):
        await desk.slack.say(CUSTOMER, text)
    await tried_often(desk)
    await desk.slack.invite_app(STAFF_CHANNEL, ADMIN)
    await desk.settle()
    desk.slack.refused.clear()
    request, case = desk.staff_cards()
    assert "Withdrawn" in request.shown
    assert "The conversation so far" in desk.under(case)[0].shown
    assert ["/invite" in message.shown for message in desk.dm(ADMIN)] == [True]
    await desk.press(case, "Take over", STAFF)
    await desk.say("On my way", user=STAFF, channel=STAFF_CHANNEL, thread=case.ts)
    assert "On my way" in desk.dm()[-1].shown


@pytest.mark.parametrize("loss", ["refused", "deleted"])
async def test_an_open_conversation_whose_card_is_missing_gets_it_again(menu_desk, loss):
    desk = menu_desk
    if loss == "refused":
        desk.slack.fail("chat.postMessage", "invalid_blocks")
    await desk.say("My brakes failed")
    if loss == "deleted":
        desk.slack.remove(desk.staff_cards()[0])
    assert not desk.staff_cards()
    await desk.say("I want to talk to a person")
    desk.slack.refused.clear()
    [card] = desk.staff_cards()
    assert "The customer is waiting" in card.shown


async def test_a_reminder_goes_by_dm_once_the_desk_is_out_of_the_channel(desk):
    await desk.book("flat-fix", channel=HELP_CHANNEL)
    desk.slack.remove_app(HELP_CHANNEL)
    await desk.wait("2027-01-07T10:00")
    desk.slack.refused.clear()
    why, reminder = desk.dm()
    assert "can’t write in your thread" in why.shown
    assert "Keep" in reminder.buttons


@pytest.mark.parametrize(("back", "reminders"), [({"hours": 22}, 1), ({"hours": 24}, 0)])
async def test_a_reminder_that_is_held_up_past_the_appointment_is_dropped(desk, back, reminders):
    await desk.book("flat-fix")
    with desk.slack.token_revoked():
        desk.clock.set(datetime(2027, 1, 7, 10))
        await desk.worker.poll()
        await tried_often(desk)
        desk.clock.now += timedelta(**back)
    await desk.settle()
    assert sum("A reminder" in message.shown for message in desk.dm()) == reminders


@pytest.mark.parametrize(("press", "chased"), [(None, True), ("Take over", False), ("Close", False)])
async def test_staff_are_not_chased_about_a_customer_whom_they_saw_to_during_the_outage(desk, press, chased):
    await desk.say("I want to talk to a person")
    [card] = desk.staff_cards()
    with desk.slack.failing("chat.postMessage", "org_login_required"):
        desk.clock.set(datetime(2027, 1, 4, 10))
        await desk.worker.poll()
        await tried_often(desk)
        if press:
            await desk.slack.press(STAFF, card, press)
            await tried_often(desk)
    await desk.settle()
    assert any("still waiting" in message.shown for message in desk.under(card)) == chased


async def test_a_takeover_of_a_thread_that_the_desk_has_lost_raises_no_false_alarm(desk):
    await desk.say("I want to talk to a person", channel=HELP_CHANNEL)
    desk.slack.remove_app(HELP_CHANNEL)
    await desk.press(desk.staff_cards()[0], "Take over", STAFF)
    desk.slack.refused.clear()
    assert "has joined you" in desk.dm()[-1].shown
    assert len(desk.staff_cards()) == 1


@pytest.mark.parametrize("first_attempt", ["500", "lose_reply"])
async def test_words_do_not_wait_for_ever_on_a_history_that_cannot_be_read(desk, first_attempt):
    desk.slack.fail("chat.postMessage", first_attempt)
    with desk.slack.failing("conversations.history", "500"):
        await queue(desk, Post(to=Place(user=CUSTOMER), card=Card("First")))
        await queue(desk, Post(to=Place(user=CUSTOMER), card=Card("Second")))
        await desk.slack.until(lambda: any(message.shown == "Second" for message in desk.dm()))
    await desk.wait(seconds=20)
    assert [message.shown for message in desk.dm()] == ["First", "Second"]


async def test_the_second_look_at_a_staff_card_waits_until_the_desk_is_back_in_the_channel(desk):
    desk.slack.fail("chat.postMessage", "lose_reply")
    await queue(desk, Post(card=Card("For staff")))
    await desk.settle()
    desk.slack.remove_app(STAFF_CHANNEL)
    desk.clock.now += timedelta(seconds=20)
    await desk.worker.poll()
    await tried_often(desk, "conversations.history")
    await desk.slack.invite_app(STAFF_CHANNEL, ADMIN)
    await desk.settle()
    desk.slack.refused.clear()
    assert not await set_aside.entries(desk.store)


async def test_an_import_whose_file_cannot_be_fetched_says_so_and_holds_up_no_other(desk):
    orders = ("orders.csv", b"order_id,customer,total,status\nZ-1,maya@example.com,100,paid", "text/csv")
    with desk.slack.failing("download", "500"):
        [failed] = await desk.say("", user=ADMIN, files=[orders])
    assert all(words in failed.shown for words in ("could not be fetched", "Nothing was changed"))
    [preview] = await desk.say("", user=ADMIN, files=[orders])
    assert "Cancel" in preview.buttons


async def test_a_card_that_could_not_be_retired_is_retired_later(desk):
    receipt = await desk.book("flat-fix")
    with desk.slack.failing("chat.update", "500"):
        await desk.say("Move it", call("move_booking", slot_id=FRIDAY_14))
    assert desk.dm()[0].buttons == receipt.buttons != []
    await desk.wait(minutes=3)
    assert ["Replaced" in message.shown for message in desk.dm()] == [True, False]


async def test_a_form_that_slack_fails_to_open_asks_for_another_press(desk):
    await desk.book("tune-up-full")
    desk.slack.fail("views.open", "500")
    await desk.press(desk.staff_cards()[0], "Note or other time…", STAFF)
    assert "Please try again" in desk.whisper(STAFF)


@pytest.mark.parametrize("on_a_grid", [False, True])
async def test_a_pdf_reaches_staff(menu_desk, on_a_grid):
    menu_desk.slack.server.redirects_files = on_a_grid
    await menu_desk.say("I was charged twice", files=[("bill.pdf", b"%PDF", "application/pdf")])
    assert [file.data for each in menu_desk.under(menu_desk.staff_cards()[0]) for file in each.files] == [b"%PDF"]


async def test_a_very_long_answer_arrives_whole(desk):
    words = [f"word{number}" for number in range(8000)]
    await queue(desk, Post(to=Place(user=CUSTOMER), card=prose(" ".join(words))))
    await desk.settle()
    assert " ".join(message.shown for message in desk.dm()).split() == words


@pytest.fixture
async def two_hosts():
    """One server that plays Slack on 127.0.0.2 and a proxy on 127.0.0.1, and notes at which each request came in."""
    reached = []

    async def answer(request):
        reached.append(request.transport.get_extra_info("sockname")[0])
        if request.path == "/away":
            raise web.HTTPFound(f"{proxy}/file")
        return web.json_response({"ok": True, "file": {"url_private": f"{slack}/{(await request.post()).get('file')}"}})

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    for host in ("127.0.0.1", "127.0.0.2"):
        await web.TCPSite(runner, host, 0).start()
    proxy, slack = (f"http://{host}:{port}" for host, port in runner.addresses)
    async with ClientSession() as session:
        yield proxy, reached, lambda: SlackApi(Settings.model_construct(slack_api_url=f"{slack}/api/"), session)
    await runner.cleanup()


@pytest.mark.parametrize(("no_proxy", "host"), [("", "127.0.0.1"), ("127.0.0.2", "127.0.0.2")])
async def test_calls_and_files_alike_obey_the_proxy_settings(two_hosts, monkeypatch, no_proxy, host):
    proxy, reached, api = two_hosts
    monkeypatch.setenv("https_proxy", proxy)
    monkeypatch.setenv("no_proxy", no_proxy)
    await api().download("file", 1000)
    assert reached == [host, host]


async def test_the_token_follows_no_redirect_away_from_slack(two_hosts, monkeypatch):
    _, reached, api = two_hosts
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(PermanentFailure, match="not hosted by Slack"):
        await api().download("away", 1000)
    assert reached == ["127.0.0.2", "127.0.0.2"]
