"""Market observations as a cloud of points, for the topology and the similarity map."""

import contextlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals.worker_task import TooFew

Array = NDArray[np.float64]
T = TypeVar("T")

WINDOW = 200
LAG = 50
LEAST = 20
MAX_AXES = 5
# A lone series' volatility and momentum fade, or one jump would leave a clump of equal points.
_MEMORY = 20
_HALF_LIFE = 5
_SPAN = WINDOW + LAG + _MEMORY
_STRIDE = 10
# A feature is left out if asking for it would lose more than this share of the observations.
_MOST_LOST = 0.2
# A flat reference has no spread, so it counts as at least this share of that of both windows.
_LEAST_SPREAD = 0.1
_ROUNDING = 1e-10
_TOO_FEW = f"Send {LEAST + 1} or more market.observation events with the same features."
_CONSTANT = "The market has been constant. Send market.observation events whose values vary."


@dataclass(frozen=True)
class Cloud:
    """A cloud is a window and what came just before it, in one scaling.

    Equal inputs give equal ones.
    """

    positions: tuple[int, ...]
    times: tuple[float, ...]
    # Earlier observations, which only the first points' volatility and momentum rest on.
    lead_in: tuple[int, ...]
    axes: tuple[str, ...]
    embedding: str
    coordinates: bytes

    @property
    def points(self) -> Array:
        return np.frombuffer(self.coordinates).reshape(-1, len(self.axes))

    @property
    def window(self) -> range:
        return range(len(self.positions))[-WINDOW:]

    @property
    def lag(self) -> int:
        return _lag(len(self.positions))

    @property
    def reference(self) -> range:
        return range(len(self.positions) - self.lag)[-WINDOW:]

    @property
    def inputs(self) -> list[int]:
        return [*self.lead_in, *self.positions]

    def nearest(self) -> list[tuple[int, float]]:
        """Give the window's points by their distance from the latest; of equals, the later
        first.
        """
        away = np.linalg.norm(self.points - self.points[-1], axis=1).tolist()
        return sorted(((i, away[i]) for i in self.window[-2::-1]), key=lambda pair: pair[1])


def cloud_of(observations: list[Observation]) -> Cloud:
    recent = observations[-WINDOW - LAG :]
    before = observations[-_SPAN : -WINDOW - LAG]
    names, used = _features(recent)
    if len(names) > 1:
        raw = np.array([[one.values[name] for name in names] for one in used])
        embedding = f"the features {', '.join(names)}"
    else:
        used = [one for one in before if names[0] in one.values] + used
        raw = _unfold(np.array([one.values[names[0]] for one in used]))[-WINDOW - LAG :]
        embedding = (
            f"the return of {names[0]} (logarithmic while it is positive), and the root mean square"
            f" (volatility) and mean (momentum) of its last {_MEMORY} returns, weighted with a"
            f" half-life of {_HALF_LIFE}"
        )
        names = ["return", "volatility", "momentum"]
    if len(raw) < LEAST:
        raise TooFew(_TOO_FEW)
    varying = [index for index in range(len(names)) if _varies(raw[:, index])]
    if not varying:
        raise TooFew(_CONSTANT)
    points = _standardised(raw[:, varying])
    names = [names[index] for index in varying]
    embedding += ", each in standard deviations (σ) of the reference window"
    if len(names) > MAX_AXES:
        points = principal(points, MAX_AXES)
        names = [f"PC{n + 1}" for n in range(MAX_AXES)]
        embedding += f", reduced by PCA to {MAX_AXES} axes"
    return Cloud(
        tuple(one.position for one in used[-len(raw) :]),
        tuple(one.time for one in used[-len(raw) :]),
        tuple(one.position for one in used[: -len(raw)]),
        tuple(names),
        embedding,
        points.tobytes(),
    )


def principal(points: Array, count: int) -> Array:
    """Give the first principal components, each signed so that a map does not flip between
    windows.
    """
    centred = points - points.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:count]
    leading = axes[np.arange(len(axes)), (np.abs(axes) > 0.1).argmax(axis=1)]
    projected: Array = centred @ (axes.T * np.sign(leading))
    return np.pad(projected, ((0, 0), (0, count - len(axes))))


def earlier(senses: Senses, back: int, measure: Callable[[Cloud], T]) -> T | None:
    """Give what `measure` gave `back` observations ago, if anything."""
    observations = senses.market.observations
    with contextlib.suppress(TooFew):
        return measure(cloud_of(observations[: max(len(observations) - back, 0)]))
    return None


def strides(senses: Senses) -> list[int]:
    """Say how far back a trail's windows end, oldest first.

    They end at multiples of the stride, so that all but one were measured for the last trail.
    """
    kept = len(senses.market.observations)
    count = senses.seen["market"].count
    needed = _SPAN if count > kept else LEAST
    return [*range(count % _STRIDE or _STRIDE, kept - needed + 1, _STRIDE)][::-1]


def _features(recent: list[Observation]) -> tuple[list[str], list[Observation]]:
    """Give the varying features that mostly come together, and the observations that have them
    all.
    """
    counts = Counter(name for one in recent for name in one.values)
    common = sorted((n for n in counts if counts[n] >= LEAST), key=lambda n: (-counts[n], n))
    names: list[str] = []
    used = recent
    for name in common:
        having = [one for one in used if name in one.values]
        needed = max(LEAST, (1 - _MOST_LOST) * counts[names[0]]) if names else LEAST
        if len(having) >= needed and _varies(np.array([one.values[name] for one in having])):
            names = [*names, name]
            used = having
    if not names:
        raise TooFew(_CONSTANT if common else _TOO_FEW)
    return sorted(names), used


def _varies(values: Array) -> bool:
    return bool(np.ptp(values) > _ROUNDING * np.abs(values).max())


def _lag(count: int) -> int:
    return min(LAG, count // 4)


def _standardised(raw: Array) -> Array:
    """Put the values in the reference's units.

    In their own, violent moves would shrink to look like any.
    """
    small = raw / np.abs(raw).max(axis=0)  # so that squares neither overflow nor vanish
    reference = small[: -_lag(len(raw))]
    spread = np.maximum(reference.std(axis=0), _LEAST_SPREAD * small.std(axis=0))
    points: Array = (small - reference.mean(axis=0)) / spread
    return points


def _unfold(series: Array) -> Array:
    returns = np.diff(np.log(series) if series.min() > 0 else series / np.abs(series).max())
    weights = 0.5 ** (np.arange(_MEMORY) / _HALF_LIFE)
    total, first, second = (
        np.convolve(returns**power, weights)[: len(returns)] for power in range(3)
    )
    return np.column_stack([returns, np.sqrt(second / total), first / total])
