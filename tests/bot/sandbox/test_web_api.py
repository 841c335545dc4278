"""The Web API refuses what Slack refuses, and fails on demand, as seen through the real SDK."""

import asyncio

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError

from bot.sandbox import CUSTOMER, HELP_CHANNEL, STAFF, STAFF_CHANNEL
from tests.bot.sandbox.kit import actions, button, field, modal, option, plain, section, select

LIMITS = {
    "blocks": (50, lambda n: [{"type": "divider"}] * n),
    "section text": (3000, lambda n: [section("x" * n)]),
    "fields": (10, lambda n: [{"type": "section", "fields": [plain("x")] * n}]),
    "field text": (2000, lambda n: [{"type": "section", "fields": [plain("x" * n)]}]),
    "header": (150, lambda n: [{"type": "header", "text": plain("x" * n)}]),
    "context": (10, lambda n: [{"type": "context", "elements": [plain("x")] * n}]),
    "actions": (25, lambda n: [actions(*(button("x", str(i)) for i in range(n)))]),
    "block id": (255, lambda n: [section("x", block_id="x" * n)]),
    "action id": (255, lambda n: [actions(button("x", "x" * n))]),
    "button label": (75, lambda n: [actions(button("x" * n))]),
    "button value": (2000, lambda n: [actions(button("x", value="x" * n))]),
    "button url": (3000, lambda n: [actions(button("x", url="x" * n))]),
    "confirm text": (300, lambda n: [actions(button("x", confirm={"text": plain("x" * n)}))]),
    "options": (100, lambda n: [actions(select(*map(str, range(n))))]),
    "option label": (75, lambda n: [actions(select("x" * n))]),
}
MALFORMED = {
    "unknown block": [{"type": "carousel"}],
    "unknown element": [actions({"type": "slider"})],
    "misplaced element": [actions({"type": "plain_text_input"})],
    "empty text": [section("")],
    "empty value": [actions(button("x", value=""))],
    "no elements": [actions()],
    "mrkdwn header": [{**section("x"), "type": "header"}],
    "shared action id": [actions(button("a"), button("b"))],
    "shared block id": [section("a", block_id="x"), section("b", block_id="x")],
    "foreign initial option": [actions(select("a", initial_option=option("b")))],
    "missing key": [{"type": "header"}],
}


async def refusal(call):
    with pytest.raises(SlackApiError) as raised:
        await call
    return raised.value.response["error"]


def post(client, channel=HELP_CHANNEL, text="hi", **more):
    return client.chat_postMessage(channel=channel, text=text, **more)


@pytest.mark.parametrize("name", LIMITS)
async def test_a_size_limit_is_exact(client, name):
    most, blocks = LIMITS[name]
    await post(client, blocks=blocks(most))
    assert await refusal(post(client, blocks=blocks(most + 1))) == "invalid_blocks"


@pytest.mark.parametrize("name", MALFORMED)
async def test_one_bad_block_fails_the_call(slack, client, name):
    await refusal(post(client, blocks=[section("fine"), *MALFORMED[name]]))
    assert slack.refused == [("chat.postMessage", "invalid_blocks")] and not slack.messages(HELP_CHANNEL)


async def test_views_have_limits_too(slack, client):
    no_submit = {key: value for key, value in modal(field("Note")).items() if key != "submit"}
    for view in (modal(title="x" * 25), no_submit, {**modal(), "private_metadata": "x" * 3001}):
        call = client.views_open(trigger_id=slack.api.new_trigger(STAFF), view=view)
        assert await refusal(call) == "invalid_arguments"


@pytest.mark.filterwarnings("ignore:The top-level")
async def test_a_post_needs_text_a_joined_channel_and_the_right_token(slack, client):
    slack.add_channel("C0OPEN", "open", members=[])
    slack.add_channel("C0SECRET", "secret", private=True, members=[])
    assert await refusal(post(client, text=" ")) == "no_text"
    assert await refusal(post(client, "C0OPEN")) == "not_in_channel"
    assert await refusal(post(client, "C0SECRET")) == "channel_not_found"
    assert await refusal(post(client, token="xoxb-wrong")) == "invalid_auth"
    assert await refusal(post(client, token=slack.env()["SLACK_APP_TOKEN"])) == "not_allowed_token_type"
    whisper = client.chat_postEphemeral(channel=STAFF_CHANNEL, user=CUSTOMER, text="hi")
    assert await refusal(whisper) == "user_not_in_channel"


