"""The sample shop, for the demo and for `frontdesk init --sample`."""

from datetime import timedelta
from decimal import Decimal

from shop import orders
from shop.errors import Refusal
from shop.language import money
from shop.language.words import order_key
from shop.setup import STANDARD_TIER, Mechanic, Service, Setup, Tier
from shop.storage import keys
from shop.storage.tx import Tx

NAME = "Kestrel Cycle Works"
CUSTOMER = "U0CUSTOMER"

SERVICES = (
    ("flat-fix", "Flat Repair", 20, 20, "Puncture: new tube, tire checked"),
    ("wheel-true", "Wheel Truing", 30, 30, "Straightens one wobbling wheel"),
    ("drivetrain", "Drivetrain Deep Clean", 45, 45, "Chain, cassette and chainrings"),
    ("brake-bleed", "Hydraulic Brake Bleed", 55, 40, "For spongy hydraulic brakes"),
    ("tune-up-basic", "Basic Tune-Up", 65, 60, "Gears and brakes adjusted, safety check"),
    ("suspension-service", "Suspension Lower Service", 140, 90, "Fork seals and oil"),
    ("tune-up-full", "Full Overhaul", 180, 180, "Stripped, cleaned and rebuilt"),
)
ORDERS = (
    ("A-1001", 129, 4, "shipped", "Commuter helmet, front light"),
    ("A-1002", 210, 9, "delivered", "Pannier set"),
)


async def stock(tx: Tx, currency: str = "USD", customer: str = CUSTOMER) -> None:
    if await tx.text(keys.SETUP_REVISION):
        raise Refusal("There is a shop here already, and the sample would overwrite it.")
    setup = furnish(tx.edit_setup(), currency)
    for number, total, days_ago, fulfilment, items in ORDERS:
        order = orders.Order(
            id=order_key(number),
            number=number,
            owner="",
            total=money.to_minor(Decimal(total), currency),
            currency=currency,
            status="paid",
            placed=tx.local.date() - timedelta(days=days_ago),
            fulfilment=fulfilment,
            items=items,
        )
        orders.set_owner(tx, order, customer)
    tx.audit("init", "shop.sampled", setup.name)


def furnish(setup: Setup, currency: str) -> Setup:
    def minor(amount: int) -> int:
        return money.to_minor(Decimal(amount), currency)

    setup.name, setup.currency, setup.time_zone = NAME, currency, "America/Chicago"
    setup.hours = {day: [(9 * 60, 18 * 60)] for day in range(5)} | {5: [(10 * 60, 16 * 60)]}
    setup.mechanics = {name.lower(): Mechanic(name=name) for name in ("Ines", "Marek", "Tomo")}
    setup.booking_limit, setup.refund_limit = minor(150), minor(50)
    setup.facts = {"address": "14 Canal Street", "warranty": "Our work is guaranteed for 90 days."}
    setup.tiers = {
        STANDARD_TIER: Tier(playbook="Recommend only what the symptoms call for."),
        "member": Tier(discount_percent=10, playbook="Thank them for being a member, and quote member prices."),
    }
    setup.services = {
        id: Service(id=id, name=name, price=minor(price), minutes=minutes, description=description)
        for id, name, price, minutes, description in SERVICES
    }
    return setup
