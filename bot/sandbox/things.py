"""The things a workspace holds. Messages and views are snapshots: an edit makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bot.sandbox import mrkdwn
from bot.sandbox.blocks import Json, controls, label_of, options_of, read, texts_of

TEAM_ID = "T0SANDBOX"
APP_ID = "A0FRONTDESK"
BOT_ID = "B0FRONTDESK"
BOT_USER = "U0FRONTDESK"
_TRANSCRIPT_PREVIEW = 500


@dataclass(frozen=True)
class User:
    id: str
    name: str
    email: str | None
    extra: Json


@dataclass
class Channel:
    id: str
    name: str
    kind: Literal["channel", "group", "im"]
    members: set[str]

    def scope(self, ability: str) -> str:
        return f"{'im' if self.kind == 'im' else self.kind + 's'}:{ability}"


@dataclass
class File:
    id: str
    name: str
    title: str
    mimetype: str
    url: str
    data: bytes = field(default=b"", repr=False)
    # What Slack heard in a voice clip.
    transcript: str | None = None

    def wire(self) -> Json:
        return self._clip() | {
            "id": self.id,
            "name": self.name,
            "title": self.title,
            "mimetype": self.mimetype,
            "filetype": self.name.rpartition(".")[2].lower(),
            "size": len(self.data),
            "mode": "hosted",
            "is_external": False,
            "url_private": self.url,
            "url_private_download": f"{self.url}?download=1",
            "permalink": self.url,
        }

    def _clip(self) -> Json:
        if self.transcript is None:
            return {}
        preview = {
            "content": self.transcript[:_TRANSCRIPT_PREVIEW],
            "has_more": len(self.transcript) > _TRANSCRIPT_PREVIEW,
        }
        heard = {"status": "complete", "preview": preview} if self.transcript else {"status": "processing"}
        return {"subtype": "slack_audio", "transcription": heard}


@dataclass(frozen=True)
class Trace:
    ts: str
    kind: str
    name: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class Surface:
    """Anything drawn from blocks."""

    blocks: list[Json] = field(default_factory=list, repr=False)
    names: Mapping[str, str] = field(repr=False, compare=False)

    @property
    def prose(self) -> list[str]:
        """The visible text, without the controls."""
        return [read(text, self.names) for block in self.blocks for text in texts_of(block)]

    @property
    def shown(self) -> str:
        """All that a person can read, with the controls' labels last, in [brackets]."""
        labels = [label_of(item.get("initial_option", item)) for _, item in controls(self.blocks)]
        return "\n".join([*self.prose, *(f"[{label}]" for label in labels if label)])

    @property
    def buttons(self) -> list[str]:
        return [label_of(element) for _, element in controls(self.blocks) if element["type"] == "button"]

    @property
    def options(self) -> list[str]:
        return [label_of(option) for _, element in controls(self.blocks) for option in options_of(element)]


@dataclass(frozen=True, kw_only=True)
class Message(Surface):
    ts: str
    channel: str
    user: str
    text: str = ""
    thread: str | None = None
    metadata: Json | None = None
    files: tuple[File, ...] = ()
    reactions: tuple[str, ...] = ()
    only_for: str | None = None
    forwarded: "Message | None" = None
    # When its author last edited it.
    edited: str | None = None

    @property
    def from_bot(self) -> bool:
        return self.user == BOT_USER

    @property
    def prose(self) -> list[str]:
        # Beside blocks, `text` appears only in notifications.
        lines = super().prose if self.blocks else [mrkdwn.read(self.text, self.names)]
        quoted = self.forwarded.prose if self.forwarded else []
        return [line for line in lines if line] + quoted + [file.title for file in self.files]

    def wire(self, *, metadata: bool = True) -> Json:
        optional = {
            "subtype": self.files and "file_share",
            "thread_ts": self.thread,
            "blocks": self.blocks,
            "metadata": metadata and self.metadata,
            "files": [file.wire() for file in self.files],
            "reactions": [{"name": name, "count": 1, "users": [BOT_USER]} for name in self.reactions],
            "attachments": self.forwarded and [self.forwarded._as_attachment()],
            "edited": self.edited and {"user": self.user, "ts": self.edited},
            "bot_id": self.from_bot and BOT_ID,
            "app_id": self.from_bot and APP_ID,
        }
        always = {"type": "message", "ts": self.ts, "user": self.user, "team": TEAM_ID, "text": self.text}
        return always | {key: value for key, value in optional.items() if value}

    def _as_attachment(self) -> Json:
        author = {"author_id": self.user, "author_name": self.names.get(self.user, self.user)}
        files = {"files": [file.wire() for file in self.files]} if self.files else {}
        where = {"channel_id": self.channel, "ts": self.ts}
        return {"is_share": True, "is_msg_unfurl": True, "text": self.text, **author, **where, **files}


@dataclass(frozen=True, kw_only=True)
class View(Surface):
    id: str
    user: str
    hash: str
    source: Json = field(repr=False)

    @property
    def title(self) -> str:
        return read(self.source["title"], self.names) if "title" in self.source else ""

    def wire(self, values: Json | None = None) -> Json:
        ids = {"id": self.id, "hash": self.hash, "team_id": TEAM_ID, "app_id": APP_ID, "bot_id": BOT_ID}
        return {**self.source, **ids, "state": {"values": values or {}}}
