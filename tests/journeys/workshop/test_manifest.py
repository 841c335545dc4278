"""manifest.yml asks for all that the desk uses, and for nothing else."""

import re

from tests.support.rig import MANIFEST, ROOT, SCOPES

EVENTS = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
LISTENERS = (ROOT / "bot/listeners/bolt.py").read_text()
HISTORY = {"channels:history", "groups:history", "im:history"}
NEEDS = {
    "app_home_opened": set(),
    "app_mention": {"app_mentions:read"},
    "message.channels": {"channels:history"},
    "message.groups": {"groups:history"},
    "message.im": {"im:history"},
    "apps.connections.open": set(),
    "auth.test": set(),
    "chat.delete": {"chat:write"},
    "chat.postEphemeral": {"chat:write"},
    "chat.postMessage": {"chat:write"},
    "chat.update": {"chat:write"},
    "conversations.history": HISTORY,
    "conversations.info": {"channels:read", "groups:read"},
    "conversations.members": {"channels:read", "groups:read"},
    "conversations.open": {"im:write"},
    "conversations.replies": HISTORY,
    "files.completeUploadExternal": {"files:write"},
    "files.getUploadURLExternal": {"files:write"},
    "files.info": {"files:read"},
    "reactions.add": {"reactions:write"},
    "reactions.remove": {"reactions:write"},
    "users.conversations": {"channels:read", "groups:read", "im:read"},
    "users.info": {"users:read", "users:read.email"},
    "views.open": set(),
    "views.publish": set(),
}


def test_each_event_and_the_command_has_a_listener():
    assert set(re.findall(r'@app\.event\("(.+)"\)', LISTENERS)) == {event.partition(".")[0] for event in EVENTS}
    [command] = MANIFEST["features"]["slash_commands"]
    assert re.findall(r'@app\.command\("(.+)"\)', LISTENERS) == [command["command"]]
    assert command["should_escape"]


def test_the_scopes_are_exactly_those_of_the_events_and_methods_in_use():
    source = "".join(path.read_text() for path in (ROOT / "bot").rglob("*.py") if "sandbox" not in path.parts)
    families = "apps|auth|chat|conversations|files|reactions|users|views|pins|search|team|usergroups|assistant"
    methods = set(re.findall(rf'"((?:{families})\.[a-zA-Z.]*[a-zA-Z])"', source))
    # The rest of that pattern's catch: a prefix, a host and a file name.
    methods -= {"files.complete", "files.slack.com", "users.lock"}
    assert set(SCOPES) == {"commands"}.union(*(NEEDS[name] for name in [*EVENTS, *methods]))
