"""The parts of `bardo run`."""
