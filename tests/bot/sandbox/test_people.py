"""What people do reaches a real Bolt app the way Slack would send it, over both transports."""

import pytest
from slack_bolt import BoltResponse
from slack_sdk.errors import SlackApiError

from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, STAFF, STAFF_CHANNEL, NotAcknowledged
from tests.bot.sandbox.kit import actions, button, field, modal, option, section, select


def record_events(app):
    events = []

    async def record(event):
        events.append(event)

    for kind in ("message", "app_mention", "app_home_opened"):
        app.event(kind)(record)
    return events


async def post(slack, client, *blocks):
    slack.posts.echo = False
    await client.chat_postMessage(channel=STAFF_CHANNEL, text="card", blocks=list(blocks))
    return slack.messages(STAFF_CHANNEL)[-1]


async def test_typing_is_encoded_and_reads_back_unchanged(slack, app):
    events = record_events(app)
    typed = "<b> &amp; <!channel> https://a.example/?x=1&y=2, me@a.example"
    message = await slack.say(CUSTOMER, typed)
    assert events[0]["text"] == (
        "&lt;b&gt; &amp;amp; &lt;!channel&gt; <https://a.example/?x=1&amp;y=2>, <mailto:me@a.example|me@a.example>"
    )
    assert (events[0]["channel"], events[0]["channel_type"]) == (slack.dm(CUSTOMER), "im")
    assert message.shown == typed


async def test_a_mention_arrives_twice_in_a_channel_and_once_in_a_dm(slack, app):
    events = record_events(app)
    mention = await slack.say(CUSTOMER, f"<@{slack.bot_user_id}> hi", HELP_CHANNEL)
    assert sorted((e["type"], e["ts"]) for e in events) == [
        ("app_mention", mention.ts),
        ("message", mention.ts),
    ]
    await slack.say(CUSTOMER, f"<@{slack.bot_user_id}> hi")
    assert [event["type"] for event in events[2:]] == ["message"]


async def test_the_bot_hears_its_own_posts_and_edits(slack, app, client):
    events = record_events(app)
    posted = await client.chat_postMessage(channel=CUSTOMER, text="one")
    await slack.until(lambda: events)
    await client.chat_update(channel=posted["channel"], ts=posted["ts"], text="two")
    echo, change = await slack.until(lambda: len(events) == 2 and events)
    assert "bot_id" in echo and "subtype" not in echo
    assert (change["subtype"], change["message"]["text"]) == ("message_changed", "two")
    assert change["ts"] != posted["ts"] and "user" not in change


async def test_an_unacknowledged_event_is_sent_three_more_times(slack, app):
    slack.delivery.ack_timeout = 0.1
    attempts = []

    @app.middleware
    async def refuse(request, body):
        attempts.append((body["event_id"], int(request.headers.get("x-slack-retry-num", [0])[0])))
        return BoltResponse(status=500)

    with pytest.raises(NotAcknowledged):
        await slack.say(CUSTOMER, "hello?")
    await slack.until(lambda: len(attempts) == 4)
    assert sorted(attempts) == [(attempts[0][0], number) for number in range(4)]


async def test_events_are_spread_over_the_running_copies(slack, connect, transport):
    heard = [record_events(await connect(transport)) for _ in range(2)]
    for _ in range(4):
        await slack.say(CUSTOMER, "hi")
    assert [len(events) for events in heard] == [2, 2]


async def test_an_event_waits_out_a_reconnect(slack, connect):
    events = record_events(await connect())
    await slack.drop_sockets()
    assert slack.connections == 0
    await slack.say(CUSTOMER, "still there?")
    assert len(events) == 1


async def test_a_stale_card_can_still_be_pressed(slack, app, client):
    clicks = []

    @app.action("go")
    @app.action("pick")
    async def clicked(ack, body, action):
        clicks.append((body["user"]["id"], action.get("value") or action["selected_option"]["value"]))
        await ack()

    card = await post(slack, client, actions(button("Approve", value="7"), select("Mon", "Tue")))
    await client.chat_update(channel=card.channel, ts=card.ts, text="Done", blocks=[section("*Done*")])
    await slack.press(STAFF, card, "Approve")
    await slack.choose(ADMIN, card, "Tue")
    assert clicks == [(STAFF, "7"), (ADMIN, "tue")]
    assert slack.message(card.channel, card.ts).shown == "Done"


