"""The Web API methods, as functions from arguments to an answer or a refusal."""

import mimetypes
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from bot.sandbox.blocks import Json
from bot.sandbox.errors import Refusal
from bot.sandbox.limits import accept_view
from bot.sandbox.posts import Posts, is_set
from bot.sandbox.things import BOT_ID, BOT_USER, TEAM_ID, Channel, File, Message, View
from bot.sandbox.workspace import Workspace

_TRIGGER_SECONDS = 3
_KINDS: dict[str, Literal["channel", "group", "im"]] = {
    "public_channel": "channel",
    "private_channel": "group",
    "im": "im",
}


class WebApi:
    def __init__(self, workspace: Workspace, posts: Posts) -> None:
        self.workspace = workspace
        self.posts = posts
        self.uploads: dict[str, int] = {}
        self._triggers: dict[str, tuple[str, float] | None] = {}
        # The conversations.* reads need the scope that fits the kind of channel, and check it themselves.
        self._methods: dict[str, tuple[Callable[[Json], Json], str | None]] = {
            "auth.test": (self._auth_test, None),
            "apps.connections.open": (lambda _: {"url": posts.delivery.socket_url()}, None),
            "chat.postMessage": (self._post_message, "chat:write"),
            "chat.postEphemeral": (self._post_ephemeral, "chat:write"),
            "chat.update": (self._update, "chat:write"),
            "chat.delete": (self._delete, "chat:write"),
            "chat.getPermalink": (self._permalink, None),
            "conversations.open": (self._open_dm, "im:write"),
            "conversations.info": (self._channel_info, None),
            "conversations.history": (self._history, None),
            "conversations.replies": (self._replies, None),
            "users.conversations": (self._conversations, None),
            "users.info": (self._user_info, "users:read"),
            "reactions.add": (self._react, "reactions:write"),
            "reactions.remove": (self._unreact, "reactions:write"),
            "views.open": (self._open_view, None),
            "views.update": (self._update_view, None),
            "views.publish": (self._publish_view, None),
            "files.info": (lambda args: {"file": self._file(args["file"]).wire()}, "files:read"),
            "files.getUploadURLExternal": (self._start_upload, "files:write"),
            "files.completeUploadExternal": (self._finish_upload, "files:write"),
        }

    def call(self, method: str, args: Json) -> Json:
        if method not in self._methods:
            raise Refusal("unknown_method")
        handler, scope = self._methods[method]
        if scope:
            self._need(scope)
        try:
            return handler(args)
        except (KeyError, TypeError, ValueError) as error:
            raise Refusal("invalid_arguments", f"missing or malformed: {error}") from error

    def new_trigger(self, user: str) -> str:
        id = self.workspace.new_id("trigger-")
        self._triggers[id] = (user, time.monotonic() + _TRIGGER_SECONDS)
        return id

    def _auth_test(self, _: Json) -> Json:
        team = {"url": f"{self.workspace.url}/", "team": "Sandbox", "team_id": TEAM_ID}
        return {**team, "user": "frontdesk", "user_id": BOT_USER, "bot_id": BOT_ID}

    def _post_message(self, args: Json) -> Json:
        if args["channel"] in self.workspace.users:
            args["channel"] = self.workspace.dm(args["channel"])
        return _posted(self.posts.post(self._joined(args["channel"]).id, args))

    def _post_ephemeral(self, args: Json) -> Json:
        channel = self._joined(args["channel"])
        if args["user"] not in channel.members:
            raise Refusal("user_not_in_channel")
        if args.get("thread_ts") and not self.workspace.timeline(channel.id, args["thread_ts"]):
            # Slack says ok and shows it to nobody, which no test should let pass.
            self.workspace.record_refusal("chat.postEphemeral", Refusal("thread_has_no_replies"))
            return {"message_ts": self.workspace.new_ts()}
        return {"message_ts": self.posts.post(channel.id, args, only_for=args["user"]).ts}

    def _update(self, args: Json) -> Json:
        message = self._message(args["channel"], args["ts"])
        if not message.from_bot:
            raise Refusal("cant_update_message")
        return _posted(self.posts.update(message, args))

    def _delete(self, args: Json) -> Json:
        message = self._message(args["channel"], args["ts"])
        if not message.from_bot:
            raise Refusal("cant_delete_message")
        self.posts.delete(message)
        return {"channel": message.channel, "ts": message.ts}

    def _permalink(self, args: Json) -> Json:
        message = self._message(args["channel"], args["message_ts"])
        link = f"{self.workspace.url}/archives/{message.channel}/p{message.ts.replace('.', '')}"
        query = f"?thread_ts={message.thread}&cid={message.channel}" if message.thread else ""
        return {"channel": message.channel, "permalink": link + query}

    def _open_dm(self, args: Json) -> Json:
        if args["users"] not in self.workspace.users:
            raise Refusal("user_not_found")
        return {"channel": {"id": self.workspace.dm(args["users"])}}

    def _channel_info(self, args: Json) -> Json:
        channel = self._visible(args["channel"])
        self._need(channel.scope("read"))
        flags = {
            "is_im": channel.kind == "im",
            "is_private": channel.kind != "channel",
            "is_member": BOT_USER in channel.members,
            "is_archived": False,
            "is_ext_shared": False,
        }
        return {"channel": {"id": channel.id, "name": channel.name, **flags}}

    def _conversations(self, args: Json) -> Json:
        """Those that the app is in."""
        kinds = [_KINDS[name] for name in str(args.get("types") or "public_channel").split(",")]
        for kind in kinds:
            self._need(Channel("", "", kind, set()).scope("read"))
        found = [each for each in self.workspace.channels.values() if each.kind in kinds and BOT_USER in each.members]
        first = int(args.get("cursor") or 0)
        stop = first + min(int(args.get("limit") or 100), 999)
        return {
            "channels": [{"id": each.id, "is_im": each.kind == "im"} for each in found[first:stop]],
            "response_metadata": {"next_cursor": str(stop) if stop < len(found) else ""},
        }

    def _history(self, args: Json) -> Json:
        return self._page(args, thread=None)

    def _replies(self, args: Json) -> Json:
        page = self._page(args, thread=args["ts"])
        root = self.workspace.message(args["channel"], args["ts"])
        if not root and not self.workspace.timeline(args["channel"], args["ts"]):
            raise Refusal("thread_not_found")
        if root:
            page["messages"].insert(0, root.wire(metadata=is_set(args.get("include_all_metadata"))))
        return page

    def _page(self, args: Json, thread: str | None) -> Json:
        """A thread is read from its oldest reply, a channel from its newest message."""
        channel = self._joined(args["channel"])
        self._need(channel.scope("history"))
        timeline = self.workspace.timeline(channel.id, thread)
        after, before = (bisect_left, bisect_right) if is_set(args.get("inclusive")) else (bisect_right, bisect_left)
        start = after(timeline, float(args.get("oldest") or 0), key=float)
        stop = before(timeline, float(args.get("latest") or "inf"), key=float)
        if cursor := args.get("cursor"):
            at = bisect_left(timeline, cursor)
            start, stop = (at, stop) if thread else (start, min(at + 1, stop))
        remaining = range(start, stop) if thread else range(start, stop)[::-1]
        limit = min(int(args.get("limit") or 100), 1000)
        found = (self.workspace.message(channel.id, timeline[index]) for index in remaining[:limit])
        has_more, metadata = len(remaining) > limit, is_set(args.get("include_all_metadata"))
        return {
            "messages": [message.wire(metadata=metadata) | self._thread_of(message) for message in found if message],
            "has_more": has_more,
            "response_metadata": {"next_cursor": timeline[remaining[limit]] if has_more else ""},
        }

    def _thread_of(self, root: Message) -> Json:
        replies = self.workspace.timeline(root.channel, root.ts)
        return {"thread_ts": root.ts, "reply_count": len(replies), "latest_reply": replies[-1]} if replies else {}

    def _user_info(self, args: Json) -> Json:
        if not (user := self.workspace.users.get(args["user"])):
            raise Refusal("user_not_found")
        profile = {"real_name": user.name, "display_name": user.name}
        if user.email and self.workspace.grants("users:read.email"):
            profile["email"] = user.email
        names = {"name": user.name.split()[0].lower(), "real_name": user.name, "profile": profile}
        flags = dict.fromkeys(("deleted", "is_bot", "is_admin", "is_restricted"), False)
        return {"user": {"id": user.id, "team_id": TEAM_ID, **names, **flags, **user.extra}}

    def _react(self, args: Json) -> Json:
        message = self._message(args["channel"], args["timestamp"])
        if args["name"] in message.reactions:
            raise Refusal("already_reacted")
        self.workspace.save(replace(message, reactions=(*message.reactions, args["name"])))
        return {}

    def _unreact(self, args: Json) -> Json:
        message = self._message(args["channel"], args["timestamp"])
        if args["name"] not in message.reactions:
            raise Refusal("no_reaction")
        others = tuple(name for name in message.reactions if name != args["name"])
        self.workspace.save(replace(message, reactions=others))
        return {}

    def _open_view(self, args: Json) -> Json:
        source = accept_view(args["view"], "modal")
        if args["trigger_id"] not in self._triggers:
            raise Refusal("invalid_trigger_id")
        if not (trigger := self._triggers[args["trigger_id"]]):
            raise Refusal("exchanged_trigger_id")
        user, deadline = trigger
        if time.monotonic() > deadline:
            raise Refusal("expired_trigger_id")
        self._triggers[args["trigger_id"]] = None
        view = self.workspace.new_view(user, source)
        self.workspace.modals[user] = [view]
        return {"view": view.wire()}

    def _update_view(self, args: Json) -> Json:
        for stack in self.workspace.modals.values():
            for index, old in enumerate(stack):
                if old.id == args["view_id"]:
                    stack[index] = self._redraw(old.user, old, args, "modal")
                    return {"view": stack[index].wire()}
        raise Refusal("not_found")

    def _publish_view(self, args: Json) -> Json:
        if (user := args["user_id"]) not in self.workspace.users:
            raise Refusal("user_not_found")
        view = self.workspace.homes[user] = self._redraw(user, self.workspace.home(user), args, "home")
        return {"view": view.wire()}

    def _redraw(self, user: str, old: View | None, args: Json, kind: str) -> View:
        if old and args.get("hash") not in (None, old.hash):
            raise Refusal("hash_conflict")
        return self.workspace.new_view(user, accept_view(args["view"], kind), old.id if old else None)

    def _start_upload(self, args: Json) -> Json:
        if (length := int(args["length"])) < 1:
            raise Refusal("invalid_arguments", "length must be at least 1")
        mimetype = mimetypes.guess_type(args["filename"])[0] or "application/octet-stream"
        file = self.workspace.add_file(args["filename"], b"", mimetype)
        self.uploads[file.id] = length
        return {"file_id": file.id, "upload_url": f"{self.workspace.url}/upload/{file.id}"}

    def _finish_upload(self, args: Json) -> Json:
        files = tuple(self._file(entry["id"]) for entry in args["files"])
        if any(self.uploads.get(file.id) != len(file.data) for file in files):
            raise Refusal("file_not_found", "not uploaded in full, or completed already")
        channel = self._joined(args["channel_id"]) if args.get("channel_id") else None
        for file, entry in zip(files, args["files"], strict=True):
            file.title = entry.get("title") or file.name
            del self.uploads[file.id]
        if channel:
            self.posts.post(channel.id, {**args, "text": args.get("initial_comment")}, files=files)
        return {"files": [file.wire() for file in files]}

    def _need(self, scope: str) -> None:
        if not self.workspace.grants(scope):
            raise Refusal("missing_scope", scope)

    def _visible(self, id: str) -> Channel:
        channel = self.workspace.channels.get(id)
        if not channel or (channel.kind != "channel" and BOT_USER not in channel.members):
            raise Refusal("channel_not_found")
        return channel

    def _joined(self, id: str) -> Channel:
        if BOT_USER not in (channel := self._visible(id)).members:
            raise Refusal("not_in_channel")
        return channel

    def _message(self, channel: str, ts: str) -> Message:
        if not (message := self.workspace.message(self._visible(channel).id, ts)):
            raise Refusal("message_not_found")
        return message

    def _file(self, id: str) -> File:
        if id not in self.workspace.files:
            raise Refusal("file_not_found")
        return self.workspace.files[id]


def _posted(message: Message) -> Json:
    return {"channel": message.channel, "ts": message.ts, "message": message.wire()}
