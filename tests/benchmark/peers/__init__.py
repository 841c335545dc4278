"""The same desk on each agent framework. Run one as `python -m tests.benchmark.peers.NAME BRIEF`."""
