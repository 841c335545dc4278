"""`frontdesk run` for the outages: minutes of patience take seconds, and the run can move the shop's clock."""

import sys
from datetime import timedelta
from pathlib import Path

from bot import worker
from bot.listeners import catch_up
from bot.slack import backlog, failures, outbox
from tests.faults.without import GUARDS
from tests.support.process import run_on_shifted_clock

if __name__ == "__main__":
    worker.LONGEST_BACKOFF_SECONDS = 1
    failures.MOST_FAILED_POSTS = failures.MOST_FAILED_TRIES = 6
    outbox.EDIT_AGAIN_AFTER = timedelta(seconds=3)
    backlog.HELD_UP_AFTER_SECONDS = 3
    catch_up.CALLS_A_MINUTE = 10_000
    clock_file, *guards = sys.argv[1:]
    for guard in guards:
        GUARDS[guard]()
    run_on_shifted_clock(Path(clock_file))
