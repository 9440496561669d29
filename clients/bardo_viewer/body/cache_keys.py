"""What lets a result be kept: for a scene's life, or from one frame to the next."""

import math
from enum import IntEnum
from typing import Generic, TypeVar

_T = TypeVar("_T")
# Frames of a replay fall on round times, which must not be the edges of steps.
_OFF_THE_FRAME = 0.5
_FASTEST_FACE_PER_S = 12


class Turn(IntEnum):
    """A turn is the one of each three frames on which a part of the body moves."""

    BODY = 0
    WATER = 1
    AIR = 2

    def began_before(self, time: float, steps_per_s: int) -> float:
        return (time + (_OFF_THE_FRAME - self) / 60) % (1 / steps_per_s)


def faces_before(
    faces: dict[str, float], face: str, face_s: float, ago_s: float
) -> dict[str, float]:
    """The other faces give way to `face` at a steady rate, which what is left of them tells."""
    left = 1 - faces[face]
    if left <= 0 or not ago_s or not face_s:
        return faces
    rate = min(-math.log(left) / face_s, _FASTEST_FACE_PER_S)
    gain = math.exp(rate * min(ago_s, face_s))
    return {name: weight * gain for name, weight in faces.items()} | {face: max(1 - left * gain, 0)}


def coarse(value: float, steps: int) -> float:
    """Round to so many steps a unit, since a drawing is kept only while its inputs are."""
    return round(value * steps) / steps


class ByIdentity(Generic[_T]):
    """This is a cache's key for a reply that cannot be hashed, and that is never changed."""

    def __init__(self, value: _T) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and self.value is other.value
