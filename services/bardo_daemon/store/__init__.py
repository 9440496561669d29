"""The SQLite log, and what is read from it."""
