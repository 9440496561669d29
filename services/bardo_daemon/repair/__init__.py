"""Backing a log up, checking it, and salvaging a damaged one."""
