from bot.sandbox import ADMIN, CUSTOMER
from tests.support.rig import FRIDAY_9

MONDAY_13 = "2027-01-04T13:00"


async def book(desk, service="flat-fix", slot=FRIDAY_9, user=CUSTOMER):
    [answer] = await desk.call("book_repair", user, service_ids=[service], slot_id=slot)
    return answer


async def command(desk, line, user=ADMIN):
    answer = await desk.slack.command(user, f"/desk {line}")
    if "Confirm" in answer.buttons:
        await desk.slack.press(user, answer, "Confirm")
    await desk.settle()
    return answer


async def open_home(desk, user):
    await desk.slack.open_home(user)
    await desk.settle()
    return desk.slack.home(user)
