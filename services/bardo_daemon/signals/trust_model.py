"""Hedge over the signals that warn of a bad outcome, with forgetting and sleeping experts."""

import math
from bisect import bisect_left
from typing import NamedTuple

from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.senses.decision_outcomes import DecisionRound
from bardo_daemon.golem.senses.market import Observation
from bardo_daemon.signals import risk, sheaf_model, surprise_model
from bardo_daemon.signals.market_differences import all_steps, price_steps

RATE = 0.1
MEMORY = 0.99
# Each expert's key in links, and its name.
EXPERTS = {
    "error": "prediction error",
    "gut": "gut feeling",
    "surprise": "unexpectedness",
    "sheaf": "disagreement",
    "risk": "hidden risk",
    "structure": "structure change",
}
MARKET_EXPERTS = ("surprise", "sheaf", "risk")


class Trial(NamedTuple):
    """A trial is one judged decision, with the warnings that came before it."""

    round: DecisionRound
    # Of the experts that were awake.
    warnings: dict[str, float]
    # The position of the last observation before the decision, where one of them used it.
    observation: int | None

    @property
    def badness(self) -> float:
        return 1.0 if self.round.value < 0 else 0.0 if self.round.value > 0 else 0.5

    def loss(self, expert: str) -> float:
        return abs(self.warnings[expert] - self.badness)

    def sources(self, expert: str) -> tuple[int, ...]:
        if expert in MARKET_EXPERTS:
            return (self.observation,) if self.observation else ()
        return tuple(getattr(self.round, expert).positions)


def trials_of(senses: Senses) -> list[Trial]:
    """Give only rounds with two experts awake: one alone can neither gain nor lose."""
    window = senses.market.observations
    rounds = senses.rounds.judged
    positions = [seen.position for seen in window]
    indices = [bisect_left(positions, one.decision) - 1 for one in rounds]
    market = _market_warnings(window, {i for i in indices if i >= 0})
    trials = []
    for one, index in zip(rounds, indices, strict=True):
        advice = {"error": one.error, "gut": one.gut, "structure": one.structure}
        warnings = {name: said.warning for name, said in advice.items() if said}
        seen = market.get(index, {})
        if len(warnings) + len(seen) > 1:
            trials.append(Trial(one, warnings | seen, positions[index] if seen else None))
    return trials


def weights_after(trials: list[Trial]) -> list[dict[str, float]]:
    """Give the weights after each trial.

    Those awake share out what they held together; a sleeper keeps its own.
    """
    experts = [name for name in EXPERTS if any(name in trial.warnings for trial in trials)]
    weights = {name: 1 / len(experts) for name in experts}
    all_weights = []
    for trial in trials:
        earned = {e: weights[e] ** MEMORY * math.exp(-RATE * trial.loss(e)) for e in trial.warnings}
        scale = sum(weights[expert] for expert in earned) / sum(earned.values())
        weights = weights | {expert: weight * scale for expert, weight in earned.items()}
        all_weights.append(weights)
    return all_weights


def _market_warnings(window: list[Observation], indices: set[int]) -> dict[int, dict[str, float]]:
    if not indices:
        return {}
    beliefs = [one for steps in all_steps(window) if (one := surprise_model.beliefs_about(steps))]
    nats = surprise_model.greatest(surprise_model.nats_by_observation(beliefs, len(window)))
    compared = sheaf_model.compared(window)
    price = price_steps(window)
    found = {}
    for index in indices:
        shift = nats[index]
        agreement = sheaf_model.agreement(sheaf_model.sheaves_at(compared, index))
        warnings = {
            "surprise": None if shift is None else surprise_model.score(shift),
            "sheaf": None if agreement is None else 1 - agreement,
            "risk": risk.warning_at(price, index) if price else None,
        }
        found[index] = {name: said for name, said in warnings.items() if said is not None}
    return found
