"""Keeping a log within a size and an age."""
