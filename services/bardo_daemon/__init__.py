"""The daemon: sources, the log, the fold, and publishing."""
