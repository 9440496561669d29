import itertools
import math

import msgspec
import numpy as np
import pytest
import scipy

from bardo_daemon.golem.rules.handler_registry import SENSORS
from bardo_daemon.signals.coherence_cuts import cuts_of
from bardo_proto.events import registry
from bardo_proto.model.explanation_pages import Matrix
from tests.daemon.signals.folding import folded, found, page, rust, walk, without_trail
from tests.support.logs import clocks, mood

SEVEN = ["Oracle", "Daimon", "Mortality", "Dreams", "Grimoire", "Safety", "Coordination"]


def levels(coupling, seed=0, ticks=80):
    """Seven columns in 0..1, which share this much of their variance."""
    chance = np.random.default_rng(seed)
    shared, own = chance.normal(size=(ticks, 1)), chance.normal(size=(ticks, 7))
    return np.clip(0.5 + 0.15 * (coupling**0.5 * shared + (1 - coupling) ** 0.5 * own), 0, 1)


def in_catalogue(tick, x):
    return [
        {"type": "heartbeat.tick", "pe": x[0]},
        mood(x[1], x[1] / 2, 0),
        clocks(x[2], 0.9, 1),
        {"type": "dream.counterfactual", "confidence": x[3]},
        {"type": "grimoire.insight", "confidence": x[4]},
        *[{"type": "permit.created"}] * round(8 * x[5]),
        {"type": "coordination.pheromone_sensed", "strength": x[6]},
    ]


def in_rust(tick, x):
    return [
        rust("heartbeatTick", tick, pe=x[0]),
        rust("daimonAppraisal", tick, pleasure=x[1], arousal=x[1] / 2, dominance=0),
        rust("vitalityUpdate", tick, economic=x[2], epistemic=0.9, stochastic=1),
        rust("dreamHypothesis", tick, confidence=x[3]),
        rust("insightPromoted", tick, confidence=x[4]),
        *[rust("permitCreated", tick)] * round(8 * x[5]),
        rust("pheromoneDeposited", tick, intensity=x[6]),
    ]


def in_older(tick, x):
    beat = {"type": "heartbeat.tick", "tick": tick, "probe_summary": []}
    return [
        beat | {"phase": "Observe"},
        {"type": "daimon.appraisal", "pad": {"pleasure": x[1], "arousal": 0, "dominance": 0}},
        beat | {"phase": "Reflect"},
        {"type": "vitality.update", "vitality": x[2]},
        {"type": "dream.outcome", "quality_score": x[3]},
        {"type": "grimoire.heuristic", "confidence": x[4]},
        *[{"type": "clade.sync"}] * round(8 * x[6]),
    ]


def timed(table, spell=in_catalogue, gap_s=1):
    ticks = enumerate(table.tolist(), 2)
    return [(tick * gap_s, event) for tick, x in ticks for event in spell(tick, x)]


def coherence(table, spell=in_catalogue, gap_s=1):
    return found(folded(timed(table, spell, gap_s)), "coherence")


@pytest.mark.parametrize("seed", range(4))
def test_coupled_subsystems_score_far_above_independent_ones(seed):
    apart, loose, tight = (coherence(levels(share, seed)).value for share in (0, 0.5, 0.95))
    assert apart < 0.15 < loose < 0.6 < tight <= 1


def test_the_detail_gives_the_value_again():
    finding = coherence(levels(0.6))
    detail, covariance = finding.detail, np.array(finding.detail["covariance"])
    sample = np.corrcoef([detail["series"][name] for name in SEVEN])
    assert covariance == pytest.approx(0.9 * sample + 0.1 * np.eye(7))

    def entropy(side):
        return scipy.stats.multivariate_normal(cov=covariance[np.ix_(side, side)]).entropy()

    whole = range(7)
    least = min(
        entropy(side) + entropy([n for n in whole if n not in side]) - entropy(whole)
        for size in (1, 2, 3)
        for side in itertools.combinations(whole, size)
    )
    assert (detail["subsystems"], detail["bipartitions"]) == (SEVEN, 63)
    assert detail["weakest_nats"] == pytest.approx(least)
    assert finding.value == pytest.approx(1 - math.exp(-2 * least))


def test_two_variables_match_the_closed_form():
    [cut] = cuts_of(np.array([[1, 0.8], [0.8, 1]]), ["a", "b"])
    assert cut.nats == pytest.approx(-math.log(1 - 0.8**2) / 2)


@pytest.mark.parametrize("apart", [[0], [2], [5], [1, 4], [0, 3, 6]])
def test_it_names_those_that_go_their_own_way(apart):
    table = levels(0.95)
    table[:, apart] = levels(0.95, seed=1)[:, apart]
    finding = coherence(table)
    assert finding.detail["weakest_link"][0] == [SEVEN[n] for n in apart]
    assert all(SEVEN[n] in finding.note for n in apart)


TIME = np.linspace(0, 1, 80)[:, None]


@pytest.mark.parametrize("trend", [TIME, TIME**2, np.exp(-3 * TIME), np.sin(3 * TIME)])
@pytest.mark.parametrize("noise", [0.1, 0.02])
def test_a_shared_trend_is_not_coupling(trend, noise):
    table = 0.8 * trend + noise * levels(0)
    assert np.corrcoef(table.T).min() > 0.98
    assert without_trail(folded(timed(table)), "coherence").value < 0.15


