"""Everything that speaks Slack: listeners, cards, text and delivery."""
