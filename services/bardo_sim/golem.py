"""One life: watch, predict, be surprised, feel, decide, learn, spend and age."""

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bardo_proto.events import Event, bardo_additions, catalogue, consciousness, tick_steps
from bardo_proto.events.timestamps import to_iso
from bardo_sim import decision_wording, dreams, magi_verdict, magi_voices
from bardo_sim.decision_memory import Memory, RememberedTick
from bardo_sim.learned_insights import Grimoire
from bardo_sim.market import Quote
from bardo_sim.mind import THRESHOLD, Daimon, Gut, Oracle, Temperament
from bardo_sim.mortality_clocks import Endowment, Mortality
from bardo_sim.scripted_incidents import Story
from bardo_sim.tick_findings import Facts
from bardo_sim.tick_steps import Thinking

WAKING_S = 1.0
_DYING_S = 3.0
# Ticks that it waits after a decision before making another, by how surprised it is.
_PATIENCE = {"T0": 11, "T1": 6, "T2": 3, "T3": 1}
# A large move takes more thought than a routine tick gives it.
_LONGEST_STEP = {"T0": 0.2, "T1": 0.3, "T2": 0.5, "T3": 1.0}
_FIRST_DECISION_TICK = 3
_JUDGED_AFTER_TICKS = 6
_DRAWDOWN_TICKS = 20
_FAINTEST_FEELING = 0.12
_AGITATED_ABOVE = 0.3
_DANGER_BELOW_HEALTH = 0.15
# Seconds into a tick. The voices speak from the first vote until the thinking is done.
_MARKER_S = 0.02
_FIRST_VOTE_S = 0.045
_THINKING_S = {"T0": (0.02, 0.06), "T1": (0.05, 0.3), "T2": (0.4, 0.8), "T3": (0.8, 0.9)}
_UNEVENTFUL = Story()


class Timed(NamedTuple):
    """This is an event with its time."""

    time: float
    event: Event


class _Wager(NamedTuple):
    moment: RememberedTick
    situation: str
    price: float
    ruling: magi_verdict.CouncilRuling


