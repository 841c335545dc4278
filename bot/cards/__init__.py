"""What people see. Every figure on a card comes from the shop's records."""
