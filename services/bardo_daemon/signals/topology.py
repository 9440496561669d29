"""The shape of the recent market: Vietoris–Rips persistence, and how fast it changes."""

from typing import Any

from bardo_daemon.golem.senses import Senses
from bardo_daemon.signals.persistent_homology import DIMENSIONS, simplex_counts
from bardo_daemon.signals.point_cloud import Cloud, cloud_of, earlier, strides
from bardo_daemon.signals.topology_explanation import page_of
from bardo_daemon.signals.topology_shape import (
    KINDS,
    Shape,
    least_piece,
    pieces,
    shape_of,
    values_of,
)
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, Wanted
from bardo_proto.model.explanation_pages import Page

# A worker that falls behind skips windows, so a crack is looked for a few observations back.
_STRUCK_WITHIN = 4
_SHOWN_CHARS = 15


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    senses = inputs.senses
    cloud = cloud_of(senses.market.observations)
    previous = earlier(senses, 1, values_of) or {}
    trail = [
        earlier(senses, back, values_of) or {} for back in (strides(senses) if wanted.trail else [])
    ]
    shape = shape_of(cloud)
    values = values_of(cloud)
    findings = {
        "market-structure-map": _structure(shape, values["market-structure-map"]),
        "feature-count": _count(shape, values["feature-count"], _struck(senses)),
        "observation-neighborhood": _neighborhood(shape, values["observation-neighborhood"]),
        "structure-change-rate": _change(shape, values["structure-change-rate"]),
    }
    details = _details(shape) if wanted.detail else {}
    for name, finding in findings.items():
        finding.previous = previous.get(name)
        finding.inputs = cloud.inputs
        finding.rule += f", over the last {len(cloud.window)} observations of {cloud.embedding}."
        finding.trail = [one.get(name) for one in (*trail, values)] if wanted.trail else []
        finding.detail = details.get(name, {})
    return findings


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    return page_of(shape_of(cloud_of(inputs.senses.market.observations)), signal, path)


def _struck(senses: Senses) -> float | None:
    def latest(cloud: Cloud) -> tuple[int, float]:
        return pieces(cloud), cloud.times[-1]

    after = earlier(senses, 0, latest)
    for back in range(1, _STRUCK_WITHIN + 1):
        before = earlier(senses, back, latest)
        if after and before and after[0] != before[0]:
            return after[1]
        after = before
    return None


def _shares(amounts: list[float]) -> list[tuple[str, float]]:
    whole = sum(amounts) or 1.0
    return [(f"{kind}s", amount / whole) for kind, amount in zip(KINDS, amounts, strict=True)]


def _structure(shape: Shape, life: float) -> SignalFinding:
    kind = KINDS[shape.longest.index(life)]
    if life <= shape.noise:
        note = "No gap, loop or void in the recent market stands out from the noise."
    elif kind == "gap" and shape.betti[0] == 1:
        note = "The most marked shape is a gap around a few stray observations."
    else:
        note = f"The most marked shape in the recent market is a {kind}."
    rule = "The longest finite life in the Vietoris–Rips persistence diagram of dimensions 0 to 2"
    return SignalFinding(life, note, f"{life:.2f} σ", rule=rule, parts=_shares(shape.longest))


def _count(shape: Shape, count: float, struck: float | None) -> SignalFinding:
    named = [*zip(shape.betti, ("piece", "loop", "void"), strict=True)]
    words = ", ".join(f"{n} {word}{'s' if n != 1 else ''}" for n, word in named if n)
    return SignalFinding(
        count,
        f"{words}: {_regime(*shape.betti)}.",
        words if len(words) <= _SHOWN_CHARS else f"{count:.0f} features",
        struck=struck,
        rule=(
            f"β₀ + β₁ + β₂ at scale {shape.scale:.2f}, for pieces of {least_piece(shape.cloud)}"
            f" or more points, and loops and voids that live longer than {shape.noise:.2f}"
        ),
        parts=[(f"{word}s", n / count) for n, word in named],
    )


def _regime(parts: int, loops: int, voids: int) -> str:
    """One piece is not called calm: a crash that leaves only strays is one piece too."""
    if parts > 2 and voids:
        return "the shape of a crisis"
    if parts > 1:
        return "the shape of a volatile market" if loops else "the market has separate regimes"
    if loops or voids:
        return "the recent market has circled states that it did not enter"
    return "the recent market holds together as one regime"


def _neighborhood(shape: Shape, near: float) -> SignalFinding:
    others = len(shape.cloud.window) - 1
    note = f"The latest observation is close to {f'{near:.0f}' if near else 'none'} of the"
    return SignalFinding(
        near,
        f"{note} {others} before it.",
        f"{near:.0f} nearby",
        rule=f"The latest point's edges in the Vietoris–Rips complex at scale {shape.noise:.2f}",
    )


def _change(shape: Shape, distance: float) -> SignalFinding:
    lag = shape.cloud.lag
    distances = shape.distances
    mostly = KINDS[distances.index(max(distances))]
    return SignalFinding(
        distance,
        f"How far the market's shape has moved in {lag} observations: mostly in its {mostly}s."
        if distance
        else f"The market has the same shape as {lag} observations ago.",
        f"{distance:.2f} σ",
        rule=(
            "The root of the summed squares of W₂ (L∞ ground cost) in dimensions 0 to 2, between"
            f" the persistence diagram and that of {lag} observations earlier"
        ),
        parts=_shares([one**2 for one in distances]),
    )


def _details(shape: Shape) -> dict[str, dict[str, Any]]:
    cloud = shape.cloud
    points = shape.cloud.points

    def taken(indices: list[int]) -> dict[str, Any]:
        positions = [cloud.positions[index] for index in indices]
        return {"axes": cloud.axes, "points": points[indices].tolist(), "positions": positions}

    window = taken([*cloud.window])
    diagram = {
        "dimensions": DIMENSIONS,
        "coefficient_field": 2,
        "thinned": shape.is_thinned,
        "diagram": [shape.now.pairs(dimension) for dimension in DIMENSIONS],
    }
    reference = {f"reference_{key}": one for key, one in taken(shape.before.vertices).items()}
    del reference["reference_axes"]
    return {
        "market-structure-map": taken(shape.now.vertices) | diagram | {"noise": shape.noise},
        "feature-count": window
        | diagram
        | {"betti": shape.betti, "scale": shape.scale, "noise": shape.noise}
        | {"least_piece": least_piece(cloud)},
        "observation-neighborhood": window
        | {"scale": shape.noise, "simplices": simplex_counts(points[cloud.window], shape.noise)}
        | {"neighbors": [cloud.positions[index] for index in shape.neighbors]},
        "structure-change-rate": taken(shape.now.vertices)
        | diagram
        | reference
        | {"reference_diagram": [shape.before.pairs(dimension) for dimension in DIMENSIONS]}
        | {"lag": cloud.lag, "distances": shape.distances},
    }
