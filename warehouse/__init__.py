"""The DuckDB warehouse: its schema, its one writer and its published snapshots."""
