"""The base of everything that is stored."""

import secrets
from datetime import timedelta
from typing import ClassVar, Literal

from pydantic import BaseModel

from shop.storage.keys import PREFIX

# Ids are read out over the counter, so nothing in them looks like anything else.
ID_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


class Record(BaseModel):
    kind: ClassVar[str]
    lifetime: ClassVar[timedelta | None] = None

    v: Literal[1] = 1
    id: str

    @classmethod
    def key(cls, id: str) -> str:
        return f"{PREFIX}{cls.kind}:{id}"


def new_id(letter: str) -> str:
    """A clash is harmless: the commit refuses to overwrite a record it never read, and retries."""
    number = secrets.randbits(40)
    return f"{letter}-" + "".join(ID_LETTERS[(number >> 8 * place) % 30] for place in range(5))
