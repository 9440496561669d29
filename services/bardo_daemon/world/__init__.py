"""What all the Golems of a log make together. docs/atlas.md shows it."""