async def test_only_granted_scopes_work(slack, client):
    assert (await client.users_info(user=CUSTOMER))["user"]["profile"]["email"] == "maya@example.com"
    slack.scopes = ["users:read", "channels:history"]
    assert (await client.auth_test()).headers["x-oauth-scopes"] == "users:read,channels:history"
    assert "email" not in (await client.users_info(user=CUSTOMER))["user"]["profile"]
    await client.conversations_history(channel=HELP_CHANNEL)
    assert await refusal(client.conversations_history(channel=STAFF_CHANNEL)) == "missing_scope"
    assert await refusal(post(client)) == "missing_scope"


async def test_an_update_is_shorter_than_a_post_and_keeps_its_metadata(slack, client):
    metadata = {"event_type": "outbox", "event_payload": {"id": "1"}}
    where = {"channel": HELP_CHANNEL, "ts": (await post(client, text="x" * 4001, metadata=metadata))["ts"]}
    assert await refusal(client.chat_update(**where, text="x" * 4001)) == "msg_too_long"
    await client.chat_update(**where, text="short")
    assert "metadata" not in (await client.conversations_replies(**where))["messages"][0]
    replies = await client.conversations_replies(**where, include_all_metadata=True)
    assert replies["messages"][0]["metadata"] == metadata
    await client.chat_delete(**where)
    assert await refusal(client.chat_update(**where, text="gone")) == "message_not_found"


async def test_channels_page_backwards_and_threads_forwards(client):
    async def texts(pages):
        return ["".join(message["text"] for message in page["messages"]) async for page in await pages]

    top = [(await post(client, text=text))["ts"] for text in "abcd"]
    for text in "xyz":
        await post(client, text=text, thread_ts=top[0])
    assert await texts(client.conversations_history(channel=HELP_CHANNEL, oldest=top[0], limit=2)) == [
        "dc",
        "b",
    ]
    assert await texts(client.conversations_replies(channel=HELP_CHANNEL, ts=top[0], limit=2)) == [
        "axy",
        "az",
    ]


async def test_pings_are_recorded_unless_the_text_is_inert(slack, client):
    verbatim = {"type": "mrkdwn", "text": "@here &lt;!channel&gt;", "verbatim": True}
    await post(client, text="@here", blocks=[{"type": "context", "elements": [verbatim, plain("<!here>")]}])
    assert slack.notified == []
    await post(client, text="<!channel>", blocks=[section(f"@here <@{STAFF}>")])
    assert slack.notified == ["@channel", STAFF, "@here"]


async def test_an_upload_lands_in_the_thread(slack, client):
    root = (await post(client))["ts"]
    await client.files_upload_v2(channel=HELP_CHANNEL, thread_ts=root, filename="a.csv", content=b"a,b")
    [file] = slack.messages(HELP_CHANNEL, root)[0].files
    assert (file.name, file.data, file.mimetype) == ("a.csv", b"a,b", "text/csv")


async def test_a_reaction_is_added_and_removed_once(slack, client):
    eyes = {"channel": HELP_CHANNEL, "timestamp": (await post(client))["ts"], "name": "eyes"}
    await client.reactions_add(**eyes)
    assert slack.messages(HELP_CHANNEL)[0].reactions == ("eyes",)
    assert await refusal(client.reactions_add(**eyes)) == "already_reacted"
    await client.reactions_remove(**eyes)
    assert await refusal(client.reactions_remove(**eyes)) == "no_reaction"


@pytest.mark.parametrize(
    ("fault", "error", "posted"),
    [
        ("ratelimited", SlackApiError, 0),
        ("500", SlackApiError, 0),
        ("is_archived", SlackApiError, 0),
        ("drop", aiohttp.ClientError, 0),
        ("lose_reply", aiohttp.ClientError, 1),
        ("hang", TimeoutError, 0),
    ],
)
async def test_an_injected_fault_spoils_one_call(slack, client, fault, error, posted):
    slack.fail("chat.postMessage", fault)
    with pytest.raises(error):
        await asyncio.wait_for(post(client), 0.2 if fault == "hang" else None)
    assert len(slack.messages(HELP_CHANNEL)) == posted
    await post(client)
    assert slack.calls["chat.postMessage"] == 2 and slack.refused == []


async def test_a_rate_limit_from_the_hook_says_when_to_retry(slack, client):
    slack.faults = lambda method: "ratelimited"
    with pytest.raises(SlackApiError) as raised:
        await client.auth_test()
    assert (raised.value.response.status_code, raised.value.response.headers["Retry-After"]) == (429, "1")
