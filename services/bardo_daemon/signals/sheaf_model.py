"""A cellular sheaf on a triangle, whose corners are three timescales of one feature.

A corner's stalk holds the size of the net move of every interval of its length. Sizes do not
add up by construction, as signed moves would: in a random walk they grow with the root of the
number of moves, in a trend or a jump faster, and in a whipsaw slower.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals.market_differences import Floats, Steps, all_steps, price_steps

SCALES = {"short": 1, "medium": 4, "long": 16}
EDGES = tuple(combinations(SCALES, 2))
WINDOW = 96
LEAST_STEPS = 48
LEAST_MOVES = 5
# The energy at which agreement is one half: long moves about twice, or half, what short imply.
HALF_ENERGY = 0.16


class SheafEdge(NamedTuple):
    """An edge has two restriction maps, each a row, and what they make of the two stalks."""

    from_fine: Floats
    from_coarse: Floats
    implied: float
    own: float
    # For each coarse interval, the share of its tiles' summed sizes that a random walk keeps.
    kept: Floats

    @property
    def disagreement(self) -> float:
        return (self.own - self.implied) / (self.own + self.implied or 1)


class Sheaf(NamedTuple):
    """The sheaf lies on a triangle whose corners are three timescales."""

    steps: Steps
    # The window's first step, and its steps as shares of the largest.
    first: int
    sizes: Floats
    stalks: dict[str, Floats]
    edges: list[SheafEdge]

    @property
    def section(self) -> Floats:
        return np.concatenate([*self.stalks.values()])

    @property
    def coboundary(self) -> Floats:
        """This is a row for each edge, weighted so that it gives that edge's relative
        disagreement.
        """
        rows = []
        for (fine, coarse), edge in zip(EDGES, self.edges, strict=True):
            maps = {scale: np.zeros_like(stalk) for scale, stalk in self.stalks.items()}
            maps |= {fine: -edge.from_fine, coarse: edge.from_coarse}
            rows.append(np.concatenate([*maps.values()]) / (edge.own + edge.implied or 1))
        return np.array(rows)

    def implied_moves(self, edge: int) -> Floats:
        fine, coarse = EDGES[edge]
        return self.edges[edge].kept * _tiled(self.stalks[fine], SCALES[fine], SCALES[coarse])


def compared(window: list[Observation]) -> list[Steps]:
    """Compare the price alone, if there is one: a volume wavers about a level, so always
    whipsaws.
    """
    price = price_steps(window)
    if price and len(price.sizes):
        return [price]
    return sorted(all_steps(window), key=lambda steps: steps.feature)


def sheaves_at(features: list[Steps], index: int) -> list[Sheaf]:
    return [sheaf for steps in features if (sheaf := _sheaf(steps, steps.count_through(index)))]


def energies(sheaves: list[Sheaf]) -> Floats:
    """Give each edge's share of xᵀLx, averaged over the features."""
    squares = [[edge.disagreement**2 for edge in sheaf.edges] for sheaf in sheaves]
    return np.asarray(np.mean(squares, axis=0))


def agreement(sheaves: list[Sheaf]) -> float | None:
    return float(0.5 ** (energies(sheaves).sum() / HALF_ENERGY)) if sheaves else None


def spectrum(sheaf: Sheaf) -> tuple[Floats, Floats]:
    """Give the eigenvalues of L = δᵀδ that can be above zero, and each one's share of xᵀLx.

    They are those of the Hodge Laplacian on the edges, δδᵀ, which is only 3 × 3.
    """
    delta = sheaf.coboundary
    values, vectors = np.linalg.eigh(delta @ delta.T)
    return np.maximum(values, 0), (vectors.T @ delta @ sheaf.section) ** 2


def _sheaf(steps: Steps, count: int) -> Sheaf | None:
    first = max(count - WINDOW, 0)
    sizes = steps.sizes[first:count]
    if len(sizes) < LEAST_STEPS or np.count_nonzero(sizes) < LEAST_MOVES:
        return None
    sizes, moved = sizes / np.abs(sizes).max(), (sizes != 0).astype(float)
    stalks = {scale: np.abs(_tiled(sizes, 1, length)) for scale, length in SCALES.items()}
    roots = {scale: np.sqrt(_tiled(moved, 1, length)) for scale, length in SCALES.items()}
    edges = []
    for fine, coarse in EDGES:
        lengths = SCALES[fine], SCALES[coarse]
        kept = roots[coarse] / np.maximum(_tiled(roots[fine], *lengths), 1)
        from_fine = _tiled(kept[::-1], *lengths)[::-1] / len(sizes)
        from_coarse = np.full(len(sizes), 1 / len(sizes))
        implied = float(from_fine @ stalks[fine])
        own = float(from_coarse @ stalks[coarse])
        edges.append(SheafEdge(from_fine, from_coarse, implied, own, kept))
    return Sheaf(steps, first, sizes, stalks, edges)


def _tiled(values: Floats, fine: int, coarse: int) -> Floats:
    """Sum, for the coarse interval that ends at each step, the fine ones that tile it.

    The window is closed into a ring. Otherwise the latest step, which matters most, would lie in
    the fewest intervals.
    """
    ends = np.arange(len(values)) - np.arange(0, coarse, fine)[:, None]
    return np.asarray(values[ends].sum(axis=0))