def test_nor_are_random_walks_or_a_shared_schedule():
    assert coherence(0.5 + np.cumsum(levels(0) - 0.5, axis=0) / 10).value < 0.15

    def now_and_then(tick, x):
        return in_catalogue(tick, x)[: 1 if tick % 3 else 3]

    table = 0.9 * TIME + 0.02 * levels(0)
    table[:, 0] = 0.1
    assert coherence(table, now_and_then).value < 0.15


def test_each_spelling_feeds_it():
    ours, theirs = coherence(levels(0.9)), coherence(levels(0.9), in_rust)
    assert ours == theirs
    older = coherence(levels(0.9), in_older)
    assert older.detail["left_out"] == {"Oracle": "silent", "Safety": "silent"}
    assert (older.value > 0.6, older.detail["bipartitions"]) == (True, 15)


def test_every_type_of_the_counted_subsystems_is_heard():
    prefixes = ("dream", "grimoire", "permit", "coordination", "clade", "pheromone")
    named = registry.FLAT | registry.RUST
    assert all(kind in SENSORS for name, kind in named.items() if name.startswith(prefixes))


@pytest.mark.parametrize(
    ("spell", "gap_s"),
    [
        (lambda tick, x: [e | {"tick": tick} for e in in_catalogue(tick, x)[:0:-1]], 1),
        (lambda tick, x: [e | {"tick": tick} for e in in_catalogue(tick, x)[::-1]], 1),
        (lambda tick, x: in_catalogue(tick, x)[1:], 1),
        (lambda tick, x: in_catalogue(tick, x)[3:], 30),
        (lambda tick, x: in_catalogue(tick, x)[tick > 2 :], 400),
        (in_catalogue, 1e6),
    ],
    ids=["numbers", "beat last", "neither", "no levels", "beats stop", "huge gaps"],
)
def test_a_tick_is_one_sample_however_it_is_marked(spell, gap_s):
    series = coherence(levels(0.9, ticks=41), spell, gap_s).detail["series"]
    plain = without_trail(folded(timed(levels(0.9, ticks=41))), "coherence").detail["series"]
    assert len(series) >= 4
    assert all(changes == pytest.approx(plain[name]) for name, changes in series.items())


def test_the_silent_the_constant_and_the_rare_are_left_out_and_named():
    def sparse(tick, x):
        steady = {"type": "grimoire.insight"}
        rare = [{"type": "dream.start"}] * (tick == 50)
        return [*in_catalogue(tick, x)[:2], clocks(1 - tick / 100, 1, 1), steady, *rare]

    events = timed(levels(0.9), sparse)
    finding = found(folded(events), "coherence")
    assert finding.detail["left_out"] == {
        "Mortality": "only a trend",
        "Dreams": "too rare",
        "Grimoire": "constant",
        "Safety": "silent",
        "Coordination": "silent",
    }
    used = ("heartbeat.tick", "daimon.appraisal")
    window = [n for n, (at, e) in enumerate(events, 1) if 17 <= at < 81 and e["type"] in used]
    assert finding.inputs == window


@pytest.mark.parametrize(
    "table",
    [levels(0.9, ticks=2), levels(0.9, ticks=11), np.full((40, 7), 0.5), np.zeros((40, 7))],
)
def test_too_little_is_absent(table):
    finding = coherence(table)
    assert (finding.value, "Send" in finding.note) == (None, True)


@pytest.mark.parametrize("scale", [1e99, 1e-300])
def test_the_scale_of_a_series_does_not_matter(scale):
    table = levels(0.9)
    plain = coherence(table).value
    table[:, 0] *= scale
    assert coherence(table).value == pytest.approx(plain)


def test_identical_series_are_finite_and_residuals_stand_in_for_the_error():
    def spell(tick, x):
        resolved = {"type": "prediction.resolved", "predicted": 1, "actual": 1 - x[0]}
        return [{"type": "heartbeat.tick"}, resolved, mood(x[0], 0, 0)]

    assert coherence(levels(1), spell).value == pytest.approx((63 / 65) ** 2)


@pytest.mark.parametrize("birth", [{"type": "lifecycle.booted"}, rust("heartbeatTick", 0)])
def test_a_new_life_begins_anew(birth):
    state = folded([*timed(levels(0.9), in_rust), (100, birth)])
    assert found(state, "coherence").value is None


def test_the_previous_value_is_that_of_a_tick_earlier():
    table = levels(0.7, ticks=120)
    assert coherence(table).previous == coherence(table[:-1]).value


def test_the_state_stays_small_under_a_flood():
    flood = [(200, {"type": "grimoire.insight"})] * 2000
    state = folded([*timed(levels(0.5, ticks=150)), *flood])
    assert len(msgspec.msgpack.encode(state.senses.subsystems)) < 20_000


def test_the_deep_dive_leads_to_every_cut_and_down_to_ticks():
    state = folded(timed(levels(0.8, ticks=30)))
    pages, positions = walk(state, "coherence")
    [matrix] = [block for block in pages["coherence"].blocks if isinstance(block, Matrix)]
    finding = found(state, "coherence")
    assert len(pages) == 1 + 1 + 63 + 7
    assert matrix.values[0][1] == pytest.approx(
        -math.log(1 - finding.detail["covariance"][0][1] ** 2) / 2
    )
    assert len(positions) == 29 * 7
    assert positions <= set(finding.inputs)
    for wrong in ("liver", "cuts/0", "cuts/64", "cuts/x", "oracle/1"):
        assert page(state, f"coherence/{wrong}").blocks[0].text == "There is no such part."
