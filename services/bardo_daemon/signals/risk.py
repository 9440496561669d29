"""Hidden risk: how much slower one holding compounds than the average return suggests."""

from typing import NamedTuple

import numpy as np

from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals.market_differences import (
    TRAIL,
    Floats,
    Steps,
    brief,
    history,
    price_steps,
    step_table,
    trail_indices,
)
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import AnyBlock, Formula, Page, Prose, Table, TableRow

MEMORY = 0.99
LEAST_OBSERVATIONS = 30
_ROWS = 12
# Beyond this, a return's exponential nears overflow.
_LARGEST_EXPONENT = 500.0
_RULE = (
    "ln(1 + E[r]) − E[ln(1 + r)] over the price's returns from one observation to the next, "
    f"with weights that fade by {MEMORY}."
)


class Growth(NamedTuple):
    """This compares how a holding compounds with what its average return suggests."""

    weights: Floats
    # Of the logarithm, for each step: what one holding gets, and what it falls short by.
    compounded: float
    gap: float


def growth_of(log_returns: Floats, memory: float = MEMORY) -> Growth | None:
    if len(log_returns) < LEAST_OBSERVATIONS - 1 or not log_returns.any():
        return None
    weights = memory ** np.arange(len(log_returns), dtype=float)[::-1]
    weights /= weights.sum()
    compounded = float(weights @ log_returns)
    # About the mean: the gap may be a billionth of the two rates that it lies between.
    spread = log_returns - compounded
    if spread.max() < _LARGEST_EXPONENT:
        gap = np.log1p(weights @ (np.expm1(spread) - spread))
    else:
        gap = np.logaddexp.reduce(spread + np.log(weights))
    return Growth(weights, compounded, max(float(gap), 0.0))


def warning_at(steps: Steps, index: int) -> float | None:
    """Give one half where the recent gap equals that of all the returns, weighted evenly."""
    returns = steps.sizes[: steps.count_through(index)]
    recent = growth_of(returns)
    usual = growth_of(returns, memory=1.0)
    return recent.gap / (recent.gap + usual.gap) if recent and usual and usual.gap else None


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    window = inputs.senses.market.observations
    steps, growth = _latest(window)
    gaps = _gaps(window, steps, wanted.trail)
    finding = SignalFinding(
        growth.gap,
        f"Swings alone cost a holder {_share(-np.expm1(-1000 * growth.gap))} "
        "in a thousand observations like these.",
        _share(growth.gap),
        gaps[-2],
        inputs=steps.positions(window),
        rule=_RULE,
        trail=gaps if wanted.trail else [],
    )
    if wanted.detail:
        finding.detail = {
            "feature": steps.feature,
            "log_returns": steps.sizes.tolist(),
            "memory": MEMORY,
            "time_average": growth.compounded,
            "ensemble_average": growth.compounded + growth.gap,
        }
    return {"hidden-risk": finding}


def _latest(window: list[Observation]) -> tuple[Steps, Growth]:
    steps = price_steps(window)
    if steps is None or (growth := growth_of(steps.sizes)) is None:
        raise TooFew(
            f"Send {LEAST_OBSERVATIONS} market.observation events with a positive price that moves."
        )
    return steps, growth


def _gaps(window: list[Observation], steps: Steps, is_trail: bool) -> list[float | None]:
    counts = map(steps.count_through, trail_indices(window, is_trail))
    return [growth.gap if (growth := growth_of(steps.sizes[:n])) else None for n in counts]


def _share(share: float) -> str:
    return f"{share * 100:.3g}%" if share >= 1e-4 else f"{share * 1e6:.3g} ppm"


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    if path:
        raise LookupError(path)
    window = inputs.senses.market.observations
    steps, growth = _latest(window)
    squares = growth.weights * (steps.sizes - growth.compounded) ** 2
    rates = {
        "ensemble average, ln(1 + E[r])": growth.compounded + growth.gap,
        "time average, E[ln(1 + r)]": growth.compounded,
        "gap": growth.gap,
        "σ²/2, for comparison": squares.sum() / 2,
    }
    rows = [TableRow([name, brief(rate * 1e6)]) for name, rate in rates.items()]
    largest = np.argsort(-squares, kind="stable")[:_ROWS].tolist()
    more = {"weight": growth.weights, "share of σ²": squares / (squares.sum() or 1)}
    gaps = [gap and gap * 1e6 for gap in _gaps(window, steps, True)]
    blocks: list[AnyBlock] = [
        history(f"The gap over the last {TRAIL} observations", "ppm", gaps),
        Formula("gap = ln(1 + E[r]) − E[ln(1 + r)] ≈ σ²/2"),
        Prose(
            f"r is the return of {steps.feature} from one observation to the next. E averages "
            f"{len(steps.sizes)} of them, each weighing {MEMORY} of the next. The average of many "
            "holdings grows at the first rate; any one of them, in the long run, at the second."
        ),
        Table("Growth for each observation", ["rate", "parts per million"], rows),
        step_table("The returns that count most", window, steps, largest, more),
    ]
    return Page("Ergodicity Gap — Ensemble Growth against Time-Average Growth", blocks)
