"""The repair business: catalog, calendar, bookings, orders, approval rules and their storage."""
