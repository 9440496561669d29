"""Vietoris–Rips persistence in dimensions 0 to 2, and the Wasserstein distance, both exact."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import gudhi
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist

from bardo_daemon.signals.point_cloud import Array

DIMENSIONS = (0, 1, 2)
# Points on a clean circle or sphere do not collapse: 200 leave 60 million tetrahedra. Such clouds
# are thinned. The complete complex on the smallest size is within the bound.
_MOST_TETRAHEDRA = 250_000
_SMALLEST = 48
_TRIAL = 64
_MIDDLE = 120
_MOST_TIES = 32


class Feature(NamedTuple):
    """A feature is a finite pair. Its observations are indices into the cloud's points."""

    dimension: int
    birth: float
    death: float
    # For a gap, the smaller side and the larger; otherwise simplices of the collapsed complex.
    born: tuple[int, ...]
    killed: tuple[int, ...]

    @property
    def life(self) -> float:
        return self.death - self.birth


class Diagram(NamedTuple):
    """A diagram holds the persistent features of one cloud."""

    vertices: list[int]
    # The longest-lived first.
    features: list[Feature]
    simplices: int

    def pairs(self, dimension: int) -> list[list[float]]:
        return [[one.birth, one.death] for one in self.features if one.dimension == dimension]


class Move(NamedTuple):
    """A move pairs two diagrams' features by index, where None is the diagonal."""

    dimension: int
    now: int | None
    before: int | None
    cost: float


def diagrams(points: Array, *windows: range) -> list[Diagram]:
    """Where one window has to be thinned all are, so that their diagrams stay comparable."""

    def collapsed(size: int, most: float) -> list[tuple[list[int], gudhi.SimplexTree]] | None:
        found = []
        for window in windows:
            vertices = _landmarks(points, window, size)
            tree = _collapsed(points[vertices])
            if _has_more_tetrahedra(tree, most):
                return None
            found.append((vertices, tree))
        return found

    # A trial on a few points is far cheaper than failing on all of them.
    found = collapsed(_TRIAL, _MOST_TETRAHEDRA)
    if found:
        whole = collapsed(len(points), _MOST_TETRAHEDRA)
        found = whole or collapsed(_MIDDLE, _MOST_TETRAHEDRA) or found
    return [_diagram(points, *one) for one in found or collapsed(_SMALLEST, np.inf) or []]


def gaps(points: Array, vertices: Sequence[int]) -> list[Feature]:
    """Give the pairs of dimension 0, which are the merges of single linkage."""
    groups: list[tuple[int, ...]] = [(vertex,) for vertex in vertices]
    found = []
    for one, other, length, _ in linkage(pdist(points[vertices]), "single").tolist():
        smaller, larger = sorted((groups[int(one)], groups[int(other)]), key=len)
        groups.append(smaller + larger)
        if length > 0:
            found.append(Feature(0, 0.0, length, smaller, larger))
    return found


def matching(now: Diagram, before: Diagram, dimension: int) -> list[Move]:
    """Give the matching with the least sum of squared L∞ costs."""
    ours, theirs = (
        {index: one for index, one in enumerate(diagram.features) if one.dimension == dimension}
        for diagram in (now, before)
    )
    moves = []
    if ours and theirs:
        here = np.array(now.pairs(dimension))
        there = np.array(before.pairs(dimension))
        costs = cdist(here, there, "chebyshev")
        # What matching two points saves, against sending both to the diagonal.
        saved = (np.diff(here) / 2) ** 2 + (np.diff(there).T / 2) ** 2 - costs**2
        rows, columns = [*ours], [*theirs]
        for row, column in zip(*linear_sum_assignment(-saved.clip(0)), strict=True):
            if saved[row, column] > 0:
                moves.append(Move(dimension, rows[row], columns[column], float(costs[row, column])))
                del ours[rows[row]], theirs[columns[column]]
    moves += [Move(dimension, index, None, one.life / 2) for index, one in ours.items()]
    return moves + [Move(dimension, None, index, one.life / 2) for index, one in theirs.items()]


def cycle(points: Array, vertices: list[int], birth: float) -> list[int]:
    """Give a ring that closes at `birth`: an edge of that length, and the shortest other way round.

    Collapse delays edges, so the edge is looked for in the whole complex.
    """
    vertices = sorted(vertices[i] for i in np.unique(points[vertices], True, axis=0)[1])
    lengths = cdist(points[vertices], points[vertices])
    for is_there in (lengths < birth, lengths <= birth):
        for start, end in np.argwhere(np.triu(lengths == birth))[:_MOST_TIES]:
            graph = lengths * is_there
            graph[start, end] = graph[end, start] = 0
            _, came_from = shortest_path(graph, indices=start, return_predecessors=True)
            ring = [end]
            while came_from[ring[-1]] >= 0:
                ring.append(came_from[ring[-1]])
            if len(ring) > 3:
                return [vertices[index] for index in ring]
    return []


def simplex_counts(points: Array, scale: float) -> list[int]:
    """Give the vertices, edges, triangles and tetrahedra of the complex at one scale."""
    joined = np.triu(cdist(points, points) <= scale, 1)
    edges = joined.astype(float)
    return [len(points), int(joined.sum()), _triangles(edges), sum(_tetrahedra(joined))]


def _landmarks(points: Array, window: range, size: int) -> list[int]:
    """Give the latest point, and then always the one farthest from those already taken."""
    if len(window) <= size:
        return [*window]
    lengths = cdist(points[window], points[window])
    taken = [window[-1]]
    away = lengths[-1]
    while len(taken) < size and (away.any() or len(taken) < 2):
        taken.append(window[farthest := int(away.argmax())])
        away = np.minimum(away, lengths[farthest])
    return sorted(taken)


def _collapsed(points: Array) -> gudhi.SimplexTree:
    lengths = cdist(points, points)
    # From the enclosing radius on, the complex is a cone: every finite pair has died by then.
    tree = gudhi.SimplexTree.create_from_array(lengths, max_filtration=lengths.max(axis=1).min())
    edges = np.inf
    while tree.num_simplices() < 0.9 * edges:
        edges = tree.num_simplices()
        tree.collapse_edges()
    return tree


def _has_more_tetrahedra(tree: gudhi.SimplexTree, most: float) -> bool:
    joined = np.zeros((tree.num_vertices(),) * 2, bool)
    for simplex, _ in tree.get_skeleton(1):
        joined[min(simplex), max(simplex)] = len(simplex) == 2
    return any(count > most for count in accumulate(_tetrahedra(joined)))


def _triangles(edges: Array) -> int:
    return int(((edges @ edges) * edges).sum())


def _tetrahedra(joined: NDArray[np.bool_]) -> Iterator[int]:
    """For each vertex, those in which it is the first. `joined` is upper triangular."""
    return (_triangles(joined[later][:, later].astype(float)) for later in joined)


def _diagram(points: Array, vertices: list[int], tree: gudhi.SimplexTree) -> Diagram:
    tree.expansion(3)
    tree.compute_persistence(homology_coeff_field=2, persistence_dim_max=tree.dimension() < 3)
    features = gaps(points, vertices)
    for born, killed in tree.persistence_pairs():
        if len(born) > 1:
            simplices = (tuple(sorted(vertices[v] for v in one)) for one in (born, killed))
            birth = tree.filtration(born)
            death = tree.filtration(killed)
            features.append(Feature(len(born) - 1, birth, death, *simplices))
    features.sort(key=lambda one: (-one.life, one))
    return Diagram(vertices, features, tree.num_simplices())
