"""The shape of one window: its diagram, what stands out of the noise, and how far it has moved."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from bardo_daemon.signals.persistent_homology import (
    DIMENSIONS,
    Diagram,
    Feature,
    Move,
    diagrams,
    gaps,
    matching,
)
from bardo_daemon.signals.point_cloud import Cloud

# A feature must outlive this many σ, and this many median distances to the third nearest point.
NOISE_SIGMAS = 1.0
NOISE_SPACINGS = 1.35
# Fewer points than this share of the window, or this number, are strays and not a piece.
# At half this share, the moves of one price tick formed pieces: 74 cracks in five days, against 2.
PIECE_SHARE = 0.1
PIECE_POINTS = 6
KINDS = ("gap", "loop", "void")
# More than the longest trail, for a few Golems.
_REMEMBERED = 256


class Shape(NamedTuple):
    """A shape holds a window's diagram, an earlier one, and how features moved between them."""

    cloud: Cloud
    now: Diagram
    before: Diagram
    moves: list[Move]
    noise: float
    # The scale at which the Betti numbers are read, and the features that they count.
    scale: float
    counted: list[Feature]

    @property
    def betti(self) -> list[int]:
        return [(d == 0) + sum(one.dimension == d for one in self.counted) for d in DIMENSIONS]

    @property
    def distances(self) -> list[float]:
        return [math.hypot(*(m.cost for m in self.moves if m.dimension == d)) for d in DIMENSIONS]

    @property
    def longest(self) -> list[float]:
        return [max((d - b for b, d in self.now.pairs(k)), default=0.0) for k in DIMENSIONS]

    @property
    def neighbors(self) -> list[int]:
        return [index for index, away in self.cloud.nearest() if away <= self.noise]

    @property
    def is_thinned(self) -> bool:
        return len(self.now.vertices) < len(self.cloud.window)


@lru_cache(maxsize=4)
def shape_of(cloud: Cloud) -> Shape:
    now, before = diagrams(cloud.points, cloud.window, cloud.reference)
    moves = [move for dimension in DIMENSIONS for move in matching(now, before, dimension)]
    noise, splits = _splits(cloud)
    holes = [one for one in now.features if one.dimension and one.life > noise]

    def alive(scale: float) -> list[Feature]:
        return [one for one in holes if one.birth <= scale < one.death]

    # Of the scales at which all the pieces are apart, the one with the most persistence alive.
    joined_at = min((one.death for one in splits), default=math.inf)
    scales = [noise, *(one.birth for one in holes if noise < one.birth < joined_at)]
    scale = max(scales, key=lambda at: sum(one.life for one in alive(at)))
    moves.sort(key=lambda move: -move.cost)
    return Shape(cloud, now, before, moves, noise, scale, splits + alive(scale))


@lru_cache(maxsize=_REMEMBERED)
def values_of(cloud: Cloud) -> dict[str, float]:
    shape = shape_of(cloud)
    return {
        "market-structure-map": max(shape.longest),
        "feature-count": float(sum(shape.betti)),
        "observation-neighborhood": float(len(shape.neighbors)),
        "structure-change-rate": math.hypot(*shape.distances),
    }


def pieces(cloud: Cloud) -> int:
    """Give β₀ alone, which needs no complex."""
    return 1 + len(_splits(cloud)[1])


def least_piece(cloud: Cloud) -> int:
    return max(PIECE_POINTS, math.ceil(PIECE_SHARE * len(cloud.window)))


def _splits(cloud: Cloud) -> tuple[float, list[Feature]]:
    """Give the noise threshold, and the wider gaps that have a piece on each side, widest first."""
    points = cloud.points[cloud.window]
    lengths = cdist(points, points)
    noise = max(NOISE_SIGMAS, NOISE_SPACINGS * float(np.median(np.partition(lengths, 3)[:, 3])))
    _, labels = connected_components(lengths <= noise, directed=False)
    in_piece = set(np.compress(np.bincount(labels)[labels] >= least_piece(cloud), cloud.window))
    wide = [one for one in gaps(cloud.points, cloud.window)[::-1] if one.death > noise]
    return noise, [one for one in wide if in_piece & {*one.born} and in_piece & {*one.killed}]
