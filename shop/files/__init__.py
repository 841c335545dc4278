"""Files that the shop reads and writes. Import each module only when needed: some load heavy libraries."""
