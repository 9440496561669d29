"""What all the Golems of a log make together. docs/world.md has the rules."""
