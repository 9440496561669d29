"""Coherence: how much the subsystems move together, across the cut where they do so least."""

from typing import Any

from bardo_daemon.golem.senses.subsystems import Sample
from bardo_daemon.signals import coherence_explanation
from bardo_daemon.signals.coherence_cuts import (
    WINDOW,
    CoherenceAnalysis,
    analyse,
    cohesion,
    own_ties,
)
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import Page

_TRAIL = 24
_RULE = (
    "1 − exp(−2I), where I is the least Gaussian mutual information across any bipartition of "
    f"the subsystems' detrended changes over the last {WINDOW} ticks."
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    samples = inputs.senses.subsystems.samples
    analysis = analyse(samples)
    weakest = analysis.cuts[0]
    used = analysis.courses
    value = cohesion(weakest.nats)
    link = " and ".join(weakest.side + weakest.rest * (len(used) == 2))
    finding = SignalFinding(
        value,
        f"The weakest link is {link}, among {len(used)} active parts.",
        f"{value:.0%}",
        previous=_earlier(samples, 1),
        inputs=sorted({position for course in used.values() for position in course.positions}),
        rule=_RULE,
        parts=[(name, cohesion(nats)) for name, nats in own_ties(analysis).items()],
    )
    if wanted.trail:
        backs = range(min(_TRAIL, len(samples) - 1), 0, -1)
        finding.trail = [*(_earlier(samples, back) for back in backs), value]
    if wanted.detail:
        finding.detail = _detail(analysis)
    return {"coherence": finding}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    return coherence_explanation.page(analyse(inputs.senses.subsystems.samples), path)


def _earlier(samples: list[Sample], back: int) -> float | None:
    try:
        return cohesion(analyse(samples[:-back]).cuts[0].nats)
    except TooFew:
        return None


def _detail(analysis: CoherenceAnalysis) -> dict[str, Any]:
    weakest = analysis.cuts[0]
    return {
        "subsystems": [*analysis.courses],
        "left_out": analysis.left_out,
        "samples": len(analysis.samples),
        "series": {name: course.changes.tolist() for name, course in analysis.courses.items()},
        "shrinkage": analysis.shrinkage,
        "covariance": analysis.covariance.tolist(),
        "bipartitions": len(analysis.cuts),
        "weakest_link": [[*weakest.side], [*weakest.rest]],
        "weakest_nats": weakest.nats,
    }
