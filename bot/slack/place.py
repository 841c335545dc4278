"""Where a conversation is."""

from typing import NamedTuple


class Place(NamedTuple):
    channel: str = ""
    thread: str = ""
    # Whose DM it is. A DM can be addressed by this alone.
    user: str = ""

    @classmethod
    def of(cls, origin: str) -> "Place":
        return cls(*origin.split("/"))

    @property
    def origin(self) -> str:
        """As the shop stores it, without knowing what it means."""
        return "/".join(self)

    @property
    def key(self) -> str:
        return f"{self.user or self.channel}/{self.thread}"

    @property
    def keys(self) -> list[str]:
        """Its own key and, for a thread inside a DM, the DM's: to a customer they are one conversation."""
        return [self.key, *([Place(user=self.user).key] if self.user and self.thread else [])]

    @property
    def conversation(self) -> str:
        return self.keys[-1]

    @property
    def shared(self) -> bool:
        return not self.user

    def private_for(self, user: str) -> "Place":
        return Place(user=user) if self.shared else self


# Resolved when a post is sent, so queued posts follow the setting and any command can queue one.
STAFF_CHANNEL = Place("staff")