async def test_a_response_url_works_five_times(slack, app, client):
    statuses = []

    @app.action("go")
    async def clicked(ack, respond):
        await ack()
        await respond(text="redrawn", replace_original=True)
        statuses.extend([(await respond(text="psst")).status_code for _ in range(5)])

    await slack.press(STAFF, await post(slack, client, actions(button("Go"))), "Go")
    assert statuses == [200, 200, 200, 200, 404]
    assert [message.shown for message in slack.messages(STAFF_CHANNEL)] == ["redrawn"]
    assert len(slack.ephemerals(STAFF)) == 4


async def test_a_command_is_answered_privately(slack, app):
    @app.command("/desk")
    async def desk(ack, command):
        await ack(command["text"])

    answer = await slack.command(ADMIN, f"/desk tier <@{CUSTOMER}>", STAFF_CHANNEL)
    assert (answer.text, answer.shown) == (f"tier <@{CUSTOMER}|Maya Chen>", "tier @Maya Chen")
    assert slack.ephemerals(ADMIN) == [answer] and slack.messages(STAFF_CHANNEL) == []
    assert await slack.command(ADMIN, "/desk") is None


async def test_a_modal_enforces_its_fields_and_shows_the_apps_errors(slack, app):
    states = []

    @app.command("/desk")
    async def desk(ack, client, body):
        day = field("Day", select("Mon", "Tue", initial_option=option("Tue")))
        extras = field("Extras", select("Wash", "Wax", kind="checkboxes"), optional=True)
        await client.views_open(trigger_id=body["trigger_id"], view=modal(field("Note"), day, extras))
        await ack()

    @app.view("form")
    async def submitted(ack, view):
        states.append({key: state["value"] for key, state in view["state"]["values"].items()})
        short = len(states[-1]["note"]["value"]) < 3
        await (ack(response_action="errors", errors={"note": "Say more"}) if short else ack())

    await slack.command(STAFF, "/desk")
    assert list(await slack.submit(STAFF, {})) == ["note"] and not states
    assert await slack.submit(STAFF, {"Note": "no"}) == {"note": "Say more"}
    assert slack.modal(STAFF).title == "Decline"
    assert await slack.submit(STAFF, {"note": "no parts", "Extras": ["Wax"]}) == {}
    assert states[-1]["day"]["selected_option"] == option("Tue")
    assert states[-1]["extras"]["selected_options"] == [option("Wax")]
    assert slack.modal(STAFF) is None


async def test_a_trigger_is_good_once_and_briefly(slack, client, monkeypatch):
    trigger = slack.api.new_trigger(STAFF)
    await client.views_open(trigger_id=trigger, view=modal())
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await client.views_open(trigger_id=trigger, view=modal())
    monkeypatch.setattr("bot.sandbox.api._TRIGGER_SECONDS", -1)
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await client.views_open(trigger_id=slack.api.new_trigger(STAFF), view=modal())


async def test_a_click_on_home_has_no_channel(slack, app):
    clicks = []

    @app.event("app_home_opened")
    async def opened(client, event):
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": [actions(button("Go"))]})

    @app.action("go")
    async def clicked(ack, body):
        clicks.append(body)
        await ack()

    await slack.open_home(CUSTOMER)
    await slack.press(CUSTOMER, slack.home(CUSTOMER), "Go")
    assert clicks[0]["view"]["type"] == "home" and not {"channel", "response_url"} & clicks[0].keys()


async def test_a_shared_file_needs_the_token(slack, app, client):
    events = record_events(app)
    await slack.say(CUSTOMER, "", files=[("my bike.png", b"pixels", "image/png")])
    assert events[0]["subtype"] == "file_share"
    url = events[0]["files"][0]["url_private"]
    async with client.session.get(url, headers={"Authorization": f"Bearer {client.token}"}) as response:
        assert await response.read() == b"pixels"
    async with client.session.get(url) as response:
        assert (response.status, response.content_type) == (200, "text/html")
