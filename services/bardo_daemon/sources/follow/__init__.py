"""A file that grows and is rotated is a source of events."""
