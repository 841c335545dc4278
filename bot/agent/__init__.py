"""The agent: its loop, memory, models, triage and fact check."""
