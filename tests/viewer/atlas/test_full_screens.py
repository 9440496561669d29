"""What the tunnel, near death, the Ganzfeld and the Cathedral must all withstand."""

from functools import cache

import numpy as np
import pytest

from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from tests.support.logs import Life, clocks, decision, mood
from tests.viewer.atlas.support import picture

HOSTILE = "潮が∿引く\x1b[2J 👩‍👩‍👧 é " * 30
MOMENTS = [
    *((place, 12) for place in ("tunnel", "outside-the-tunnel", "ambient")),
    *(("hearth", at) for at in (22, 27)),
    *(("mortality", at) for at in (31, 35, 46, 49, 50.1, 54, 55.8, 60.5, 66)),
]


@cache
def hostile():
    huge = [1e99, -1e-300, 0, 5e-324, -7, 1e18, 3, 3, 3, 1e99, 1]
    said = {"summary": HOSTILE, "confidence": 1e300}
    timed = [
        (0, {"type": "lifecycle.booted", "generation": 10**6}),
        (0, {"type": "grimoire.warning", "entry_id": "a", "is_bloodstain": True, **said}),
        (0, {"type": "coordination.bloodstain_received", "source_golem_id": HOSTILE[:60]}),
        (0, {"type": "coordination.pheromone_sensed", "layer": HOSTILE, "strength": -1e300}),
        (0, {"type": "heartbeat.tick", "cost": 5e-324}),
        (0, {"type": "inference.end", "cost_usd": 1e308}),
        (1, decision(HOSTILE)),
        *(
            (
                1,
                {
                    "type": "workspace.item",
                    "specialist": "risk",
                    "text": HOSTILE[n:],
                    "promoted": n > 0,
                },
            )
            for n in range(3)
        ),
        *((n, {"type": "market.observation", "values": {HOSTILE: v}}) for n, v in enumerate(huge)),
        *((n, mood(0.7, 0.3, 0.4)) for n in range(70)),
        (29, {"type": "market.observation", "values": {"price": 1}}),
        (30, clocks(0.05, 0.05, 0.05, credit_balance=1e308)),
        (60, clocks(1, 1, 1)),
    ]
    return Life(*sorted(timed, key=lambda pair: pair[0]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(1, 1), (30, 12), (31, 13), (33, 70), (80, 24), (250, 14)])
def test_any_size_and_any_words(size):
    for place, at in MOMENTS:
        text = picture(hostile(), at, place, size=size).text()
        assert not {"∿", "≈", "\x1b"} & {*text}
        assert size[0] < 30 or "LIVE" in text


@pytest.mark.parametrize(("place", "at"), [("tunnel", 12), ("ambient", 3), ("mortality", 48)])
def test_it_moves_unless_motion_is_reduced(place, at):
    def moves(**more):
        one, other = (picture(hostile(), at + d, place, **more).glyph[6:30] for d in (0.1, 0.9))
        return not np.array_equal(one, other)

    assert (moves(), moves(reduced_motion=True)) == (True, False)


@pytest.mark.parametrize(
    ("scenario", "after_s", "words"),
    [
        ("tunnel", 1, "things in mind"),
        ("near-death", 9, "into its life"),
        ("near-death", 34, "✦ Back from the River ✦"),
        ("ganzfeld", 12, "retrieved"),
        ("cathedral", 1, "█"),
    ],
)
def test_its_scenario_reaches_it_within_seconds(scenario, after_s, words):
    at = SCENARIOS[scenario].story.prelude_ticks + after_s
    life = Life.simulated(Simulation(scenario, duration_s=at + 1))
    assert words in picture(life, at, SCENARIOS[scenario].opens).text()
