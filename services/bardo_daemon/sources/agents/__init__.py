"""Coding agents' transcripts are followed as they grow, and their hooks are heard."""
