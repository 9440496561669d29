"""Belief shift and Unexpectedness score: how far the latest observation moved the beliefs."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals import surprise_model as model
from bardo_daemon.signals.market_differences import (
    TRAIL,
    all_steps,
    brief,
    history,
    part_number,
    step_table,
)
from bardo_daemon.signals.surprise_model import MEMORY, WARM_UP, Beliefs, score
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import AnyBlock, Formula, Page, Prose, Table, TableRow
from bardo_proto.model.signals import BURST_NATS

# Bursts count among these. Older observations are only memory, having lost their own past.
_WINDOW = 200
_MOST_PARTS = 7
_ROWS = 8
_RULE = (
    "KL(posterior ‖ prior) of the latest step, under a Beta belief that a feature moves and a "
    f"Normal-Gamma belief about how far, both fading by {MEMORY}; the greatest over the features."
)
_FORMULAS = (
    "surprise = max over features of KL(moves) + KL(size)",
    "κ₁ = κ₀ + 1   μ₁ = (κ₀μ₀ + x)/κ₁   a₁ = a₀ + ½   b₁ = b₀ + κ₀(x − μ₀)²/2κ₁",
    "KL(size) = (a₁ − a₀)ψ(a₁) − lnΓ(a₁) + lnΓ(a₀) + a₀ ln(b₁/b₀)",
    "   + a₁(b₀ − b₁)/b₁ + ½[ln(κ₁/κ₀) + κ₀/κ₁ − 1 + κ₀(μ₁ − μ₀)²a₁/b₁]",
    "KL(moves) = ln B(α₀, β₀) − ln B(α₁, β₁) + (α₁ − α₀)ψ(α₁)",
    "   + (β₁ − β₀)ψ(β₁) − ψ(α₁ + β₁)",
    "unexpectedness = 1 − exp(−surprise)",
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    window = inputs.senses.market.observations
    beliefs, judged, nats = _judge(window)
    top = judged[0]
    value = float(top.nats[-1])
    previous = nats[-2]
    recent = range(len(window))[-_WINDOW:]
    bursts = [window[index].time for index in recent if (nats[index] or 0) > BURST_NATS]
    trail = nats[-TRAIL:] if wanted.trail else []
    shift = SignalFinding(
        value,
        _note(top.steps.feature, value),
        f"{value:.2f} nats",
        previous,
        max(bursts, default=None),
        sorted({position for one in beliefs for position in one.steps.positions(window)}),
        _RULE,
        trail,
        detail=_detail(judged) if wanted.detail else {},
    )
    unexpected = replace(
        shift,
        value=score(value),
        shown=f"{score(value):.0%}",
        previous=previous and score(previous),
        struck=None,
        rule=f"1 − exp(−nats), where nats is {_RULE}",
        trail=[earlier and score(earlier) for earlier in trail],
        parts=[(one.steps.feature, score(one.nats[-1])) for one in judged[:_MOST_PARTS]],
    )
    return {"unexpectedness-score": unexpected, "belief-shift": shift}


def _judge(window: list[Observation]) -> tuple[list[Beliefs], list[Beliefs], list[float | None]]:
    """Give every belief; those that judged the latest observation, most moved first; and all
    nats.
    """
    beliefs = [one for steps in all_steps(window) if (one := model.beliefs_about(steps))]
    nats = model.greatest(model.nats_by_observation(beliefs, len(window)))
    if all(one is None for one in nats):
        raise TooFew(
            f"Send market.observation events until a value has changed {WARM_UP + 1} times."
        )
    if nats[-1] is None:
        raise TooFew("The latest values have no recent past. Send another market.observation.")
    judged = [b for b in beliefs if b.steps.ends[-1] == len(window) - 1 and b.nats[-1] >= 0]
    return beliefs, sorted(judged, key=lambda one: -one.nats[-1]), nats


def _note(feature: str, nats: float) -> str:
    if nats > BURST_NATS:
        return f"The latest {feature} overturned what was expected."
    if nats > 0.5:
        return f"The latest {feature} was unusual, and expectations have shifted."
    return "The latest observation was much as expected."


def _working(belief: Beliefs) -> dict[str, dict[str, float]]:
    moved = (belief.steps.sizes != 0).astype(float)
    size = belief.size.after(belief.x) if moved[-1] else belief.size
    sides = {
        "prior": (*belief.moving, *belief.size),
        "posterior": (*belief.moving.after(moved), *size),
    }
    names = ("alpha", "beta", "mu", "kappa", "a", "b")
    return {
        side: {name: float(array[-1]) for name, array in zip(names, arrays, strict=True)}
        for side, arrays in sides.items()
    }


def _detail(judged: list[Beliefs]) -> dict[str, Any]:
    features = {
        one.steps.feature: {
            "unit": one.unit,
            "is_relative": one.steps.is_relative,
            "x": float(one.x[-1]),
            "nats": float(one.nats[-1]),
            **_working(one),
        }
        for one in judged
    }
    return {"features": features, "memory": MEMORY, "burst_nats": BURST_NATS}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    window = inputs.senses.market.observations
    _, judged, nats = _judge(window)
    # By name, so that a link keeps its meaning when another feature takes the lead.
    judged.sort(key=lambda one: one.steps.feature)
    if path:
        [part] = path
        return _feature_page(window, judged[part_number(part, len(judged))])
    rows = []
    for index, one in enumerate(judged):
        values = (one.x[-1], one.moving_nats[-1], one.size_nats[-1], one.nats[-1])
        cells = [one.steps.feature, *map(brief, values), f"{score(one.nats[-1]):.0%}"]
        rows.append(TableRow(cells, f"{signal}/{index}"))
    columns = ["feature", "x", "KL(moves)", "KL(size)", "nats", "score"]
    blocks: list[AnyBlock] = [
        history(f"Surprise: a burst is above {BURST_NATS:g} nats", "nats", nats[-_WINDOW:]),
        Table("The latest observation", columns, rows),
        *map(Formula, _FORMULAS),
        Prose(
            f"x is a feature's step, in units of the median of its first {WARM_UP} moves. "
            "Subscript 0 is the prior, and 1 the posterior. A step of zero teaches nothing about "
            f"size. Evidence fades by {MEMORY} a step (for size, a move) towards α = β = 1, "
            f"μ = 0, κ = {model.KAPPA}, a = {model.SHAPE:g}, b = {model.RATE:g}."
        ),
    ]
    return Page("Bayesian Surprise — KL Divergence of Posterior from Prior", blocks)


def _feature_page(window: list[Observation], belief: Beliefs) -> Page:
    steps = belief.steps
    more = {"x": belief.x, "nats": belief.nats}
    sides = [TableRow([side, *map(brief, of.values())]) for side, of in _working(belief).items()]
    recent = np.flatnonzero((steps.ends >= len(window) - _WINDOW) & (belief.nats >= 0))
    largest = sorted(recent.tolist(), key=lambda step: -belief.nats[step])[:_ROWS]
    blocks: list[AnyBlock] = [
        Prose(
            f"The latest step is {brief(steps.sizes[-1])}, or x = {brief(belief.x[-1])} in units "
            f"of {brief(belief.unit)}. It moved the beliefs by {brief(belief.nats[-1])} nats."
        ),
        Table("Beliefs", ["", "α", "β", "μ", "κ", "a", "b"], sides),
        step_table("Latest steps", window, steps, range(len(belief.x))[: -_ROWS - 1 : -1], more),
        step_table("Most surprising steps", window, steps, largest, more),
    ]
    return Page(f"Bayesian Surprise — Prior and Posterior of {steps.feature}", blocks)
