"""The one reader of days, clocks and amounts."""
