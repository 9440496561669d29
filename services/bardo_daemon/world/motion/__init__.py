"""The long simulations: fixed steps from a keyframe, as jobs that yield between steps."""
