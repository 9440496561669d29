from collections import Counter

import pytest

from bardo_daemon.golem.emotion_names import PROTOTYPES
from bardo_proto.events import bardo_additions, catalogue
from bardo_sim.life_stream import Simulation
from bardo_sim.price_csv import read_prices
from tests.sim.support import of, sittings
from tests.support.logs import START, Life

CLOCKS = ("economic", "epistemic", "stochastic")


@pytest.mark.parametrize("emotion", PROTOTYPES)
def test_an_emotion_prevails_in_its_scenario_without_being_named(emotion):
    simulation = Simulation(emotion, duration_s=41)
    life = Life.simulated(simulation)
    seen = [life.at(second) for second in range(8, 41)]
    assert Counter(snapshot.face for snapshot in seen)[emotion] > len(seen) / 2
    assert {snapshot.phase for snapshot in seen} == {"thriving"}
    assert not any(each.emotion for each in of(catalogue.DaimonAppraisal, simulation.events()))


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("seed", [0, 1, Simulation().seed])
def test_one_clock_falls_lingers_and_kills(clock, seed):
    events = list(Simulation(clock, seed).events())
    updates = of(catalogue.VitalityUpdate, events)
    low = [update.tick for update in updates if 0 < getattr(update, clock) <= 0.11]
    assert 15 <= low[0] <= 30
    assert len(low) >= 30
    assert all(getattr(u, other) > 0.75 for u in updates for other in CLOCKS if other != clock)
    dying, dead = events[-2:]
    assert (dying.cause, dead.cause, dead.timestamp - dying.timestamp) == (clock, clock, 3000)


def test_the_projected_life_follows_the_balance_and_the_burn():
    events = list(Simulation("economic").events())
    updates = of(catalogue.VitalityUpdate, events)
    assert updates[0].credit_balance > updates[50].credit_balance > updates[-1].credit_balance == 0
    left_s = updates[-1].tick - updates[50].tick
    assert updates[50].projected_life_hours * 3600 == pytest.approx(left_s, rel=0.35)


def test_the_default_life_shows_its_range_early_and_lasts_minutes():
    life = Life.simulated(Simulation())
    assert {life.at(second).face for second in range(10, 41)} >= {"joy", "fear"}
    markers = [cue for cue in life.cues("marker", at=START + 40) if cue.time >= START + 10]
    assert {marker.kind for marker in markers} == {"positive", "negative", "startle"}
    assert (life.at(180).life, life.at(300).life) == ("alive", "dead")


def test_it_meets_the_crash_of_2023_with_dread_and_something_to_cut(real_prices):
    events = list(Simulation(prices=read_prices(real_prices)).events())
    [tick] = [e.tick for e in of(bardo_additions.MarketValues, events) if "08-17T21:37" in e.as_of]
    [crash] = sittings([event for event in events if event.tick == tick])
    assert of(catalogue.DaimonSomaticMarker, crash.events)[0].valence < -0.5
    assert crash.decision.text.startswith("Cut the position")
    assert "It fell 0.54% to 1,703.65" in crash.decision.text
