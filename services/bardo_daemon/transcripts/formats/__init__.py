"""Each module here reads one coding agent's transcripts."""
