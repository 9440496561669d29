import json
import math

import msgspec
import numpy as np
import pytest
from scipy.special import softmax

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.senses.decision_outcomes import (
    KEPT,
    MAX_AWAITED,
    Advice,
    DecisionRound,
    Rounds,
)
from bardo_daemon.golem.state import newborn
from bardo_proto.events import decode
from tests.daemon.signals.markets import ask, market, noise, prices, walk_pages
from tests.support.logs import decision, marker

SIGNAL = "signal-trust-levels"


def trust(senses):
    return ask("trust", senses).findings[SIGNAL]


def played(warnings, outcomes):
    """Rows of what the prediction error, the gut and the structure said."""
    judged = [
        DecisionRound(10 * n + 2, 10 * n + 3, float(value), *(advice(w, 10 * n + 1) for w in row))
        for n, (row, value) in enumerate(zip(warnings, outcomes, strict=True))
    ]
    return Senses(rounds=Rounds(judged))


def advice(warning, position):
    return None if warning is None else Advice(float(warning), (position,))


def folded(*events):
    state = newborn("golem", 0.0)
    for position, event in enumerate(events, 1):
        fold(state, position, float(position), decode(json.dumps(event).encode()))
    return state.senses


def outcome(id, value):
    return {"type": "decision.outcome", "decision_id": id, "value": value}


def tick(pe, threshold=0.5):
    return {"type": "heartbeat.tick", "pe": pe, "threshold": threshold}


def observed(series):
    return [{"type": "market.observation", "values": {"price": price}} for price in series]


def test_it_is_the_softmax_of_discounted_losses():
    chance = np.random.default_rng(1)
    warnings, outcomes = chance.random((200, 3)) ** [1, 2, 3], chance.normal(0.3, 1, 200)
    losses = abs(warnings - (outcomes < 0)[:, None])
    expected = softmax(-0.1 * 0.99 ** np.arange(200)[::-1] @ losses)
    found = trust(played(warnings, outcomes))
    assert [*found.detail["weights"].values()] == pytest.approx(expected)
    assert found.value == found.trail[-1] == pytest.approx(expected.max())


def test_a_once_good_expert_is_overtaken_long_before_its_losses_are_matched():
    def leader(since):
        return trust(played([(1, 0)] * 200 + [(0, 1)] * since, [-1] * (200 + since))).parts[0][0]

    needed = math.ceil(math.log(2 - 0.99**200) / -math.log(0.99))
    assert needed == 63
    assert (leader(needed - 1), leader(needed)) == ("prediction error", "gut feeling")


def test_a_sleeper_neither_gains_nor_loses():
    rows = [(0.2, 0.9, 0.6)] * 20
    before = trust(played(rows, [-1] * 20)).detail["weights"]
    after = trust(played(rows + [(1, None, 0)] * 50, [-1] * 70)).detail["weights"]
    assert after["gut"] == before["gut"] and after["error"] > after["structure"]
    assert sum(after.values()) == pytest.approx(1)


def test_one_expert_alone_is_absent():
    found = trust(folded(tick(0.1), decision("Go.", id="d"), outcome("d", 1)))
    assert found.value is None and "decision.outcome" in found.note and len(found.note) < 90


def test_experts_speak_as_they_stood_at_the_decision():
    series = prices([*noise(1, 99), 0.01, *noise(2, 30)])
    rate = {"type": "cortical.signal_updated", "signal_name": "topology_signal"}
    senses = folded(
        *observed(series[:101]),
        *(rate | {"new_value": value} for value in (2, 2, 8)),
        tick(1.0),
        marker(-0.6),
        decision("A secret plan.", id=7),
        *observed(series[101:]),
        tick(0),
        marker(1),
        outcome("7", -2),
        outcome("7", 5),
        outcome("unknown", 1),
    )
    then = market(price=series[:101])
    [seen] = trust(senses).detail["rounds"]
    assert (seen["decision"], seen["bad"], senses.seen["rounds"].count) == (107, 1, 1)
    gap, usual = (
        ask("risk", then).findings["hidden-risk"].value,
        np.diff(np.log(series[:101])).var(),
    )
    assert seen["warnings"].pop("risk") == pytest.approx(gap / (gap + usual / 2), rel=0.01)
    assert seen["warnings"] == pytest.approx(
        {
            "error": 2 / 3,
            "gut": 0.8,
            "structure": 0.8,
            "surprise": ask("surprise", then).findings["unexpectedness-score"].value,
            "sheaf": 1 - ask("sheaf", then).findings["agreement-score"].value,
        }
    )
    assert b"secret" not in msgspec.json.encode(senses)
    assert walk_pages("trust", senses, SIGNAL) == {101, 104, 105, 106, 107, 140}
    assert trust(senses).inputs == [*range(1, 102), 104, 105, 106, 107, 140]


def test_a_stream_is_one_round_from_its_first_token_though_its_id_comes_last():
    token = {"type": "decision.token", "text": "Hold "}
    events = [tick(0.5), marker(0.4), token, tick(0), token | {"id": "d", "done": True}]
    [one] = folded(*events, outcome("d", 1)).rounds.judged
    assert (one.decision, one.error.warning, one.gut.warning) == (3, 0.5, 0.3)


def test_a_startle_from_the_prediction_error_is_not_counted_twice():
    [one] = folded(tick(2), decision("Stop.", id="d"), outcome("d", -1)).rounds.judged
    assert one.gut is None and one.error.warning == 0.8


def test_rounds_are_bounded():
    events = [e for n in range(400) for e in (decision("Go.", id=n), outcome(n, 1))]
    rounds = folded(*events, *(decision("Go.", id=f"u{n}") for n in range(100))).rounds
    assert len(rounds.judged) == KEPT
    assert [*rounds.awaited] == [f"u{n}" for n in range(100 - MAX_AWAITED, 100)]
