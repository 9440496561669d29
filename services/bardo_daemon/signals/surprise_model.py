"""What is believed of one feature before each of its steps: whether it moves, and how far.

Real prices often stand still. One normal model would take those zeros for a tiny variance,
and then burst at every ordinary move.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bardo_daemon.signals.conjugate_priors import Beta, NormalGamma
from bardo_daemon.signals.market_differences import Floats, Steps

MEMORY = 0.99
# The first moves give the unit, and are not judged.
WARM_UP = 12
KAPPA = 0.1
SHAPE = 1.0
RATE = 1.0
# In units. It keeps squares finite, and is far beyond a burst.
_FARTHEST = 1e9


class Beliefs(NamedTuple):
    """These are the beliefs before each of a feature's steps, with an entry for each in every
    array.
    """

    steps: Steps
    unit: float
    x: Floats
    moving: Beta
    size: NormalGamma
    moving_nats: Floats
    size_nats: Floats
    # NaN during the warm-up.
    nats: Floats


def beliefs_about(steps: Steps) -> Beliefs | None:
    moved = steps.sizes != 0
    moves = np.flatnonzero(moved)
    if len(moves) < WARM_UP:
        return None
    unit = float(np.median(np.abs(steps.sizes[moves[:WARM_UP]])))
    x = np.clip(steps.sizes, -_FARTHEST * unit, _FARTHEST * unit) / unit

    happened = moved.astype(float)
    moving = Beta(1 + _remembered(happened)[:-1], 1 + _remembered(1 - happened)[:-1])
    moving_nats = moving.after(happened).nats_from(moving)

    # Only a move teaches, or fades, the belief about sizes.
    earlier = np.cumsum(moved) - moved
    count, total, squares = (_remembered(x[moves] ** power)[earlier] for power in range(3))
    kappa = KAPPA + count
    rate = RATE + (squares - total**2 / kappa) / 2
    size = NormalGamma(total / kappa, kappa, SHAPE + count / 2, rate)
    size_nats = np.where(moved, size.after(x).nats_from(size), 0)

    nats = np.where(earlier >= WARM_UP, moving_nats + size_nats, np.nan)
    return Beliefs(steps, unit, x, moving, size, moving_nats, size_nats, nats)


def nats_by_observation(beliefs: list[Beliefs], count: int) -> Floats:
    """Give a row for each feature, with NaN where it was not judged."""
    table = np.full((len(beliefs), count), np.nan)
    for row, belief in zip(table, beliefs, strict=True):
        row[belief.steps.ends] = belief.nats
    return table


def greatest(table: Floats) -> list[float | None]:
    return [None if np.isnan(n) else float(n) for n in np.fmax.reduce(table, initial=np.nan)]


def score(nats: float) -> float:
    return float(-np.expm1(-nats))


def _remembered(values: Floats) -> Floats:
    """Give the faded sum of the first 0, 1, 2… values."""
    return np.array([*accumulate(values.tolist(), lambda s, v: MEMORY * (s + v), initial=0.0)])
