"""What surprise, sheaf and risk must all do."""

import json

import numpy as np
import pytest

from bardo_daemon.signals.worker_task import Wanted
from bardo_proto.model.signals import SIGNALS
from tests.daemon.signals.markets import ask, market, noise, prices, walk_pages

pytestmark = [
    pytest.mark.parametrize("family", ["surprise", "sheaf", "risk"]),
    pytest.mark.filterwarnings("error"),
]
WALK = prices(noise(1, 99))
TOO_LITTLE = {
    "nothing": market(price=[]),
    "two points": market(price=[1, 2]),
    "constant": market(price=[7] * 100),
    "zeros": market(price=[0] * 100),
    "rounding": market(price=[0.3, 0.1 + 0.2] * 50),
    "no name twice": market(**{f"f{n}": [None] * n + [n] + [None] * (59 - n) for n in range(60)}),
}
STRANGE = {
    "vast swings": market(price=[1e99, 1e-300] * 50),
    "vast jump": market(price=[*WALK * 1e-300, 1e99], x=[*noise(2, 100) * 1e-300, -1e99]),
    "holes": market(price=[v if n % 3 else None for n, v in enumerate([*WALK, 1])], x=[1] * 101),
    "gaps": market(times=[n + 1e9 * (n // 30) for n in range(100)], price=WALK),
    "one instant": market(times=[0] * 100, price=WALK),
    "ramp": market(price=np.arange(1, 101)),
}


def members(family):
    return [name for name, signal in SIGNALS.items() if signal.family == family]


@pytest.mark.parametrize("name", TOO_LITTLE)
def test_too_little_is_absent_and_says_what_to_send(family, name):
    for finding in ask(family, TOO_LITTLE[name]).findings.values():
        assert finding.value is None and "market.observation" in finding.note


@pytest.mark.parametrize("name", STRANGE)
def test_strange_input_gives_finite_values_short_words_and_a_page(family, name):
    result = ask(family, STRANGE[name], page=(members(family)[0],))
    assert [*result.findings] == members(family) and len(result.page.blocks) > 1
    for finding in result.findings.values():
        assert finding.value >= 0 and len(finding.shown) < 16 and len(finding.note) < 90
        assert all(-1 <= value <= 1 for _, value in finding.parts)
        json.dumps(finding.detail, allow_nan=False)


def test_the_trail_holds_the_values_that_were_seen(family):
    for name, finding in ask(family, market(price=WALK)).findings.items():
        assert len(finding.trail) == 48
        assert finding.trail[-2:] == [finding.previous, finding.value]
        for back in (0, 1, 47):
            then = ask(family, market(price=WALK[: 100 - back]), Wanted()).findings[name]
            assert then.value == pytest.approx(finding.trail[-1 - back])
            assert not then.trail and not then.detail


def test_pages_lead_down_to_the_inputs(family):
    senses, signal = market(price=prices(noise(1))), members(family)[-1]
    assert walk_pages(family, senses, signal) <= set(ask(family, senses).findings[signal].inputs)
    for path in (["x"], ["-1"], ["9", "9"], ["0", "0", "1"]):
        [said] = ask(family, senses, page=(signal, *path)).page.blocks
        assert said.text == "There is no such part."
