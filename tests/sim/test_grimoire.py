import random

import pytest

from bardo_proto.events import catalogue
from bardo_sim.life_stream import Simulation
from bardo_sim.market import EPOCH, Quote
from tests.sim.support import of, sittings


def beliefs_about_the_next_move(momentum):
    chance, move, prices = random.Random(1), 0.0, [100.0]
    for _ in range(200):
        move = momentum * move + chance.gauss(0, 0.001)
        prices.append(prices[-1] * (1 + move))
    life = Simulation(prices=[Quote(EPOCH + n, price) for n, price in enumerate(prices)])
    edges = of(catalogue.GrimoireCausalEdge, life.events())
    return [edge for edge in edges if edge.to_variable == "next move"]


@pytest.mark.parametrize(("momentum", "direction"), [(0.8, "positive"), (-0.8, "negative")])
def test_it_finds_the_edge_that_its_market_has(momentum, direction):
    beliefs = beliefs_about_the_next_move(momentum)
    assert {(edge.direction, edge.lag_ticks) for edge in beliefs} == {(direction, 1)}
    assert max(edge.confidence for edge in beliefs) == pytest.approx(0.8, abs=0.15)


def test_a_market_that_stands_still_teaches_it_nothing_about_prices():
    life = Simulation(prices=[Quote(EPOCH + n, 100) for n in range(100)])
    edges = of(catalogue.GrimoireCausalEdge, life.events())
    assert not [edge for edge in edges if "price" in edge.from_variable]


def test_a_permit_follows_each_decision_that_moves_the_position_and_no_other():
    events = list(Simulation().events())
    for sitting in sittings(events):
        after = sitting.events[sitting.events.index(sitting.decision) :]
        moves = not sitting.decision.text.startswith("Hold")
        assert len(of(catalogue.PermitCommitted, after)) == moves
    blocked = of(catalogue.PermitBlocked, events)
    assert blocked
    assert "T3" not in {permit.risk_tier for permit in blocked}


def test_an_insight_comes_only_of_an_outcome():
    events = list(Simulation().events())
    insights = of(catalogue.GrimoireInsight, events)
    ticks = {insight.tick for insight in insights if insight.source != "inherited"}
    assert ticks
    assert ticks <= {decision.tick + 6 for _, _, decision in sittings(events)}
