"""The audit trail's entry."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

# The actor of what happens with nobody's press, such as an expiry.
DESK = "desk"


class AuditEntry(BaseModel):
    """Holds ids and amounts, never a customer's words, so forgetting a customer need not rewrite the trail."""

    v: Literal[1] = 1
    at: datetime
    actor: str
    action: str
    subject: str
    detail: str = ""
