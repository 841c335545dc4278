"""The words that the check knows, and none of its logic. `notation` explains how the tables are written."""
