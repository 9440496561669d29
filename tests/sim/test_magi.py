import re

import pytest

from bardo_proto.events import bardo_additions, catalogue
from bardo_sim.decision_memory import Echo, Memory, RememberedTick, TrackRecord
from bardo_sim.life_stream import Simulation
from bardo_sim.magi_verdict import CouncilRuling, deliberate, outcome
from bardo_sim.magi_voices import Evidence, Opinion, opinions
from tests.sim.support import of, sittings

QUIET = Evidence(0.0, 0.001, 0.002, 2.0, 1.0, 0.0, TrackRecord(2, 4), "drifting lower", 0.0, None)
TEXTS = {"T0": {0}, "T1": {0, 1}, "T2": {3, 4, 5, 6}, "T3": {8, 9}}


@pytest.mark.parametrize(
    ("voice", "change", "verdict"),
    [
        ("melchior", {"forecast": 0.001}, "add"),
        ("melchior", {"forecast": -0.001}, "cut"),
        ("balthasar", {"drawdown": 0.01, "drawdown_moves": 10}, "cut"),
        ("balthasar", {"credit": 0.1}, "cut"),
        ("balthasar", {"arousal": 0.9}, "cut"),
        ("balthasar", {"record": TrackRecord(0, 5)}, "add"),
        ("casper", {"valence": -0.6}, "cut"),
        ("casper", {"echo": Echo(7, 0.9, 2.0)}, "add"),
    ],
)
def test_a_voice_is_moved_by_its_own_evidence_and_by_no_other(voice, change, verdict):
    quiet, changed = opinions(QUIET, 0.6), opinions(QUIET._replace(**change), 0.6)
    for before, after in zip(quiet, changed, strict=True):
        if before.voice == voice:
            assert (before.verdict, after.verdict) == ("hold", verdict)
        else:
            assert before == after


def test_melchior_distrusts_a_forecast_that_is_lost_in_noise():
    hopeful = QUIET._replace(forecast=0.001)
    assert opinions(hopeful._replace(sigma=0.02), 0.6)[0].verdict == "hold"


def test_the_voices_quote_their_evidence():
    evidence = QUIET._replace(forecast=0.0012, drawdown=0.034, drawdown_moves=9, credit=0.2)
    melchior, balthasar, _ = opinions(evidence, 0.6)
    assert melchior.arguments[:2] == (
        "EV +0.12% a tick, at 1.2σ. Add.",
        "P(rise) = 88%, with σ at 0.10%.",
    )
    assert "3.40%" in balthasar.arguments[0]
    assert "20%" in balthasar.arguments[1]


def test_memory_finds_the_likest_moment_and_the_record_of_a_state():
    memory, fall = Memory(), RememberedTick(1, (-0.9, -0.5), True)
    memory.keep(fall, -2.0)
    memory.keep(RememberedTick(2, (0.1, 0.1), False), 1.0)
    assert (memory.echo(fall), memory.record(fall)) == (Echo(1, 1.0, -2.0), TrackRecord(1, 1))
    assert memory.echo(RememberedTick(3, (1.0, 1.0), True)) is None


def council(*views):
    return [
        Opinion(voice, verdict, confidence, 0.5, ("a", "b", "c"), "{} says {}")
        for voice, (verdict, confidence) in zip("xyz", views, strict=True)
    ]


def test_the_majority_rules_and_without_one_the_surest():
    assert deliberate(council(("add", 0.3), ("cut", 0.9), ("add", 0.3)), "T0").verdict == "add"
    assert deliberate(council(("add", 0.3), ("cut", 0.9), ("hold", 0.3)), "T0").verdict == "cut"


def test_in_a_debate_a_doubtful_voice_gives_way():
    ruling = deliberate(council(("add", 0.3), ("cut", 0.9), ("add", 0.8)), "T2")
    assert [vote.verdict for vote in ruling.votes if vote.voice == "x"] == ["add", "cut"]
    assert (ruling.verdict, ruling.overruled) == ("cut", {"add"})


@pytest.mark.parametrize(
    ("verdict", "overruled", "better_if_it"),
    [
        ("add", "hold", -1),
        ("add", "cut", -1),
        ("hold", "add", 1),
        ("hold", "cut", -1),
        ("cut", "hold", 1),
        ("cut", "add", 1),
    ],
)
def test_an_outcome_is_bad_when_the_overruled_voice_was_right(verdict, overruled, better_if_it):
    ruling = CouncilRuling([], verdict, 0.5, frozenset({overruled}))
    assert outcome(ruling, 0.1 * better_if_it) < 0 < outcome(ruling, -0.1 * better_if_it)


@pytest.mark.parametrize("scenario", ["life", "crash", "magi"])
@pytest.mark.parametrize("seed", range(4))
def test_every_decision_keeps_the_order_the_tiers_and_the_vote(scenario, seed):
    stake = 60
    for sitting in sittings(list(Simulation(scenario, seed).events())):
        events, votes, decision = sitting
        [tick] = of(catalogue.HeartbeatTick, events)
        felt = [tick, *of(catalogue.DaimonSomaticMarker, events)]
        assert [e for e in events if e in (*felt, *votes, decision)] == [*felt, *votes, decision]
        assert felt[-1].timestamp + 20 <= votes[0].timestamp
        assert votes[-1].timestamp < decision.timestamp < tick.timestamp + 1000

        texts = [vote.text for vote in votes if vote.text]
        assert len(texts) in TEXTS[decision.tier]
        assert all(len(text) <= 60 for text in texts)
        assert set(sitting.verdicts) == {"melchior", "balthasar", "casper"}

        before, stake = stake, int(re.search(r"(\d+)%", decision.text)[1])
        done = "add" if stake > before else "cut" if stake < before else "hold"
        last = {vote.voice: vote for vote in votes}.values()
        backing = [vote.confidence for vote in last if vote.verdict == done]
        surest = max(vote.confidence for vote in last)
        assert len(backing) >= 2 or (sitting.sides, backing) == (3, [surest])


def test_the_default_life_has_every_kind_of_split():
    assert {sitting.sides for sitting in sittings(list(Simulation().events()))} == {1, 2, 3}


def test_the_magi_scenario_shows_everything_within_45_seconds():
    events = list(Simulation("magi", duration_s=44).events())
    held = {sitting.decision.id: sitting for sitting in sittings(events)}
    assert {sitting.sides for sitting in held.values()} == {1, 2, 3}
    assert {sitting.decision.tier for sitting in held.values()} >= {"T2", "T3"}
    outcomes = of(bardo_additions.DecisionOutcome, events)
    assert any(each.value < -0.3 and held[each.decision_id].sides > 1 for each in outcomes)
