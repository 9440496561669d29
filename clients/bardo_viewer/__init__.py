"""The viewer: it lays out and paints what the daemon sends, and keeps the lead."""
