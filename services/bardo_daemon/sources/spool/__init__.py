"""The home's spool is a source of the events that no daemon was there to take."""
