"""`/desk`. `table` lists the subcommands, and `dispatch` runs them."""
