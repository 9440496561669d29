"""Easing in closed form, so a value at a moment does not depend on any frame rate."""

import math

from msgspec import Struct

# The share of the gap that closes in dt seconds is 1 - exp(-rate * dt).
RATES_PER_S = {
    "pleasure": 8.0,
    "arousal": 8.0,
    "dominance": 8.0,
    "phi": 1.0,
    "vitality": 0.2,
    "decline": 0.15,
    "economic": 0.1,
    "epistemic": 0.08,
    "stochastic": 0.08,
}


def left_of_gap(rate: float, seconds: float) -> float:
    """Give what is left: all of it before the easing began, or a damaged time would overflow."""
    return math.exp(-rate * seconds) if seconds > 0 else 1.0


class Ease(Struct, frozen=True, gc=False):
    """An ease is a value on its way from `start` to `target`."""

    start: float
    target: float
    since: float
    rate: float

    def at(self, time: float) -> float:
        return self.target + (self.start - self.target) * left_of_gap(self.rate, time - self.since)

    def toward(self, target: float, time: float) -> "Ease":
        return Ease(self.at(time), target, time, self.rate)
