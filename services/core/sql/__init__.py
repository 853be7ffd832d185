"""Read-only SQL over the tables that the features declare. DuckDB runs in a child process."""
