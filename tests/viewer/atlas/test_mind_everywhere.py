"""What holds for all of the Mind's and the Grimoire's views."""

import msgspec
import pytest

from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from tests.daemon.share.support import clipped
from tests.support.logs import Life, decision, mood, vote
from tests.viewer.atlas.support import picture
from tests.viewer.atlas.thinking import about, awake, entry, item, seen, step, voice

HOSTILE = "漢字\x1b[2J e\u0301 👩‍👩‍👧 ∿ " + "long" * 90
SIZES = [(1, 1), (30, 12), (31, 13), (44, 15), (50, 19), (80, 24), (110, 13), (30, 70), (200, 60)]


@pytest.fixture(scope="module")
def hostile():
    return awake(
        (0, mood(-0.5, 0.5, -0.9)),
        *((1, step(name, HOSTILE)) for name in ("observe", "verify", "gate")),
        *((1, item(name, HOSTILE, name < "p")) for name in ("observe", "risk", "memory")),
        (1, vote("casper", HOSTILE, HOSTILE)),
        *((4, voice(f"{n}{HOSTILE}", f"{n % 3}{HOSTILE}", HOSTILE)) for n in range(28)),
        (4, decision(HOSTILE, verdict=f"1{HOSTILE}")),
        (4, entry(HOSTILE, HOSTILE, 7, domain=HOSTILE)),
        (7, step("reflect", f"my own thinking {HOSTILE}")),
        (7, about("retrieved", HOSTILE, retrievals=2**62)),
        (7, about("contradicted", HOSTILE, confidence=0, reason=HOSTILE)),
    )


@pytest.mark.parametrize("size", SIZES)
def test_any_size_and_any_text_stay_within_the_frame(hostile, size):
    moments = [("mind", at) for at in (2, 4.01, 6.5, 7.2, 11)] + [("workspace", 2)]
    for place, at in [*moments, *(("grimoire", at) for at in (5, 7.1, 11))]:
        for keys in ([], ["down"]):
            text = picture(hostile, at, place, keys, size).text()
            assert not {"\x1b", "∿"} & set(text)
            assert size == (1, 1) or "LIVE" in text


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pipeline", "REFLECT"),
        ("workspace", "GLOBAL WORKSPACE"),
        ("parliament", "followed"),
        ("strange-loop", "STRANGE LOOP"),
        ("grimoire", "entries"),
        ("jamais-vu", "JAMAIS VU"),
    ],
)
def test_each_scenario_reaches_its_mechanism_within_seconds(name, words):
    scenario = SCENARIOS[name]
    begins = scenario.story.prelude_ticks
    life = Life.simulated(Simulation(name, duration_s=begins + 8))
    assert any(words in seen(life, begins + after + 0.9, scenario.opens) for after in range(8))


def test_what_they_keep_is_bounded():
    def size_after(count):
        said = (
            event
            for n in range(1000, 1000 + count)
            for event in (step("gate", f"{n}"), item("risk", f"{n}", n % 2 == 0), voice(f"{n}"))
        )
        life = awake(*((1, event) for event in said))
        return len(msgspec.json.encode(life.recorder.archive.state_at("golem", None).inner))

    assert size_after(300) < 1.1 * size_after(100)


def test_a_redacted_clip_keeps_no_secret_of_theirs(tmp_path):
    secret = "sk-QZX7vw9KQJ4zz"
    life = awake(
        (1, {"type": "market.observation", "values": {secret: 1}}),
        (1, {"type": "tool.start", "tool_name": secret}),
        (1, voice(secret, secret, f"my own reasoning about {secret}")),
        (1, voice("risk", secret)),
        (1, decision("Hold.", verdict=secret)),
        (1, entry(secret, secret, domain=secret)),
        (1, about("retrieved", secret, retrievals=50)),
        (1, about("contradicted", secret, reason=secret)),
        (9, mood(0, 0, 0)),
    )
    assert {"jamais-vu", "strange-loop", "deliberation"} <= life.at(2).episodes.keys()
    with clipped(tmp_path / "clip", life.queries.ask, 2, 9, patterns=[r"sk-[A-Z]{3}\w+"]):
        assert b"qzx7" not in (tmp_path / "clip").read_bytes().lower()
