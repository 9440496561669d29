"""What the simulations share: homes on the map, neighbours, and a memory of finished runs."""

import functools
import math
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from bardo_daemon.common.resumable_jobs import Job

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
_K = TypeVar("_K", bound=Hashable)
_T = TypeVar("_T")
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_PAIRS_AT_ONCE = 100_000
_RUNS_KEPT = 8


def remembered(run: Callable[[_K], Job[_T]]) -> Callable[[_K], Job[_T]]:
    """A run depends on its keyframe alone, so a finished one serves whoever asks next."""
    finished: dict[_K, _T] = {}

    @functools.wraps(run)
    def recall(keyframe: _K) -> Job[_T]:
        found = finished.pop(keyframe) if keyframe in finished else (yield from run(keyframe))
        finished[keyframe] = found
        if len(finished) > _RUNS_KEPT:
            del finished[next(iter(finished))]
        return found

    return recall


def noise(keys: NDArray[Any], salt: int) -> Floats:
    """Give values in [0, 1), from each key alone."""
    bits = (keys.astype(np.uint64) + np.uint64(salt * 7919)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(29)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits >> np.uint64(11), np.float64) / 2.0**53


def _even_spiral(index: NDArray[Any]) -> Floats:
    """Spread points evenly however many there are, about 1.7 apart."""
    angle = index * _GOLDEN_ANGLE
    return np.asarray(np.sqrt(index + 0.3)[:, None] * np.stack([np.cos(angle), np.sin(angle)], 1))


def homes(plots: NDArray[Any], seats: NDArray[Any]) -> Floats:
    """Place clades side by side, and each one's Golems about its middle."""
    if not len(plots):
        return np.zeros((0, 2))
    # In steps, so that one more Golem seldom moves the rest.
    room = 1.5 ** math.ceil(math.log(int(seats.max()) + 1, 1.5))
    return _even_spiral(plots) * (1.45 * math.sqrt(room)) * bool(plots.max()) + _even_spiral(seats)


def fitted(places: Floats) -> Floats:
    """Fit points within -1..1, about their middle."""
    if not len(places):
        return places
    low, high = places.min(0), places.max(0)
    return np.asarray((places - (low + high) / 2) / (float((high - low).max()) / 2 + 1.0))


def nearest(points: Floats, count: int) -> Job[Indices]:
    """Give each point's nearest others, as many as there are."""
    count = max(min(count, len(points) - 1), 0)
    found = np.zeros((len(points), count), np.intp)
    axes = points.T.astype(np.float32)
    step = _PAIRS_AT_ONCE // max(len(points), 1)
    for start in range(0, len(points) if count else 0, step):
        apart = np.zeros((len(axes[0, start : start + step]), len(points)), np.float32)
        for axis in axes:
            apart += np.square(axis[start : start + step, None] - axis)
        np.fill_diagonal(apart[:, start:], np.inf)
        found[start : start + step] = np.sort(np.argpartition(apart, count - 1)[:, :count])
        yield None
    return found
