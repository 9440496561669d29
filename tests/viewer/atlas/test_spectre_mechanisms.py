"""What Φ, flow, the skin, the Zone and dreams have in common."""

import msgspec
import pytest

from bardo_daemon.store.base_state import freeze, thaw
from bardo_proto import wire
from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from tests.daemon.share.support import clipped
from tests.support.logs import START, Life, decision
from tests.viewer.atlas.signs import WELL, at, entry, event, regime, skill, tick
from tests.viewer.atlas.support import picture

HOSTILE = "密\x1b[31m∿ é\u0301🙂 hunter2 " + "長" * 90 + " " + "w" * 300


@pytest.fixture(scope="module")
def everything():
    said = [entry(f"e{n}", HOSTILE[n:], domain="hunter2") for n in range(3)]
    said += [skill("hunter2", "hunter2"), event("grimoire.retrieved", entry_id="e0")]
    said += [event("extension.voice", extension="hunter2", text="So.", draws_on=["hunter2x"])]
    dreamt = event("dream.counterfactual", hypothesis=HOSTILE, outcome=HOSTILE, lesson=HOSTILE)
    return Life(
        *WELL,
        *at(0, tick("T2"), *said, *[regime("calm")] * 10, regime("hunter2"), decision("Hold.")),
        *at(1, event("dream.start", trigger=HOSTILE), event("consciousness.flow_state_entered")),
        *at(3, event("dream.phase", phase="REM"), dreamt),
        (6, dreamt),
        (8, tick()),
    )


@pytest.mark.parametrize("place", ["hearth", "dreams"])
@pytest.mark.parametrize("size", [(1, 1), (30, 12), (33, 15), (52, 17), (80, 24), (40, 70)])
def test_any_size_and_any_text(everything, place, size):
    for second in (2, 5.5, 7.5):
        text = picture(everything, second, place, size=size).text()
        assert not {*"∿≈\x1b"} & {*text}
        assert size[0] < 30 or "Hold." in text


@pytest.mark.parametrize("place", ["hearth", "dreams"])
def test_nothing_moves_under_reduced_motion(everything, place):
    one, other = (picture(everything, t, place, reduced_motion=True) for t in (40.1, 40.8))
    assert (one.planes[:, :-1] == other.planes[:, :-1]).all()


def test_the_state_survives_being_stored(everything):
    state = everything.recorder.archive.state_at("golem", START + 9)
    assert msgspec.json.encode(thaw(freeze(state))) == msgspec.json.encode(state)


def lived(scenario, seconds):
    return Life.simulated(Simulation(scenario, duration_s=seconds))


@pytest.mark.parametrize(
    ("scenario", "episode", "by", "ending"),
    [
        ("flow", "flow", 11, "overwhelmed"),
        ("boredom", "flow", 11, "bored"),
        ("zone", "zone", 17, "adapted"),
        ("dreams", "dreams", 4, "woke"),
        ("entropy", "dissolution", 13, None),
    ],
)
def test_each_scenario_reaches_its_mechanism(scenario, episode, by, ending):
    found = lived(scenario, 35).at(35).episodes[episode]
    assert (found.since - START <= by, found.ending) == (True, ending)


def test_the_phi_scenario_flickers_and_the_skin_scenario_wears_all_five():
    life = lived("phi", 25)
    levels = [life.at(tenth / 10).phi for tenth in range(130, 250, 2)]
    assert min(levels) < 0.15 < 0.65 < max(levels)
    opens = SCENARIOS["skin"].story.prelude_ticks
    life = lived("skin", opens + 32)
    tenors = [life.at(opens + second).tenor for second in range(32)]
    worn = {name for tenor in tenors for name, share in tenor.skin.items() if share > 0.8}
    assert worn == {"calm", "volatile", "danger", "dream"}
    assert tenors[-1].fading > 0.5


def test_the_opening_state_of_a_clip_is_redacted(everything, tmp_path):
    patterns = ["hunter2", "rem", "dream", "danger"]
    with clipped(tmp_path / "c", everything.queries.ask, 7, 9, patterns=patterns) as clip:
        base = clip.ask(wire.GetOpening("golem", START + 7)).base
    assert b"hunter2" not in base.state
    sleep = thaw(base).inner.running.sleep
    assert (sleep.stage.current, sleep.dream.passages[-1].stage) == ("rem", "rem")
