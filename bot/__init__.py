"""The desk: Slack on one side, a model on the other, and the shop behind both."""
