"""Telling an operator who is not looking."""
