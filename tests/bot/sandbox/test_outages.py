"""Slack's longer failures, as the real SDK meets them."""

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError

from bot.sandbox import ADMIN, CUSTOMER, HELP_CHANNEL, STAFF_CHANNEL
from tests.bot.sandbox.kit import section


async def refusal(client, channel=STAFF_CHANNEL, **message):
    try:
        await client.chat_postMessage(channel=channel, text="hello", **message)
    except SlackApiError as error:
        return error.response.status_code, error.response["error"]


async def test_a_revoked_token_and_a_lasting_fault_end_with_their_block(slack, client):
    with slack.token_revoked():
        assert await refusal(client) == (200, "token_revoked")
    with slack.failing("chat.postMessage", "org_login_required"):
        assert [await refusal(client) for _ in range(2)] == [(200, "org_login_required")] * 2
        assert await client.auth_test()
    assert not await refusal(client)


@pytest.mark.parametrize(("channel", "code"), [(STAFF_CHANNEL, "channel_not_found"), (HELP_CHANNEL, "not_in_channel")])
async def test_an_app_that_is_removed_cannot_post_until_it_is_invited(slack, client, connect, channel, code):
    heard = []

    @(await connect()).event("message")
    async def hear(event):
        heard.append(event.get("subtype"))

    slack.remove_app(channel)
    await slack.say(ADMIN, "unheard", channel)
    assert await refusal(client, channel) == (200, code)
    await slack.invite_app(channel, ADMIN)
    assert heard == ["channel_join"]
    assert not await refusal(client, channel)


async def test_blocks_have_a_total_length(client):
    assert not await refusal(client, blocks=[section("x" * 2500)] * 4)
    assert await refusal(client, blocks=[section("x" * 2500)] * 5) == (200, "msg_blocks_too_long")


async def test_a_pdf_and_any_file_on_a_grid_are_redirected(slack, client):
    pdf = slack.add_file("bill.pdf", b"%PDF", "application/pdf").wire()
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {client.token}"}) as http:
        assert (await http.get(pdf["url_private"], allow_redirects=False)).status == 302
        assert await (await http.get(pdf["url_private_download"], allow_redirects=False)).read() == b"%PDF"
        slack.server.redirects_files = True
        answer = await http.get(pdf["url_private_download"])
        assert (len(answer.history), await answer.read()) == (1, b"%PDF")


async def test_a_failed_handshake_spends_its_ticket(slack, client):
    url = (await client.apps_connections_open(app_token=slack.server.app_token))["url"]
    slack.fail("handshake", "500")
    async with aiohttp.ClientSession() as http:
        for status in (503, 403):
            with pytest.raises(aiohttp.WSServerHandshakeError) as failure:
                await http.ws_connect(url)
            assert failure.value.status == status


async def test_what_was_never_delivered_can_be_found(slack, client):
    with slack.losing_events():
        root = await slack.say(CUSTOMER, "hello")
        reply = await slack.say(CUSTOMER, "again", thread=root.ts)
    [dm] = (await client.users_conversations(types="im"))["channels"]
    [found] = (await client.conversations_history(channel=dm["id"]))["messages"]
    assert (found["text"], found["latest_reply"]) == ("hello", reply.ts)
