"""Cells, and their way to bytes or pixels."""
