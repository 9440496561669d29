"""Deriving the signals. Each family is a module with `derive` and `deep_dive`: see task.py."""
