"""The topology's deep dives: from a diagram to one feature, and to the observations that form it.

The parts are `feature/N`, `reference/N` and `counted/N`, where N is a feature's rank from 1.
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from bardo_daemon.signals.persistent_homology import (
    DIMENSIONS,
    Diagram,
    Feature,
    cycle,
    simplex_counts,
)
from bardo_daemon.signals.point_cloud import Cloud, principal
from bardo_daemon.signals.point_cloud_explanation import (
    about,
    counted,
    nearest,
    observations,
    scatter,
)
from bardo_daemon.signals.topology_shape import (
    KINDS,
    NOISE_SIGMAS,
    NOISE_SPACINGS,
    Shape,
    least_piece,
)
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
    number,
)

_HOMOLOGY = ("H₀", "H₁", "H₂")
_LISTED = 24
_EACH_DIMENSION = 8
_RIPS = Formula("VR(ε) = { s ⊆ X : ‖x − y‖₂ ≤ ε for all x, y in s }")


def page_of(shape: Shape, signal: str, path: list[str]) -> Page:
    if path:
        part, rank = path
        return _feature(shape, part, rank)
    page = _PAGES[signal](shape, signal)
    page.blocks.append(about(shape.cloud))
    if shape.is_thinned and signal != "observation-neighborhood":
        page.blocks.append(
            Prose(
                "Their complex is too large to compute in time, so the diagrams are those of the"
                f" {len(shape.now.vertices)} points that lie farthest apart."
            )
        )
    return page


def _structure(shape: Shape, signal: str) -> Page:
    ranked = [*enumerate(shape.now.features)]
    each = ([one for one in ranked if one[1].dimension == d] for d in DIMENSIONS)
    listed = sorted(one for group in each for one in group[:_EACH_DIMENSION])
    title = counted("The longest-lived of each dimension", len(listed), len(ranked))
    return Page(
        "Persistence diagram — Vietoris–Rips filtration, H₀ to H₂",
        [
            _RIPS,
            Formula("value = max (death − birth), over the finite pairs"),
            _plot("Persistence diagram", shape.now),
            _features(title, f"{signal}/feature", listed),
            Prose(f"A life under {number(shape.noise)} is noise. One component never dies."),
        ],
    )


def _count(shape: Shape, signal: str) -> Page:
    rows = [
        TableRow([name, str(betti), str(len(shape.now.pairs(d))), number(shape.longest[d])])
        for d, (name, betti) in enumerate(
            zip(("β₀ pieces", "β₁ loops", "β₂ voids"), shape.betti, strict=True)
        )
    ]
    if shape.counted:
        title = "The features counted"
        part = "counted"
        features = shape.counted[:_LISTED]
    else:
        title = "The longest-lived, none of them counted"
        part = "feature"
        features = shape.now.features[:_EACH_DIMENSION]
    return Page(
        "Betti numbers — persistent homology above a noise threshold",
        [
            Formula(
                f"τ = max({NOISE_SIGMAS:g}, {NOISE_SPACINGS:g} · median third-nearest distance)"
            ),
            Formula(
                f"β₀ = components of VR(τ) with {least_piece(shape.cloud)} or more points, ≥ 1"
            ),
            Formula("βₖ = #{ pairs of Hₖ : birth ≤ ε < death, death − birth > τ },  k = 1, 2"),
            Prose(
                f"τ = {number(shape.noise)} and ε = {number(shape.scale)}: of the scales from τ"
                " until two pieces join, the one at which the most persistence is alive."
            ),
            Table("Betti numbers", ["kind", "counted", "finite pairs", "longest life"], rows),
            _features(title, f"{signal}/{part}", [*enumerate(features)]),
            _plot("Persistence diagram", shape.now),
        ],
    )


def _neighborhood(shape: Shape, signal: str) -> Page:
    cloud = shape.cloud
    rows = []
    for scale in (shape.noise / 4, shape.noise / 2, shape.noise):
        near = sum(away <= scale for _, away in cloud.nearest())
        counts = (*simplex_counts(cloud.points[cloud.window], scale), near)
        rows.append(TableRow([number(scale), *(f"{count:,}" for count in counts)]))
    columns = ["ε", "vertices", "edges", "triangles", "tetrahedra", "nearby"]
    marked = {"nearby": shape.neighbors, "latest": [cloud.window[-1]]}
    return Page(
        "Vietoris–Rips complex — the neighborhood of the latest observation",
        [
            _RIPS,
            Formula(f"value = #{{ earlier x : ‖x − latest‖₂ ≤ {number(shape.noise)} }}"),
            _map(cloud, [*cloud.window], marked),
            nearest(cloud),
            Table("The complex at three scales", columns, rows),
            Prose(f"Edge collapse leaves {shape.now.simplices:,} simplices, over all scales."),
        ],
    )


def _change(shape: Shape, signal: str) -> Page:
    def pair(diagram: Diagram, index: int | None) -> str:
        one = None if index is None else diagram.features[index]
        return f"{one.birth:.2f} → {one.death:.2f}" if one else "diagonal"

    sums = []
    moves = []
    total = math.hypot(*shape.distances)
    for d, distance in enumerate(shape.distances):
        matched = sum(m.dimension == d and None not in (m.now, m.before) for m in shape.moves)
        counts = (len(shape.now.pairs(d)), len(shape.before.pairs(d)), matched)
        sums.append(TableRow([_HOMOLOGY[d], *map(str, counts), number(distance)]))
    for move in shape.moves[:_LISTED]:
        part, index = ("reference", move.before) if move.now is None else ("feature", move.now)
        share = f"{(move.cost / (total or 1)) ** 2:.0%}"
        cells = [pair(shape.before, move.before), pair(shape.now, move.now), number(move.cost)]
        link = f"{signal}/{part}/{(index or 0) + 1}"
        moves.append(TableRow([_HOMOLOGY[move.dimension], *cells, share], link))
    squares = " + ".join(f"{number(distance)}²" for distance in shape.distances)
    title = counted("The costliest matches", len(moves), len(shape.moves))
    return Page(
        "Wasserstein distance — between two persistence diagrams",
        [
            Formula("W₂² = min over matchings of Σ ‖p − q‖∞²"),
            Formula("a point matched to the diagonal costs (death − birth) / 2"),
            Formula(f"value = √(Σₖ W₂(Hₖ)²) = √({squares}) = {number(total)}"),
            Table("By dimension", ["group", "pairs now", "before", "matched", "W₂"], sums),
            _plot("Now", shape.now),
            _plot(f"{shape.cloud.lag} observations earlier", shape.before),
            Table(title, ["group", "before", "now", "cost", "share"], moves),
        ],
    )


def _feature(shape: Shape, part: str, rank: str) -> Page:
    cloud = shape.cloud
    vertices, features = {
        "feature": (shape.now.vertices, shape.now.features),
        "reference": (shape.before.vertices, shape.before.features),
        "counted": (shape.now.vertices, shape.counted),
    }[part]
    one = dict(enumerate(features, 1))[int(rank)]
    groups: dict[str, list[int]]
    if one.dimension == 0:
        lengths = cdist(cloud.points[[*one.born]], cloud.points[[*one.killed]])
        near, far = np.unravel_index(lengths.argmin(), lengths.shape)
        groups = {
            "the smaller side": sorted(one.born, reverse=True),
            "the edge that closes it": [one.born[near], one.killed[far]],
        }
    else:
        ring = cycle(cloud.points, vertices, one.birth) if one.dimension == 1 else []
        groups = {"a ring that closes at its birth": ring} if ring else {}
        groups |= {"birth simplex": [*one.born], "death simplex": [*one.killed]}
    blocks: list[AnyBlock] = [
        Formula(f"life = {number(one.death)} − {number(one.birth)} = {number(one.life)}"),
        _map(cloud, vertices, groups),
        *(observations(cloud, name.capitalize(), group) for name, group in groups.items()),
    ]
    if one.dimension:
        blocks.append(
            Prose(
                "The simplices are those of the edge-collapsed complex, which has the same"
                " diagram. Other simplices, and other cycles, can stand for the same feature."
            )
        )
    where = " of the reference window" * (part == "reference")
    return Page(f"{_HOMOLOGY[one.dimension]} feature — a {KINDS[one.dimension]}{where}", blocks)


def _features(title: str, link: str, ranked: list[tuple[int, Feature]]) -> Table:
    rows = []
    for index, one in ranked:
        kind = f"{_HOMOLOGY[one.dimension]} {KINDS[one.dimension]}"
        cells = [str(index + 1), kind, *map(number, (one.birth, one.death, one.life))]
        rows.append(TableRow(cells, f"{link}/{index + 1}"))
    return Table(title, ["rank", "kind", "birth", "death", "life"], rows)


def _plot(title: str, diagram: Diagram) -> Plot:
    series = [
        Series(f"{_HOMOLOGY[d]} {KINDS[d]}s", [p[0] for p in pairs], [p[1] for p in pairs])
        for d in DIMENSIONS
        if (pairs := diagram.pairs(d))
    ]
    return Plot(title, "diagram", series, "birth", "death")


def _map(cloud: Cloud, vertices: list[int], marked: dict[str, list[int]]) -> Plot:
    is_plane = len(cloud.axes) == 2
    plane = cloud.points if is_plane else principal(cloud.points, 2)
    groups = {"observations": vertices} | marked
    series = [scatter(name, plane, group) for name, group in groups.items() if group]
    title, axes = ("The cloud", cloud.axes) if is_plane else ("The cloud, by PCA", ("PC1", "PC2"))
    return Plot(title, "scatter", series, *axes)


_PAGES = {
    "market-structure-map": _structure,
    "feature-count": _count,
    "observation-neighborhood": _neighborhood,
    "structure-change-rate": _change,
}
