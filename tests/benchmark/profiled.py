"""`frontdesk run` under cProfile, from SIGUSR1 until SIGUSR2, so that start-up and warm-up stay out of it."""

import cProfile
import signal
import sys

from bot.cli import app

if __name__ == "__main__":
    profile = cProfile.Profile()
    signal.signal(signal.SIGUSR1, lambda *_: profile.enable())
    signal.signal(signal.SIGUSR2, lambda *_: profile.dump_stats(sys.argv[1]))
    app(["run"])
