"""A flat map of the recent observations: by UMAP where that is installed, and otherwise by PCA."""

import importlib
import warnings
from functools import cache, lru_cache
from types import ModuleType
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from bardo_daemon.signals import point_cloud_explanation
from bardo_daemon.signals.point_cloud import Array, Cloud, cloud_of, earlier, principal, strides
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import Formula, Page, Plot, Prose

SIGNAL = "similarity-map"
NEIGHBORS = 5
_LEAST_DISTINCT = 12
_UMAP_NEIGHBORS = 15
_UMAP_MIN_DIST = 0.1
_UMAP_EPOCHS = 200
_SEED = 0
_MARKED = 5
_REMEMBERED = 128


class SimilarityMap(NamedTuple):
    """The map lays recent observations out on a plane."""

    method: str
    # The window's distinct points, where the map puts them, and which of them each observation is.
    points: Array
    plane: Array
    which: list[int]
    trustworthiness: float


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    senses = inputs.senses
    cloud = cloud_of(senses.market.observations)
    drawn, (nearest, _) = _map_of(cloud), cloud.nearest()[0]
    finding = SignalFinding(
        drawn.trustworthiness,
        f"How faithful the {drawn.method} map is. The observation most like the latest was"
        f" {cloud.window[-1] - nearest} ago.",
        f"{drawn.trustworthiness:.0%} ({drawn.method})",
        inputs=cloud.inputs,
        rule=(
            f"The trustworthiness, for {NEIGHBORS} neighbors, of a two-dimensional {drawn.method}"
            f" map of the last {len(cloud.window)} observations of {cloud.embedding}."
        ),
    )
    if wanted.trail:
        maps = [*(earlier(senses, back, _map_of) for back in strides(senses)), drawn]
        finding.trail = [one.trustworthiness if one else None for one in maps]
    if wanted.detail:
        finding.detail = {
            "method": drawn.method,
            "axes": cloud.axes,
            "points": drawn.points.tolist(),
            "map": drawn.plane.tolist(),
            "neighbors": NEIGHBORS,
            "positions": [cloud.positions[index] for index in cloud.window],
            "point_of_position": drawn.which,
            "nearest": [cloud.positions[index] for index, _ in cloud.nearest()[:_MARKED]],
        }
    return {SIGNAL: finding}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    if path:
        raise LookupError(path)
    cloud = cloud_of(inputs.senses.market.observations)
    drawn = _map_of(cloud)
    nearest = [drawn.which[index - cloud.window[0]] for index, _ in cloud.nearest()[:_MARKED]]
    groups = {"earlier": drawn.which[:-1], "nearest": nearest, "latest": drawn.which[-1:]}
    series = [
        point_cloud_explanation.scatter(name, drawn.plane, group) for name, group in groups.items()
    ]
    how = (
        f"UMAP with {_UMAP_NEIGHBORS} neighbors, a least distance of {_UMAP_MIN_DIST} and"
        f" {_UMAP_EPOCHS} epochs, from the PCA map, with seed {_SEED}."
        if drawn.method == "UMAP"
        else "This is PCA: the two directions of most variance. The extra `umap` gives a UMAP."
    )
    return Page(
        f"{drawn.method} projection — two dimensions, and their trustworthiness",
        [
            Plot(f"{drawn.method} map", "scatter", series, *(f"{drawn.method} {n}" for n in "12")),
            point_cloud_explanation.nearest(cloud),
            Formula("T = 1 − 2 / (n k (2n − 3k − 1)) · Σᵢ Σⱼ max(0, r(i, j) − k)"),
            Prose(
                f"Here j runs over the k = {NEIGHBORS} points nearest to i on the map, r(i, j) is"
                f" j's rank by true distance from i, and there are n = {len(drawn.points)} distinct"
                " points. A map with no false neighbors scores 1, and a random one about 0.5."
            ),
            Prose(how),
            point_cloud_explanation.about(cloud),
        ],
    )


def trustworthiness(points: Array, plane: Array) -> float:
    """Measure trustworthiness, after Venna and Kaski.

    Points at the same true distance share the best of their ranks.
    """
    count = len(points)
    true = cdist(points, points)
    drawn = cdist(plane, plane)
    np.fill_diagonal(true, np.inf)
    np.fill_diagonal(drawn, np.inf)
    shown = np.take_along_axis(true, drawn.argsort(kind="stable")[:, :NEIGHBORS], axis=1)
    ranks = 1 + (true[:, None, :] < shown[:, :, None] * (1 - 1e-12)).sum(axis=2)
    worst = count * NEIGHBORS * (2 * count - 3 * NEIGHBORS - 1) / 2
    return float(1 - (ranks - NEIGHBORS).clip(0).sum() / worst)


@cache
def _umap() -> ModuleType | None:
    try:
        module = importlib.import_module("umap")
    except ImportError:
        return None
    # An unrelated package has the same name.
    return module if hasattr(module, "UMAP") else None


def _map_of(cloud: Cloud) -> SimilarityMap:
    return _drawn(cloud, _umap())


@lru_cache(maxsize=_REMEMBERED)
def _drawn(cloud: Cloud, umap: ModuleType | None) -> SimilarityMap:
    # UMAP would scatter equal points, and so show differences that are not there.
    points, which = np.unique(cloud.points[cloud.window], return_inverse=True, axis=0)
    if len(points) < _LEAST_DISTINCT:
        raise TooFew(
            f"Send market.observation events with {_LEAST_DISTINCT} or more different values."
        )
    plane = principal(points, 2)
    if umap:
        model = umap.UMAP(
            n_neighbors=min(_UMAP_NEIGHBORS, len(points) - 1),
            min_dist=_UMAP_MIN_DIST,
            n_epochs=_UMAP_EPOCHS,
            init="pca",
            random_state=_SEED,
            n_jobs=1,
        )
        # It announces changes to its defaults at every fit.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            plane = model.fit_transform(points)
    method = "UMAP" if umap else "PCA"
    plane = plane.astype(float)
    return SimilarityMap(
        method, points, plane, which.ravel().tolist(), trustworthiness(points, plane)
    )
