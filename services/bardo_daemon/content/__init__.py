"""This decides what of a source's text may be stored, and how much of it."""
