"""Coding agents' transcripts and hooks are translated into run and call events."""