class Golem:
    """This is one simulated life."""

    def __init__(
        self, temperament: Temperament, lot: Endowment, seed: int, story: Story = _UNEVENTFUL
    ) -> None:
        self.oracle = Oracle()
        self.daimon = Daimon(temperament)
        self.gut = Gut()
        self.mortality = Mortality(lot, seed)
        self.memory = Memory()
        self.grimoire = Grimoire(self.gut.valences)
        self._chance = random.Random(f"golem {seed}")
        self._story = story
        self._thinking = Thinking(story)
        self._fancy = random.Random(f"dreams {seed}")
        self._night: Iterator[list[Event]] = iter(())
        self._stake = magi_voices.USUAL_STAKE
        self._phi = 0.0
        self._worth = deque([1.0], maxlen=_DRAWDOWN_TICKS)
        self._first_price_at = 0.0
        self._decided_at = _FIRST_DECISION_TICK - _PATIENCE["T0"]
        self._wagers: list[_Wager] = []

    def live(self, quotes: Iterable[Quote]) -> Iterator[Timed]:
        last: Quote | None = None
        time = 0.0
        for quote in quotes:
            if last is None:
                self._first_price_at = quote.time
                yield from (Timed(quote.time - WAKING_S, event) for event in self._wake())
            if last and self.mortality.ticks in self._story.outage:
                happening = self._blind_tick(quote)
            else:
                happening = self._tick(quote, math.log(quote.price / (last or quote).price))
                last = quote
            for delay_s, event in happening:
                event.tick = self.mortality.ticks
                yield Timed(time := max(time, quote.time + delay_s), event)
            if cause := self.mortality.cause_of_death:
                ticks = self.mortality.ticks
                yield Timed(time, catalogue.VitalityDeathInitiated(cause, ticks_lived=ticks))
                died = catalogue.NecrocracyGolemDied(self._story.generation, ticks, cause)
                yield Timed(time + _DYING_S, died)
                return

    def _wake(self) -> Iterator[Event]:
        yield catalogue.LifecycleBooted(generation=self._story.generation, simulated=True)
        yield from self._thinking.wake()
        yield tick_steps.TradingExposure(self._stake, 1)

    def _blind_tick(self, quote: Quote) -> Iterator[tuple[float, Event]]:
        """With no prices, it only spends, and its mood drifts."""
        self.mortality.live("T0", 0.0, self.oracle.accuracy)
        self.daimon.appraise(self._fancy.gauss(0, 1), 0.0, 0.0, self.mortality.health)
        yield 0, catalogue.HeartbeatTick("T0", cost=self.mortality.cost_of("T0"))
        yield 0.01, self._appraisal()
        yield 0.01, self._vitality(quote)

    def _appraisal(self) -> catalogue.DaimonAppraisal:
        pad = self.daimon.pleasure, self.daimon.arousal, self.daimon.dominance
        pleasure, arousal, dominance = (round(axis, 3) for axis in pad)
        return catalogue.DaimonAppraisal(pleasure, arousal, dominance)

    def _tick(self, quote: Quote, change: float) -> Iterator[tuple[float, Event]]:
        oracle = self.oracle
        daimon = self.daimon
        clocks = self.mortality
        before = self._levels()
        error = oracle.observe(change)
        tier = _tier(error, clocks.health)
        self._worth.append(self._worth[-1] * (1 + self._stake * math.expm1(change)))
        clocks.live(tier, self._stake * change, oracle.accuracy)
        if clocks.ticks == self._story.rescued_at:
            clocks.restore()
        felt_gain = (0.4 + 0.6 * self._stake) * (0.7 * oracle.drift + 0.3 * change) / oracle.habit
        turmoil = (abs(oracle.drift) + 0.3 * abs(change)) / oracle.habit
        daimon.appraise(felt_gain, error, turmoil, clocks.health)

        yield 0, bardo_additions.MarketValues({"price": quote.price}, as_of=to_iso(quote.time))
        yield 0, catalogue.HeartbeatMarketObservation(oracle.regime())
        yield 0, catalogue.HeartbeatTick(tier, round(error, 3), THRESHOLD, clocks.cost_of(tier))
        yield 0.01, self._appraisal()
        yield 0.01, self._vitality(quote)

        if clocks.ticks in self._story.bedtimes:
            self._night = dreams.night(self._thinking.library, clocks.ticks, self._fancy)
        if (dreamt := next(self._night, None)) is not None:
            yield from ((0.01, event) for event in dreamt)
            return
        judged = self._judge(quote)
        yield from ((0.01, outcome) for outcome in judged)
        decides = clocks.ticks - self._decided_at >= _PATIENCE[tier]
        # Its Φ is the share of its five faculties that this tick drew on.
        phi = (1 + (tier != "T0") + bool(judged) + (2 if decides else 0)) / 5
        if phi != self._phi and self._story.reports_phi:
            yield 0.01, consciousness.PhiChanged(phi, self._phi)
            self._phi = phi
        facts = self._facts(quote, change, error, tier, decides)
        yield from self._thinking.consider(facts)
        if decides:
            yield from self._decide(quote, change, tier)
        yield from self._thinking.reflect(facts, [outcome.value for outcome in judged])
        yield from ((0.01, entry) for entry in self._study(change, error, before))

    def _facts(self, quote: Quote, change: float, error: float, tier: str, decides: bool) -> Facts:
        oracle = self.oracle
        clocks = self.mortality
        return Facts(
            tick=clocks.ticks,
            tier=tier,
            price=quote.price,
            change=change,
            move=change / oracle.habit,
            error=error,
            forecast=oracle.drift,
            regime=oracle.regime(),
            situation=oracle.situation(change),
            pleasure=self.daimon.pleasure,
            arousal=self.daimon.arousal,
            stake=self._stake,
            credit=clocks.economic,
            ticks_left=max(clocks.ticks_of_credit, 0),
            drawdown=self._drawdown,
            echo=self.memory.echo(self._moment(change)),
            decides=decides,
        )

    @property
    def _drawdown(self) -> float:
        return 1 - self._worth[-1] / max(self._worth)

    def _moment(self, change: float) -> RememberedTick:
        is_agitated = self.daimon.arousal > _AGITATED_ABOVE
        return RememberedTick(self.mortality.ticks, self.oracle.shape(change), is_agitated)

    def _levels(self) -> dict[str, float]:
        return {
            "pleasure": self.daimon.pleasure,
            "arousal": self.daimon.arousal,
            "credit": self.mortality.economic,
            "caution": 1 - self._stake,
        }

    def _study(self, change: float, error: float, before: dict[str, float]) -> Iterator[Event]:
        """Of its own levels it studies the changes, since any two that drift would look related."""
        seen = {name: level - before[name] for name, level in self._levels().items()}
        seen |= {"price move": change, "next move": change, "price swing": abs(change)}
        yield from self.grimoire.observe(self.mortality.ticks, seen | {"surprise": error})
        yield from self.grimoire.reflect(self.mortality.ticks, self.gut.valences)

    def _vitality(self, quote: Quote) -> catalogue.VitalityUpdate:
        clocks = self.mortality
        hours = None
        # It takes two prices to know how long a tick is.
        if lived_s := quote.time - self._first_price_at:
            hours = round(clocks.ticks_of_credit * lived_s / (clocks.ticks - 1) / 3600, 5)
        return catalogue.VitalityUpdate(
            round(clocks.economic, 4),
            round(clocks.epistemic, 4),
            round(clocks.stochastic, 4),
            credit_balance=round(clocks.balance, 4),
            projected_life_hours=hours,
        )

    def _judge(self, quote: Quote) -> list[bardo_additions.DecisionOutcome]:
        outcomes = []
        due = self.mortality.ticks - _JUDGED_AFTER_TICKS
        while self._wagers and self._wagers[0].moment.tick <= due:
            wager = self._wagers.pop(0)
            ordinary = self.oracle.habit * math.sqrt(_JUDGED_AFTER_TICKS)
            followed = math.log(quote.price / wager.price) / ordinary
            self.gut.learn(wager.situation, followed)
            self.memory.keep(wager.moment, followed)
            value = round(magi_verdict.outcome(wager.ruling, followed), 6)
            self.daimon.reflect(value)
            outcomes.append(bardo_additions.DecisionOutcome(f"d{wager.moment.tick}", value))
        return outcomes

    def _evidence(self, moment: RememberedTick, change: float) -> magi_voices.Evidence:
        oracle = self.oracle
        situation = self.oracle.situation(change)
        return magi_voices.Evidence(
            forecast=oracle.drift,
            sigma=oracle.sigma,
            drawdown=self._drawdown,
            drawdown_moves=self._drawdown / oracle.habit,
            credit=self.mortality.economic,
            arousal=self.daimon.arousal,
            record=self.memory.record(moment),
            situation=situation,
            valence=self.gut.feel(situation, self._stake * change / oracle.habit),
            echo=self.memory.echo(moment),
        )

    def _decide(self, quote: Quote, change: float, tier: str) -> Iterator[tuple[float, Event]]:
        tick = self._decided_at = self.mortality.ticks
        moment = self._moment(change)
        evidence = self._evidence(moment, change)
        marker_id = None
        if abs(evidence.valence) >= _FAINTEST_FEELING:
            marker_id = f"m{tick}"
            valence = round(evidence.valence, 3)
            marker = catalogue.DaimonSomaticMarker(valence, evidence.situation, id=marker_id)
            yield _MARKER_S, marker

        ruling = magi_verdict.deliberate(magi_voices.opinions(evidence, self._stake), tier)
        thinking_s = self._chance.uniform(*_THINKING_S[tier])
        if tier in ("T2", "T3"):
            yield _FIRST_VOTE_S, tick_steps.MindStep("simulate", f"{len(ruling.votes)} arguments")
        spoken = (*_spread(ruling.votes, thinking_s), *_spread(self._thinking.voices, thinking_s))
        yield from sorted(spoken, key=lambda said: said[0])

        before = self._stake
        step = _LONGEST_STEP[tier]
        self._stake = round(min(max(ruling.stake, before - step), before + step), 1)
        self._wagers.append(_Wager(moment, evidence.situation, quote.price, ruling))
        reason = decision_wording.reason(quote.price, change, self.oracle, self._stake - before)
        text = f"{decision_wording.action(before, self._stake)} {reason}"
        yield 0, tick_steps.MindStep("validate", f"{tier} may move {step * 100:.0f} points")
        yield (
            _FIRST_VOTE_S + thinking_s,
            bardo_additions.DecisionMade(text, tier, f"d{tick}", marker_id, ruling.verdict),
        )
        if self._story.leaves_scent and marker_id:
            layer = "threat" if valence < 0 else "opportunity"
            strength = abs(valence)
            yield 0, catalogue.CoordinationPheromoneDeposited(layer, evidence.situation, strength)
        if self._stake != before:
            action = "buy" if self._stake > before else "sell"
            yield 0, tick_steps.MindStep("execute", action)
            yield 0, catalogue.PermitCommitted(f"p{tick}", action, tier)
            if round(ruling.stake, 1) != self._stake:
                why = f"{tier} allows a step of {step * 100:.0f} points"
                yield 0, catalogue.PermitBlocked(f"p{tick}-rest", action, tier, why)
            yield 0, tick_steps.TradingExposure(self._stake, 1)
            yield 0, tick_steps.MindStep("verify", f"{self._stake:.0%} is held")


def _spread(said: Sequence[Event], thinking_s: float) -> Iterator[tuple[float, Event]]:
    return ((_FIRST_VOTE_S + thinking_s * turn / len(said), one) for turn, one in enumerate(said))


def _tier(error: float, health: float) -> str:
    if error < 2 * THRESHOLD:
        return "T0" if error < THRESHOLD else "T1"
    # A miss that is off its scale, or a bad one that it is too frail to afford.
    return "T3" if error >= 1 or health < _DANGER_BELOW_HEALTH else "T2"
