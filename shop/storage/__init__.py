"""Redis storage: records, one kind of transaction, and ordered lanes of work."""
