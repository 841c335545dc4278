"""Who may do what. Slack has no permissions on buttons or commands, so every use is checked here."""

from typing import Literal

from shop.errors import Refusal
from shop.storage.tx import Tx

Role = Literal["anyone", "staff", "admin"]


def may(tx: Tx, user: str, role: Role) -> bool:
    return role == "anyone" or (tx.is_staff(user) if role == "staff" else tx.is_admin(user))


def require(tx: Tx, user: str, role: Role) -> None:
    if not may(tx, user, role):
        raise Refusal(f"Only {'staff' if role == 'staff' else 'admins'} can do that. Nothing was changed.")
