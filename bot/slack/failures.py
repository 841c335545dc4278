"""What Slack's error codes mean for queued work, and when that work is given up."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.tasks import PermanentFailure, TryLater
from shop.storage.lanes import Lease

# Slack may have acted all the same.
OUTCOME_UNKNOWN = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
# These pass with time, though they come with HTTP 200.
NOT_NOW = {
    *("ratelimited", "rate_limited", "message_limit_exceeded"),
    *("team_added_to_org", "org_login_required", "external_channel_migrating"),
}
# About the app as a whole. Nothing works until an admin has put it right.
TOKEN_REFUSED = {
    *("token_revoked", "token_expired", "invalid_auth", "not_authed", "account_inactive"),
    *("accesslimited", "team_access_not_granted", "ekm_access_denied"),
}
# About one channel or thread. The same message would be taken elsewhere.
CHANNEL_CLOSED = {
    *("channel_not_found", "not_in_channel", "is_archived"),
    *("restricted_action", "restricted_action_read_only_channel"),
}
PLACE_CLOSED = {
    *CHANNEL_CLOSED,
    *("cannot_reply_to_message", "restricted_action_thread_locked", "restricted_action_non_threadable_channel"),
}

# With the worker's backoff, about half an hour and about a minute.
MOST_FAILED_POSTS = 60
MOST_FAILED_TRIES = 8


class ShutOut(TryLater):
    """Slack turns the desk away, whatever it sends. Work waits for as long as that lasts."""


class KeepsFailing(PermanentFailure):
    def __init__(self) -> None:
        super().__init__("Slack keeps failing on it")


def is_a_failed_try(later: TryLater) -> bool:
    """A rate limit or a refused token says nothing about the work itself."""
    return not (later.seconds or isinstance(later, ShutOut))


class Patience:
    """Tells work that Slack chokes on from an outage, in which nothing is given up. A process has one."""

    def __init__(self) -> None:
        # Since a post last began to fail, none has gone through.
        self._outage = False

    @contextmanager
    def with_post(self, lease: Lease) -> Iterator[None]:
        try:
            yield
        except TryLater as later:
            if not lease.failed_sends:
                self._outage, lease.failed_sends = True, 1
            elif later.may_have_happened:
                self._count(lease, MOST_FAILED_POSTS)
            raise
        self._outage = False

    @contextmanager
    def with_file_or_edit(self, lease: Lease) -> Iterator[None]:
        try:
            yield
        except TryLater as later:
            if is_a_failed_try(later):
                self._count(lease, MOST_FAILED_TRIES)
            raise

    def _count(self, lease: Lease, most: int) -> None:
        lease.failed_sends += not self._outage
        if lease.failed_sends >= most:
            raise KeepsFailing from None
