"""Screens that draw on both the shop and its conversations: Home, a day's list, and all that waits for staff."""
