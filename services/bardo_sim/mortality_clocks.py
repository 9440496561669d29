"""The three ways in which the Golem runs down."""

import random
from typing import NamedTuple

# Of a tick's upkeep: thinking is what costs.
_COSTS = {"T0": 0.75, "T1": 1.3, "T2": 2.4, "T3": 3.2}
_DOLLARS_PER_UPKEEP = 0.05
# How many ticks' upkeep a gain of 100% is worth.
_STAKE = 250.0
# The share of its knowledge that no change outdates.
_TIMELESS = 0.07
_RESTORED = 0.8
_SENILE_BELOW = 0.1
_SENILE_TICKS = 50
_PLAGUE_TICKS = 18
_AFTERMATH = 0.1


class Endowment(NamedTuple):
    """An endowment is what a Golem is given to live on, and what is set against it."""

    # Its credit, in ticks of upkeep. It also sets how fast it ages.
    lifespan_ticks: int = 220
    # The shares of its credit and of its knowledge that each tick takes.
    levy: float = 0.0
    staleness: float = 0.0
    # An added chance of death in each of its first ticks, of which a tenth remains afterwards.
    plague: float = 0.0
    # The chance of survival at which its luck runs out. None draws it from the seed.
    fate: float | None = None
    # The ticks in which the levy is raised, and the share of its credit that it leaves.
    levied: range = range(2**62)
    reserve: float = 0.1


class Mortality:
    """This runs a simulated Golem's three clocks down."""

    def __init__(self, lot: Endowment, seed: int) -> None:
        self._lot = lot
        # One roll at birth gives the same odds as a roll against the hazard at every tick.
        self._fate = random.Random(f"fate {seed}").random() if lot.fate is None else lot.fate
        self._freshness = 1.0
        self._senile_ticks = 0
        self._burn = 0.0
        self.economic = self.epistemic = self.stochastic = 1.0
        self.ticks = 0
        self.cause_of_death: str | None = None

    @property
    def health(self) -> float:
        return min(self.economic, self.epistemic)

    @property
    def balance(self) -> float:
        return self.economic * self._lot.lifespan_ticks * _DOLLARS_PER_UPKEEP

    @property
    def ticks_of_credit(self) -> float:
        """The credit lasts this many ticks, at the rate at which it has lately been spent.

        It counts on no gains.
        """
        return self.economic / self._burn

    @staticmethod
    def cost_of(tier: str) -> float:
        return round(_COSTS[tier] * _DOLLARS_PER_UPKEEP, 4)

    def restore(self) -> None:
        self.economic = max(self.economic, _RESTORED)

    def live(self, tier: str, gain: float, accuracy: float) -> None:
        self.ticks += 1
        age = self.ticks / self._lot.lifespan_ticks
        self._spend(tier, gain)
        self._forget(age, accuracy)
        self._risk(age)
        for clock in ("economic", "epistemic", "stochastic"):
            if getattr(self, clock) <= 0:
                setattr(self, clock, 0.0)
                self.cause_of_death = clock

    def _spend(self, tier: str, gain: float) -> None:
        lifespan = self._lot.lifespan_ticks
        levy = self._lot.levy * (self.ticks in self._lot.levied)
        spent = _COSTS[tier] / lifespan + levy * max(self.economic - self._lot.reserve, 0)
        self._burn += (spent - self._burn) * max(0.2, 1 / self.ticks)
        self.economic = min(self.economic - spent + gain * _STAKE / lifespan, 1.0)

    def _forget(self, age: float, accuracy: float) -> None:
        self._freshness -= self._lot.staleness * (self._freshness - _TIMELESS)
        # What it knows goes stale with age, and sooner when its predictions miss.
        self.epistemic = min(1.0, 0.3 + 0.8 * accuracy) * (1 - 0.55 * age**1.5) * self._freshness
        self._senile_ticks = self._senile_ticks + 1 if self.epistemic < _SENILE_BELOW else 0
        if self._senile_ticks > _SENILE_TICKS:
            self.epistemic = 0.0

    def _risk(self, age: float) -> None:
        plague = self._lot.plague * (1 if self.ticks <= _PLAGUE_TICKS else _AFTERMATH)
        self.stochastic *= 1 - plague - (0.02 + 0.5 * age**4) / self._lot.lifespan_ticks
        if self.stochastic < self._fate:
            self.stochastic = 0.0
