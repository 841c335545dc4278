"""What the owner decides: catalog, hours, mechanics, limits and team. Money is in minor units."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from shop.language import money
from shop.language.prices import Price
from shop.storage.record import Record

SETUP_ID = "shop"
STANDARD_TIER = "standard"

# From and to, in minutes after midnight on the shop's wall clock.
Span = tuple[int, int]


class Service(Price):
    id: str
    name: str
    minutes: int
    description: str = ""
    category: str | None = None


class Tier(BaseModel):
    discount_percent: int = 0
    playbook: str = ""


class Absence(BaseModel):
    start: datetime
    end: datetime
    reason: str = ""
    # Of an imported closure: its calendar event and that event's revision, so that a later import can move it.
    event: str | None = None
    sequence: int | None = None


class Mechanic(BaseModel):
    name: str
    away: list[Absence] = []
    days_off: list[int] = []


class Team(BaseModel):
    admins: list[str] = []
    staff: list[str] = []


class Setup(Record):
    kind = "setup"

    id: str = SETUP_ID
    name: str = "The workshop"
    currency: str = "USD"
    time_zone: str = "UTC"
    facts: dict[str, str] = {}

    services: dict[str, Service] = {}
    tiers: dict[str, Tier] = {STANDARD_TIER: Tier()}

    hours: dict[int, list[Span]] = {}
    closures: list[Absence] = []
    mechanics: dict[str, Mechanic] = {}
    buffer_minutes: int = 10
    notice_hours: int = 2
    horizon_days: int = 90

    # Until an owner chooses limits, everything goes to staff.
    booking_limit: int = 0
    refund_limit: int = 0
    refund_window_days: int = 30
    request_hours: int = 16

    team: Team = Team()
    help_channels: list[str] = []
    paused: bool = False
    # The settings that an owner has set, since a default such as UTC may also be a choice.
    chosen: list[str] = []
    guide_hidden: bool = False

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def show(self, amount: int) -> str:
        return money.show(amount, self.currency)

    def tier(self, name: str) -> Tier:
        return self.tiers.get(name) or Tier()

    def mechanic_name(self, id: str) -> str:
        return self.mechanics[id].name if id in self.mechanics else id

    def __hash__(self) -> int:
        # A stored setup is replaced, never changed, so what is derived from one can be cached by it.
        return id(self)
