"""The sheaf's deep dive: its spectrum, an edge, an interval, and that interval's observations."""

import numpy as np

from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals.market_differences import brief, part_number, step_table
from bardo_daemon.signals.sheaf_model import EDGES, HALF_ENERGY, SCALES, Sheaf, energies, spectrum
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
)

_ROWS = 12
_FORMULAS = (
    "x(I) = |net move over the interval I|     m(I) = steps of I that moved",
    "own = mean x(I)     implied = mean √m(I)·Σx(J)/Σ√m(J),  J tiling I",
    "(δx)ₑ = (own − implied) / (own + implied)     L = δᵀδ",
    f"agreement = 2^(−xᵀLx / {HALF_ENERGY})",
)


def page(window: list[Observation], sheaves: list[Sheaf], signal: str, path: list[str]) -> Page:
    """The parts are FEATURE/EDGE, and then the event that ends an interval's last step."""
    if not path:
        return _whole(sheaves, signal)
    feature, edge, *rest = path
    sheaf = sheaves[part_number(feature, len(sheaves))]
    index = part_number(edge, len(EDGES))
    if not rest:
        return _edge(window, sheaf, index, "/".join([signal, *path]))
    [position] = rest
    ends = [window[end].position for end in sheaf.steps.ends]
    last = ends.index(int(position), sheaf.first)
    backs = reversed(range(SCALES[EDGES[index][1]]))
    chosen = [sheaf.first + (last - sheaf.first - back) % len(sheaf.sizes) for back in backs]
    table = step_table("Its steps", window, sheaf.steps, chosen)
    return Page(f"Sheaf Consistency — An Interval of {sheaf.steps.feature}", [table])


def _whole(sheaves: list[Sheaf], signal: str) -> Page:
    edges = []
    modes = []
    for number, sheaf in enumerate(sheaves):
        name = sheaf.steps.feature
        for index, edge in enumerate(sheaf.edges):
            values = map(brief, (edge.own, edge.implied, edge.disagreement))
            cells = [name, " / ".join(EDGES[index]), *values]
            edges.append(TableRow(cells, f"{signal}/{number}/{index}"))
        for value, energy in reversed([*zip(*spectrum(sheaf), strict=True)]):
            modes.append(TableRow([name, brief(value), brief(energy)]))
    blocks: list[AnyBlock] = [
        Table("Disagreement on each edge", ["feature", "edge", "own", "implied", "δx"], edges),
        Table("Eigenvalues of L (all others are 0)", ["feature", "λ", "energy λ(v·x)²"], modes),
        *map(Formula, _FORMULAS),
        Prose(
            f"Here xᵀLx is {brief(energies(sheaves).sum())}, averaged over the features. "
            "The vertices are the timescales: short is 1 step, medium 4 and long 16. Each stalk "
            "holds x for every interval of that length, in units of the largest step. The "
            "window is closed into a ring, so that each step lies in as many intervals. An edge "
            "compares its coarser intervals' own moves with those that a random walk would make "
            "of their finer ones. Above 0, δx means a trend or a jump; below 0, a whipsaw."
        ),
    ]
    return Page("Sheaf Consistency — Hodge Laplacian Eigenvalues", blocks)


def _edge(window: list[Observation], sheaf: Sheaf, index: int, link: str) -> Page:
    (fine, coarse), count = EDGES[index], len(sheaf.sizes)
    own = sheaf.stalks[coarse]
    implied = sheaf.implied_moves(index)
    ago = np.arange(1.0 - count, 1).tolist()
    lines = [Series("own", ago, own.tolist()), Series("implied", ago, implied.tolist())]
    rows = []
    for last in np.argsort(-np.abs(own - implied), kind="stable")[:_ROWS]:
        position = window[sheaf.steps.ends[sheaf.first + last]].position
        values = map(brief, (own[last], implied[last], own[last] - implied[last]))
        rows.append(TableRow([str(position), *values], f"{link}/{position}"))
    blocks: list[AnyBlock] = [
        Plot(f"Each {coarse} interval's move", "line", lines, "steps before the latest", "size"),
        Table("The intervals that differ most", ["ends at", "own", "implied", "excess"], rows),
    ]
    title = f"Sheaf Restriction Maps — {coarse.title()} against {fine.title()}"
    return Page(f"{title}, for {sheaf.steps.feature}", blocks)
