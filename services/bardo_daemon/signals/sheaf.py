"""Agreement score and Consistency detector: whether three timescales tell the same story."""

from typing import Any

from msgspec.structs import replace

from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals import sheaf_explanation
from bardo_daemon.signals import sheaf_model as model
from bardo_daemon.signals.market_differences import Steps, trail_indices
from bardo_daemon.signals.sheaf_model import EDGES, HALF_ENERGY, SCALES, Sheaf
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import Page

_FLAG_BELOW = 0.5
_CALM_ABOVE = 0.7
# Of the energy. Some edge always holds a third, so a flag always names one.
_CLASHING_SHARE = 0.25
_RULE = (
    f"2^(−xᵀLx/{HALF_ENERGY}), where x holds the sizes of moves over 1, 4 and 16 observations, "
    "and the sheaf Laplacian L compares each coarse interval with what its fine ones imply."
)
_DETECTOR_RULE = (
    f"With agreement below {_FLAG_BELOW}, the number of pairs of timescales that each hold "
    "at least a quarter of the sheaf Laplacian's energy, xᵀLx."
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    window = inputs.senses.market.observations
    features = model.compared(window)
    sheaves = _latest(window, features)
    past = [model.sheaves_at(features, i) for i in trail_indices(window, wanted.trail)[:-1]]
    scores = [model.agreement(one) for one in (*past, sheaves)]
    counts = [float(len(_clashes(one))) if one else None for one in (*past, sheaves)]
    clashes = _clashes(sheaves)
    names = [" / ".join(edge) for edge in EDGES]
    leanings = [sum(s.edges[e].disagreement for s in sheaves) / len(sheaves) for e in range(3)]
    each = 0.5 ** (model.energies(sheaves) / HALF_ENERGY)
    agreement = SignalFinding(
        scores[-1],
        _note(scores[-1] or 0, clashes, leanings),
        f"{scores[-1]:.0%}",
        scores[-2],
        inputs=sorted({p for one in sheaves for p in one.steps.positions(window, one.first)}),
        rule=_RULE,
        trail=scores if wanted.trail else [],
        parts=[*zip(names, each.tolist(), strict=True)],
        detail=_detail(sheaves, clashes) if wanted.detail else {},
    )
    named = ", ".join(" with ".join(EDGES[edge]) for edge in clashes)
    detector = replace(
        agreement,
        value=counts[-1],
        note=f"Timescales clash: {named}." if clashes else "No two timescales clash.",
        shown=f"{len(clashes) or 'no'} clash{'es' if len(clashes) > 1 else ''}",
        previous=counts[-2],
        rule=_DETECTOR_RULE,
        trail=counts if wanted.trail else [],
        parts=[*zip(names, leanings, strict=True)],
    )
    return {"agreement-score": agreement, "consistency-detector": detector}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    window = inputs.senses.market.observations
    return sheaf_explanation.page(window, _latest(window, model.compared(window)), signal, path)


def _latest(window: list[Observation], features: list[Steps]) -> list[Sheaf]:
    if sheaves := model.sheaves_at(features, len(window) - 1):
        return sheaves
    raise TooFew(
        f"Send {model.LEAST_STEPS + 1} market.observation events, "
        f"with {model.LEAST_MOVES} changes among the last {model.WINDOW}."
    )


def _clashes(sheaves: list[Sheaf]) -> list[int]:
    """Give the clashes, the worst first."""
    if (model.agreement(sheaves) or 0) >= _FLAG_BELOW:
        return []
    energies = model.energies(sheaves)
    clashing = [e for e in range(len(EDGES)) if energies[e] >= _CLASHING_SHARE * energies.sum()]
    return sorted(clashing, key=lambda edge: -energies[edge])


def _note(agreement: float, clashes: list[int], leanings: list[float]) -> str:
    if agreement > _CALM_ABOVE:
        return "Short, medium and long moves tell much the same story."
    if not clashes:
        return "Short, medium and long moves differ somewhat, short of a clash."
    fine, coarse = EDGES[clashes[0]]
    if leanings[clashes[0]] > 0:
        return f"{coarse.title()} moves are larger than {fine} ones imply: a trend or a jump."
    return f"{coarse.title()} moves are smaller than {fine} ones imply: it swings back and forth."


def _detail(sheaves: list[Sheaf], clashes: list[int]) -> dict[str, Any]:
    features = {
        sheaf.steps.feature: {
            "steps": sheaf.sizes.tolist(),
            "section": sheaf.section.tolist(),
            "coboundary": sheaf.coboundary.tolist(),
            "eigenvalues": model.spectrum(sheaf)[0].tolist(),
            "disagreements": [edge.disagreement for edge in sheaf.edges],
        }
        for sheaf in sheaves
    }
    return {
        "scales": SCALES,
        "edges": EDGES,
        "features": features,
        "energy": float(model.energies(sheaves).sum()),
        "half_energy": HALF_ENERGY,
        "clashes": [EDGES[edge] for edge in clashes],
    }
