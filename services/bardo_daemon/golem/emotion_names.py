"""Naming a mood that the agent did not name."""

import math
from itertools import repeat

from bardo_proto.model.snapshot import Emotion

# Pleasure, arousal, dominance.
PROTOTYPES: dict[Emotion, tuple[float, float, float]] = {
    "joy": (0.7, 0.3, 0.4),
    "trust": (0.4, -0.2, 0.3),
    "fear": (-0.6, 0.8, -0.5),
    "surprise": (0.0, 0.9, -0.3),
    "sadness": (-0.6, -0.4, -0.5),
    "disgust": (-0.5, 0.3, 0.2),
    "anger": (-0.5, 0.8, 0.5),
    "anticipation": (0.3, 0.4, 0.6),
}
_FACES = tuple(PROTOTYPES)


def face_of(label: str | None, pad: tuple[float, ...]) -> Emotion:
    """Give the reported emotion if it is one of the eight, and otherwise the nearest of them."""
    if label in PROTOTYPES:
        return label
    distances = [*map(math.dist, PROTOTYPES.values(), repeat(pad))]
    return _FACES[distances.index(min(distances))]
