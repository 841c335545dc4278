"""The demo page: its guard over HTTP, and its behaviour in a real browser."""

import io

import pytest
from PIL import Image
from playwright.async_api import expect

from bot.sandbox import CUSTOMER, STAFF, STAFF_CHANNEL, Sandbox
from bot.sandbox.page import mount
from tests.bot.sandbox.kit import section, serve_toy_desk
from tests.support.browser import browse


@pytest.fixture
async def slack():
    slack = Sandbox()
    mount(slack, title="Toy desk", model_label="No model", suggestions=["Hello there"])
    async with slack:
        yield slack


@pytest.fixture
async def page(slack, connect):
    serve_toy_desk(await connect(), slack)
    async with browse(slack.url) as page:
        yield page


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "https://other.example"}])
async def test_other_sites_cannot_act(slack, client, headers):
    action = {"do": "say", "user": CUSTOMER, "channel": None, "text": "hi", "files": []}
    async with client.session.post(f"{slack.url}/page/act", json=action, headers=headers) as response:
        assert response.status == 403
    assert not slack.everything()


async def test_an_uploaded_page_is_never_served_as_one(slack, client):
    file = slack.add_file("x.html", b"<script>", "text/html")
    async with client.session.get(f"{slack.url}/page/files/{file.id}") as response:
        assert response.content_type == "application/octet-stream"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


async def test_both_sides_work_without_switching_and_text_stays_text(page, client):
    customer, staff = (page.get_by_role("region", name=f"{side} side") for side in ("Customer", "Staff"))
    await customer.get_by_role("button", name="Hello there").click()
    await expect(page.get_by_role("region", name="Trace")).to_contain_text("times: 1")

    await staff.get_by_role("button", name="Decline").click()
    form = page.get_by_role("dialog", name="Decline")
    await form.get_by_label("Day").select_option("Tue")
    await form.get_by_role("button", name="Send").click()
    await expect(form.get_by_role("alert").first).to_contain_text("required")
    await page.keyboard.type("no parts\n")
    await expect(customer).to_contain_text("Declined: no parts, try tue")
    await staff.get_by_role("button", name="Approve").click()
    await expect(staff).to_contain_text("Approved by @Ana Ruiz")

    await staff.get_by_label("Acting as").select_option("Admin")
    await staff.get_by_role("textbox", name="Message").fill("/desk limits")
    await page.keyboard.press("Enter")
    await expect(staff).to_contain_text("U0ADMIN ran limits")

    await customer.locator("[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
    await customer.get_by_role("textbox", name="Message").fill("<script>alert(1)</script>")
    await page.keyboard.press("Enter")
    await expect(customer).to_contain_text("Heard <script>alert(1)</script>")
    links = [section("<javascript:alert(1)|bad> <https://a.example|good>")]
    await client.chat_postMessage(channel=CUSTOMER, text="links", blocks=links)
    await expect(customer.get_by_role("link")).to_have_text(["📄 a.txt", "good"])


async def test_the_composer_takes_commands_notes_names_and_dropped_files_as_slack_does(page, slack):
    side = page.get_by_role("region", name="Customer side")
    box = side.get_by_role("textbox", name="Message")
    await box.fill("/dsek today")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("/dsek is not a command")
    await expect(box).to_have_value("/dsek today")

    await box.fill("")
    await page.keyboard.type("// ask @rui")
    await expect(side.get_by_role("listbox")).to_have_text("@Ana Ruiz")
    await page.keyboard.press("Enter")
    dragged = await page.evaluate_handle(
        "() => { const held = new DataTransfer(); held.items.add(new File(['a'], 'prices.csv')); return held }"
    )
    await side.dispatch_event("drop", {"dataTransfer": dragged})
    await page.keyboard.press("Enter")
    await expect(side.get_by_role("link")).to_have_text("📄 prices.csv")
    said = slack.messages(slack.dm(CUSTOMER))[0]
    assert (said.text, said.files[0].data) == (f"// ask <@{STAFF}>", b"a")


async def test_on_a_phone_whatever_is_new_is_seen_and_the_composer_is_a_few_tabs_away(slack, connect, client):
    app = await connect()

    @app.event("message")
    async def hear():
        pass

    @app.action("go")
    async def answer(ack):
        await ack()
        await client.chat_postMessage(channel=CUSTOMER, text="Booked")

    label = {"type": "plain_text", "text": "W" * 70}
    for _ in range(15):
        row = section("A time") | {"accessory": {"type": "button", "action_id": "go", "text": label}}
        await client.chat_postMessage(channel=CUSTOMER, text="Times", blocks=[row])
    async with browse(slack.url, viewport={"width": 360, "height": 640}) as page:
        side = page.get_by_role("region", name="Customer side")
        await side.get_by_label("Acting as").focus()
        for _ in range(5):
            await page.keyboard.press("Tab")
        await expect(side.get_by_role("textbox", name="Message")).to_be_focused()

        first = side.get_by_role("button", name=label["text"]).first
        await first.click()
        await expect(side.get_by_text("Booked")).to_be_in_viewport()
        assert await side.get_by_role("log").evaluate("log => log.scrollWidth <= log.clientWidth")

        picture = io.BytesIO()
        Image.new("RGB", (200, 200)).save(picture, "PNG")
        await slack.say(CUSTOMER, "My bike", files=[("bike.png", picture.getvalue(), "image/png")])
        await expect(side.get_by_role("img", name="bike.png")).to_be_in_viewport(ratio=0.95)

        other_side = page.get_by_role("button", name="Staff side")
        await expect(other_side).not_to_have_class("unread")
        await client.chat_postMessage(channel=STAFF_CHANNEL, text="Approve?")
        await expect(other_side).to_have_class("unread")
        await other_side.click()
        await expect(other_side).not_to_have_class("unread")
