"""A simulated Golem. It only emits events, as any agent would."""
