"""One life: watch, predict, be surprised, feel, decide, learn, spend and age."""

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bardo_proto.events import Event, catalogue, consciousness, native
from bardo_proto.events.timestamps import to_iso
from bardo_sim.clocks import Mortality
from bardo_sim.market import Quote
from bardo_sim.mind import THRESHOLD, Daimon, Gut, Oracle

# Ticks that it waits after a decision before making another, by how surprised it is.
_PATIENCE = {"T0": 11, "T1": 6, "T2": 3}
_FIRST_DECISION_TICK = 3
_JUDGED_AFTER_TICKS = 6
_FAINTEST_FEELING = 0.12
_THINKING_S = {"T0": (0.02, 0.06), "T1": (0.05, 0.3), "T2": (0.3, 0.8)}
_LEAST_STAKE, _USUAL_STAKE, _MOST_STAKE = 0.1, 0.6, 1.0


class Timed(NamedTuple):
    time: float
    event: Event


@dataclass
class _Wager:
    id: str
    tick: int
    situation: str
    price: float
    direction: int


class Golem:
    def __init__(self, lifespan_ticks: int, seed: int) -> None:
        self.oracle, self.daimon, self.gut = Oracle(), Daimon(), Gut()
        self.mortality = Mortality(lifespan_ticks, seed)
        self._chance = random.Random(f"golem {seed}")
        self._stake, self._phi = _USUAL_STAKE, 0.0
        self._decided_at = _FIRST_DECISION_TICK - _PATIENCE["T0"]
        self._wagers: list[_Wager] = []

    def live(self, quotes: Iterable[Quote]) -> Iterator[Timed]:
        last: Quote | None = None
        time = 0.0
        for quote in quotes:
            if last is None:
                yield Timed(quote.time, catalogue.LifecycleBooted(generation=0, simulated=True))
            for delay_s, event in self._tick(quote, math.log(quote.price / (last or quote).price)):
                event.tick = self.mortality.ticks
                yield Timed(time := max(time, quote.time + delay_s), event)
            last = quote
            if cause := self.mortality.cause_of_death:
                ticks = self.mortality.ticks
                yield Timed(time, catalogue.VitalityDeathInitiated(cause, ticks_lived=ticks))
                yield Timed(time + 5, catalogue.NecrocracyGolemDied(0, ticks, cause))
                return

    def _tick(self, quote: Quote, change: float) -> Iterator[tuple[float, Event]]:
        oracle, daimon, clocks = self.oracle, self.daimon, self.mortality
        error = oracle.observe(change)
        tier = "T0" if error < THRESHOLD else "T1" if error < 2 * THRESHOLD else "T2"
        clocks.live(tier, self._stake * change, oracle.accuracy)
        felt_gain = (0.4 + 0.6 * self._stake) * (0.7 * oracle.drift + 0.3 * change) / oracle.habit
        turmoil = (abs(oracle.drift) + 0.3 * abs(change)) / oracle.habit
        daimon.appraise(felt_gain, error, turmoil, clocks.health)

        yield 0, native.MarketValues({"price": quote.price}, as_of=to_iso(quote.time))
        yield 0, catalogue.HeartbeatMarketObservation(oracle.regime())
        yield 0, catalogue.HeartbeatTick(tier, round(error, 3), THRESHOLD)
        pad = (round(axis, 3) for axis in (daimon.pleasure, daimon.arousal, daimon.dominance))
        pleasure, arousal, dominance = pad
        yield 0.01, catalogue.DaimonAppraisal(pleasure, arousal, dominance)
        left = (round(clock, 4) for clock in (clocks.economic, clocks.epistemic, clocks.stochastic))
        economic, epistemic, stochastic = left
        yield 0.01, catalogue.VitalityUpdate(economic, epistemic, stochastic)

        judged = self._judge(quote)
        yield from ((0.01, outcome) for outcome in judged)
        decides = clocks.ticks - self._decided_at >= _PATIENCE[tier]
        # Its Φ is the share of its five faculties that this tick drew on.
        phi = (1 + (tier != "T0") + bool(judged) + 2 * decides) / 5
        if phi != self._phi:
            yield 0.01, consciousness.PhiChanged(phi, self._phi)
            self._phi = phi
        if decides:
            yield from self._decide(quote, change, tier)

    def _judge(self, quote: Quote) -> list[native.DecisionOutcome]:
        outcomes = []
        while self._wagers and self.mortality.ticks - self._wagers[0].tick >= _JUDGED_AFTER_TICKS:
            wager = self._wagers.pop(0)
            ordinary = self.oracle.habit * math.sqrt(_JUDGED_AFTER_TICKS)
            followed = math.log(quote.price / wager.price) / ordinary
            self.gut.learn(wager.situation, followed)
            value = round(math.tanh(followed * wager.direction), 3)
            self.daimon.reflect(value)
            outcomes.append(native.DecisionOutcome(wager.id, value))
        return outcomes

    def _decide(self, quote: Quote, change: float, tier: str) -> Iterator[tuple[float, Event]]:
        tick = self._decided_at = self.mortality.ticks
        situation = self.oracle.situation(change)
        valence, marker_id = self.gut.valences[situation], None
        if abs(valence) >= _FAINTEST_FEELING:
            marker_id = f"m{tick}"
            yield 0.02, catalogue.DaimonSomaticMarker(round(valence, 3), situation, id=marker_id)
        # The gut has most of the say, and the forecast the rest.
        leaning = 0.7 * valence + 0.3 * math.tanh(self.oracle.drift / self.oracle.habit)
        before = self._stake
        wanted = (before + _USUAL_STAKE) / 2 + 0.6 * leaning
        # It never moves against its own leaning.
        wanted = max(wanted, before) if leaning > 0 else min(wanted, before)
        self._stake = min(max(round(wanted, 1), _LEAST_STAKE), _MOST_STAKE)
        self._wagers.append(
            _Wager(f"d{tick}", tick, situation, quote.price, 1 if leaning > 0 else -1)
        )
        text = f"{_action(before, self._stake, leaning)} {_reason(quote, change, self.oracle)}"
        thinking_s = self._chance.uniform(*_THINKING_S[tier])
        yield 0.02 + thinking_s, native.DecisionMade(text, tier, f"d{tick}", marker_id)


def _action(before: float, after: float, leaning: float) -> str:
    if after < before:
        return f"{'Cut' if before - after > 0.25 else 'Trim'} the position to {after:.0%}."
    if after > before:
        return f"{'Press on' if after - before > 0.25 else 'Add a little'}, up to {after:.0%}."
    if abs(leaning) < 0.25:
        return f"Hold at {after:.0%}, and watch."
    return f"Stay {'in' if leaning > 0 else 'small'}, at {after:.0%}."


def _reason(quote: Quote, change: float, oracle: Oracle) -> str:
    price = f"{quote.price:,.2f}" if quote.price >= 1 else f"{quote.price:.3g}"
    if abs(change) > 2.2 * oracle.habit:
        verb = "fell" if change < 0 else "rose"
        size = abs(change) / oracle.habit
        return f"It {verb} {abs(math.expm1(change)):.2%} to {price}, {size:.0f}× an ordinary move."
    if abs(oracle.drift) < 0.25 * oracle.habit:
        return f"At {price} it is going nowhere much."
    return f"From {price} I expect it to {'go on rising' if oracle.drift > 0 else 'keep sinking'}."
