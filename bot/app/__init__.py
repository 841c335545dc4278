"""Start-up: the database, the connection to Slack, and what is registered."""
