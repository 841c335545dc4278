from shop.audit import AuditEntry
from shop.language.words import order_key
from shop.orders import Order
from shop.storage import keys

PRICES = "id,name,price,minutes\nflat-fix,Flat Repair,25,20\nwheel-true,Wheel Truing,30,30\nwash,Bike Wash,15,15\n"
CLOSED_ON_FRIDAY = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;VALUE=DATE:20270108\nSUMMARY:Stocktaking\nEND:VEVENT\nEND:VCALENDAR"
)


def order_file(*rows, extra=""):
    return "\n".join([f"order_id,customer,total,status{extra}", *rows])


def many_orders(count):
    return [f"N-{number},u{number}@example.com,10,paid" for number in range(count)]


async def order(store, number):
    return await (await store.begin()).get(Order, order_key(number))


async def setup(store):
    return (await store.begin()).setup


async def audited(store, prefix="import."):
    events = map(AuditEntry.model_validate_json, await (await store.begin()).items(keys.AUDIT))
    return [(event.actor, event.action, event.detail) for event in events if event.action.startswith(prefix)]


async def everything(store):
    return {key: await store.redis.dump(key) for key in await store.redis.keys()}
