"""Orders, as last imported from the shop's till or web shop, and whose they are."""

from collections.abc import Awaitable, Callable
from datetime import date

from shop.errors import Refusal
from shop.language.words import order_key
from shop.storage import keys
from shop.storage.record import Record
from shop.storage.tx import Tx

PAID = ("paid", "partially_refunded")


class Order(Record):
    kind = "order"

    number: str
    # The heading that its id was read from, if the file had several that might be one.
    id_column: str | None = None
    # A Slack user id or an e-mail address.
    owner: str
    # Staff or an erasure set the owner, so an import leaves it alone.
    linked: bool = False
    total: int
    currency: str
    status: str
    placed: date
    cancelled: bool = False
    fulfilment: str = ""
    items: str = ""
    # The most that any import said was refunded, and how much of that was not the desk's doing.
    reported_refunded: int = 0
    refunded_elsewhere: int = 0
    refunds: list[str] = []


async def own(tx: Tx, customer: str, number: str, email: Callable[[], Awaitable[str]]) -> Order:
    """One of this customer's orders. Someone else's reads exactly like one that does not exist."""
    order = await tx.get(Order, order_key(number))
    if order and order.owner and order.owner == (await email() if "@" in order.owner else customer):
        return order
    raise Refusal(
        f"I can’t find an order {number[:40]} on your account. If it is yours, ask for a person, who can link it."
    )


def set_owner(tx: Tx, order: Order, owner: str) -> None:
    if order.owner:
        tx.do("SREM", keys.orders_of(order.owner), order.id)
    if owner:
        tx.do("SADD", keys.orders_of(owner), order.id)
    order.owner = owner
    tx.put(order)


async def link(tx: Tx, number: str, customer: str, by: str) -> Order:
    order = await tx.get(Order, order_key(number))
    if not order:
        raise Refusal(f"There is no order {number[:40]}.")
    if customer == by and not tx.is_admin(by):
        raise Refusal("You cannot link an order to yourself. Please ask a colleague.")
    order.linked = True
    set_owner(tx, order, customer)
    tx.audit(by, "order.linked", order.number, customer)
    return order
