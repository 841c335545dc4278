"""What a person wrote, edited or deleted, read from Slack's event or from a conversation's history."""

import time
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from bot.listeners import dropped_files
from bot.slack import text
from bot.slack.place import Place
from shop.storage import keys

Event = dict[str, Any]

MOST_FILES = 10
# Slack may resend an event for a day.
REMEMBER_SEEN = timedelta(hours=26)
SUBTYPES_FROM_PEOPLE = (None, "file_share", "thread_broadcast")
CHANGES = ("message_changed", "message_deleted")
SLACK_ITSELF = ("USLACK", "USLACKBOT")


@dataclass(frozen=True)
class Heard:
    place: Place
    user: str
    ts: str
    text: str
    files: list[str]
    # The names of those files that could be imported, by id.
    importable: dict[str, str]
    mentions_desk: bool
    # Voice clips that Slack is still transcribing.
    untranscribed: list[str] = field(default_factory=list)
    # For an edit or a deletion: when it was made, and what the message held before.
    version: str = ""
    deleted: bool = False
    former_text: str = ""
    former_files: list[str] = field(default_factory=list)
    # It came while the desk was catching up.
    in_gap: bool = False
    # It cannot have been taken before the outage without leaving a mark that is still there.
    maybe_missed: bool = False
    # It was written during a long outage.
    late: bool = False

    @property
    def seen(self) -> str:
        """One mention arrives as two events, so a message is known by where it is, not by its event's id."""
        return keys.mark("seen", self.place.channel, self.ts)

    @property
    def is_reply(self) -> bool:
        return self.place.thread not in ("", self.ts)

    @property
    def age(self) -> timedelta:
        return timedelta(seconds=time.time() - float(self.ts))


def is_noise(event: Event) -> bool:
    """Apps' posts (our own come back too) and system notices, and changes to either."""
    message = event.get("previous_message", {}) if event.get("subtype") in CHANGES else event
    by_a_person = message.get("user") not in (None, *SLACK_ITSELF) and not message.get("bot_id")
    return not by_a_person or message.get("subtype") not in SUBTYPES_FROM_PEOPLE


def read(event: Event, bot: str) -> Heard | None:
    if is_noise(event) or not event.get("channel"):
        return None
    if event.get("subtype") in CHANGES:
        return _read_change(event, bot)
    heard = _read_message(event, bot)
    # An edit can add a mention. Only while the message would be remembered do we know if it was answered before.
    if heard and event["type"] == "app_mention" and "edited" in event and heard.age > REMEMBER_SEEN:
        return None
    return heard


def transcript_of(file: Event) -> str:
    preview = file.get("transcription", {}).get("preview", {})
    words = text.tidy(preview.get("content") or "")
    return f"{words}… [the clip goes on]" if preview.get("has_more") else words


def is_being_transcribed(file: Event) -> bool:
    return bool(file.get("transcription", {}).get("status") == "processing")


def _read_change(event: Event, bot: str) -> Heard | None:
    where = {"channel": event["channel"], "channel_type": event.get("channel_type")}
    if not (before := _read_message(event["previous_message"] | where, bot)):
        return None
    # A deleted message that has replies leaves a tombstone.
    if event["subtype"] == "message_deleted" or event.get("message", {}).get("subtype") == "tombstone":
        now = replace(before, text="", files=[], untranscribed=[], deleted=True)
    else:
        now = _read_message(event.get("message", {}) | where, bot) or before
    # Link previews and new replies are reported as changes too.
    if now == before:
        return None
    return replace(now, version=event["ts"], former_text=before.text, former_files=before.files)


def _read_message(message: Event, bot: str) -> Heard | None:
    user, channel, ts = message.get("user"), message["channel"], message.get("ts")
    if not (user and ts) or user == bot:
        return None
    # A message that has gained replies names itself as its thread.
    thread = "" if message.get("thread_ts") == ts else message.get("thread_ts") or ""
    in_dm = message.get("channel_type") == "im" or channel.startswith("D")
    raw = message.get("text") or ""
    forwarded = [each for each in message.get("attachments") or () if each.get("is_share")]
    files = [file for each in (message, *forwarded) for file in each.get("files") or () if "id" in file][:MOST_FILES]
    quoted = [text.decode(each.get("text") or "") for each in forwarded]
    words = [text.decode(raw, bot), *(f"Forwarded: {each}" for each in quoted if each), *map(transcript_of, files)]
    return Heard(
        place=Place(channel, thread, user) if in_dm else Place(channel, thread or ts),
        user=user,
        ts=ts,
        text="\n\n".join(filter(None, words)),
        files=[file["id"] for file in files],
        importable={file["id"]: file["name"] for file in files if dropped_files.is_importable(file.get("name") or "")},
        mentions_desk=message.get("type") == "app_mention" or f"<@{bot}" in raw,
        untranscribed=[file["id"] for file in files if is_being_transcribed(file)],
    )
