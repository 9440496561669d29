"""A JetStream stream is a source of a fleet's events."""
