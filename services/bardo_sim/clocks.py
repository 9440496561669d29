"""The three ways in which the Golem runs down."""

import random

# Of a tick's upkeep: thinking is what costs.
_COSTS = {"T0": 0.75, "T1": 1.3, "T2": 2.4}
# How many ticks' upkeep a gain of 100% is worth.
_STAKE = 250.0


class Mortality:
    def __init__(self, lifespan_ticks: int, seed: int) -> None:
        self._lifespan, self._chance = lifespan_ticks, random.Random(f"fate {seed}")
        self.economic = self.epistemic = self.stochastic = 1.0
        self.ticks = 0
        self.cause_of_death: str | None = None

    @property
    def health(self) -> float:
        return min(self.economic, self.epistemic)

    def live(self, tier: str, gain: float, accuracy: float) -> None:
        self.ticks += 1
        age = self.ticks / self._lifespan
        self.economic = min(self.economic - (_COSTS[tier] - gain * _STAKE) / self._lifespan, 1.0)
        # What it knows goes stale with age, and sooner when its predictions miss.
        self.epistemic = min(1.0, 0.3 + 0.8 * accuracy) * (1 - 0.55 * age**1.5)
        hazard = (0.02 + 0.5 * age**4) / self._lifespan
        self.stochastic *= 1 - hazard
        if self._chance.random() < hazard:
            self.stochastic = 0.0
        for clock in ("economic", "epistemic", "stochastic"):
            if getattr(self, clock) <= 0:
                setattr(self, clock, 0.0)
                self.cause_of_death = clock
