"""Refusals: what the shop will not do, in words that whoever asked can act on."""


class Refusal(Exception):
    """Its message is safe to show to the customer, staff member or model that asked."""


class NoRoom(Refusal):
    """The calendar cannot take the job at that time, though it may at another."""


class NeedsApproval(Refusal):
    """Staff may do it, but only by approving the amount."""
