"""A task is one entry of a lane: a message to answer, a post to send, a timer that fell due."""

from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict

from shop.storage.lanes import Lease
from shop.storage.store import Store
from shop.storage.tx import Tx


class HasStore(Protocol):
    """All that this layer knows of the desk."""

    @property
    def store(self) -> Store: ...


class TryLater(Exception):
    """Something outside is unwell. The task keeps its place and runs again."""

    def __init__(self, seconds: float | None = None, *, may_have_happened: bool = False) -> None:
        self.seconds = seconds
        self.may_have_happened = may_have_happened


class PermanentFailure(Exception):
    """Running the task again would end the same way. The message is a short code, fit for logs and staff."""


class Task(BaseModel):
    """Queued tasks are stored under their class and field names, so those are part of the data format."""

    model_config = ConfigDict(defer_build=True)

    kinds: ClassVar[dict[str, type["Task"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if Task.kinds.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two tasks are named {cls.__name__}")

    @staticmethod
    def read(entry: str) -> "Task":
        _, kind, fields = entry.split(" ", 2)
        return Task.kinds[kind].model_validate_json(fields)

    def __str__(self) -> str:
        return f"{type(self).__name__} {self.model_dump_json(exclude_defaults=True)}"

    @property
    def lane(self) -> str:
        """Tasks of one lane run in order. By default a task waits only for its like."""
        return str(self)

    def reads(self, tx: Tx) -> list[str]:
        """The keys that it will want first, so that they can be fetched in one trip."""
        return []

    def queue(self, tx: Tx) -> None:
        tx.push(self.lane, str(self), self.reads(tx))

    async def begin(self, desk: HasStore, lease: Lease) -> Tx:
        return await desk.store.begin(self.reads(desk.store.assume()), lease)

    async def run(self, desk: Any, lease: Lease) -> None:
        """Override this to reach outside Redis, and `apply` otherwise. Each layer names the desk by its own type."""

        async def work(tx: Tx) -> None:
            await self.apply(tx)
            tx.finish()

        await desk.store.transact(work, lease=lease)

    async def apply(self, tx: Tx) -> None:
        raise NotImplementedError

    async def set_aside(self, tx: Tx, cause: str) -> None:
        """Tells whoever should know that the task has been given up."""
