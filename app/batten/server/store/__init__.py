"""What outlives a restart: SQLite for the records, Parquet for the tables."""
