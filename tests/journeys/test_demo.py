"""`frontdesk demo` and `frontdesk chat`, as someone who has just cloned the project runs them."""

import asyncio
import os
import re
import signal
import socket
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from tests.support.browser import browse
from tests.support.process import FRONTDESK, PATIENCE

PIPE = asyncio.subprocess.PIPE


@pytest.fixture
def real_shop(tmp_path):
    """A folder whose settings all name one listening socket, which a throwaway shop must never call."""
    with socket.create_server(("127.0.0.1", 0)) as trap:
        trap.setblocking(False)
        address = f"127.0.0.1:{trap.getsockname()[1]}"
        (tmp_path / ".env").write_text(f"SLACK_BOT_TOKEN=nonsense\nSLACK_API_URL=http://{address}/api/\n")
        (tmp_path / "tmp").mkdir()
        env = {"REDIS_URL": f"redis://{address}", "FRONTDESK_DATA_DIR": "data", "TMPDIR": str(tmp_path / "tmp")}
        yield {"cwd": tmp_path, "env": os.environ | env}
        with pytest.raises(BlockingIOError):
            trap.accept()
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".env", "tmp"]


@asynccontextmanager
async def demo(**where):
    process = await asyncio.create_subprocess_exec(*FRONTDESK, "demo", "--no-browser", stdout=PIPE, **where)
    try:
        yield re.search(r"http://\S+", (await asyncio.wait_for(process.stdout.readline(), PATIENCE)).decode())[0]
    finally:
        process.send_signal(signal.SIGINT)
        assert await asyncio.wait_for(process.wait(), PATIENCE) == 0


async def chat(lines, *options, **where):
    process = await asyncio.create_subprocess_exec(*FRONTDESK, "chat", *options, stdin=PIPE, stdout=PIPE, **where)
    out, _ = await asyncio.wait_for(process.communicate("\n".join(lines).encode()), PATIENCE)
    assert process.returncode == 0
    return out.decode()


async def test_in_the_browser_a_tune_up_books_an_overhaul_is_approved_and_text_stays_text(real_shop):
    async with demo(**real_shop) as url, browse(url) as page:
        customer, staff = (page.get_by_role("region", name=f"{side} side") for side in ("Customer", "Staff"))
        latest = customer.get_by_role("article").last

        async def say(text):
            await customer.get_by_role("textbox", name="Message").fill(text)
            await page.keyboard.press("Enter")

        async def book(work):
            await say(f"Book a {work}")
            await expect(latest).to_contain_text(f"Free times for {work}")
            await latest.get_by_role("button", name=re.compile(r"\d\d:\d\d")).last.click()

        await expect(page.get_by_text("built-in stand-in")).to_be_visible()
        await expect(staff).to_contain_text("0 jobs")
        await book("Basic Tune-Up")
        await expect(latest).to_contain_text(re.compile(r"Booked.*\$65\.00", re.DOTALL))
        await book("Full Overhaul")
        await expect(page.get_by_role("region", name="Trace")).to_contain_text("pause")
        await staff.get_by_role("button", name="Approve").click()
        await expect(latest).to_contain_text(re.compile(r"Booked.*\$180\.00", re.DOTALL))
        await expect(staff).to_contain_text("Approved by")

        script = "<script>document.title='ran'</script>"
        await say(f"I want to complain {script}")
        await expect(staff).to_contain_text(script)
        await expect(customer).to_contain_text(script)
        assert await page.title() != "ran"

        await customer.get_by_label("Acting as").select_option("Admin")
        await say("/desk name Søren’s Cykler")
        await expect(page.get_by_role("heading", level=1)).to_have_text("Søren’s Cykler")


async def test_in_the_terminal_numbers_press_buttons_and_staff_cards_come_inline(real_shop):
    out = await chat(["Refund 90 dollars on A-1002", "2"], **real_shop)
    order = ["you ›", "refund_order", "waiting for staff", "Refund needs approval", "Approved by", "Mark paid"]
    assert [out.index(text) for text in order] == sorted(out.index(text) for text in order)


@pytest.mark.parametrize(("currency", "word", "symbol"), [("USD", "dollars", "$"), ("EUR", "euros", "€")])
async def test_the_four_support_tickets_go_through_the_terminal(real_shop, currency, word, symbol):
    lines = ["I was charged twice", "Where is A-1001?", f"Refund 30 {word} on A-1001", f"Refund 90 {word} on A-1002"]
    lines += ["/desk limit refund 200", f"Refund 80 {word} on A-1002"]
    _, billing, order, small, large, _, raised = (await chat(lines, "--currency", currency, **real_shop)).split(
        "you ›"
    )[:7]
    assert "Billing dispute" in billing
    assert "refund_order" not in billing
    assert "lookup_order" in order
    assert f"{symbol}30.00 on A-1001 is approved" in small
    assert "Refund needs approval" in large
    assert "is approved" not in large
    assert f"{symbol}80.00 on A-1002 is approved" in raised
