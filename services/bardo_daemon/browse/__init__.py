"""Looking through a log: its timeline, its lines, and the places that a person asks for."""
