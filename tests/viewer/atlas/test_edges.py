"""Reports with nothing around them, a second life, and what a stored state must hold or lose."""

import msgspec
import pytest
from msgspec.structs import replace

from bardo_daemon.store.base_state import freeze, thaw
from bardo_proto import wire
from bardo_proto.model.atlas.cathedral_streams import Streams
from bardo_proto.model.atlas.dream import Dream
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.thought import Thought
from bardo_viewer.commands.controls import Controls
from bardo_viewer.fragments.timing import shown
from tests.daemon.share.support import clipped
from tests.support.logs import START, Life, clocks, decision
from tests.viewer.atlas.showings import Showing
from tests.viewer.atlas.signs import WELL, at, entry, event, prose_of, regime, skill, tick
from tests.viewer.atlas.support import account, panel, picture

DIED = event("necrocracy.golem_died")


def runtime(name, **fields):
    return {"payload": {name: fields}}


def under_way(life, second):
    return {name for name, one in life.at(second).episodes.items() if one.holds_at(START + second)}


@pytest.mark.parametrize("spelling", ["flat", "serde"])
@pytest.mark.parametrize(
    ("variant", "fields", "place"),
    [
        ("phi_changed", {"new": 0.8}, "hearth"),
        ("flow_state_entered", {}, "hearth"),
        ("flow_state_broken", {"reason": "overwhelmed"}, "hearth"),
        ("strange_loop_detected", {"self_reference_depth": 2}, "mind"),
        ("ganzfeld_entered", {"duration_ticks": 5}, "hearth"),
        ("zone_mode_entered", {"regime": "odd"}, "hearth"),
        ("near_death_survival", {}, "hearth"),
        ("entropy_spike", {"phase": "Rem", "entropy": 0.9}, "dreams"),
    ],
)
def test_a_report_alone_fires_its_mechanism(spelling, variant, fields, place):
    name = variant.title().replace("_", "")
    flat, serde = event(f"consciousness.{variant}", **fields), {name: fields} if fields else name
    fired = Life((0, flat if spelling == "flat" else serde), (1, event("other")))
    quiet = Life((0, event("other")), (1, event("other")))
    seen = fired.at(1)
    assert seen.episodes or seen.phi or seen.tenor.entropy
    assert not any(one.derived for one in seen.episodes.values())
    one, other = (picture(life, 1, place).glyph[4:30, :60] for life in (fired, quiet))
    assert (one != other).sum() > 40


def test_a_break_that_is_reported_twice_is_one():
    broken = event("consciousness.flow_state_broken", reason="bored")
    flow = Life((0, broken), (5, broken)).at(5).episodes["flow"]
    assert (flow.until, flow.ending) == (START, "bored")


def test_a_zone_reported_with_no_regimes_runs_out():
    entered = (0, event("consciousness.zone_mode_entered", regime="odd"))
    blind, sighted = Life(entered, (70, tick())), Life(entered, (1, regime("odd")), (70, tick()))
    assert [under_way(blind, second) for second in (59, 61)] == [{"zone"}, set()]
    assert under_way(sighted, 70) == {"zone"}


@pytest.mark.parametrize("name", ["flow_state_entered", "zone_mode_entered"])
def test_nothing_outlasts_death(name):
    entered = event(f"consciousness.{name}")
    life = Life((0, entered), (1, DIED), (3, entered))
    assert under_way(life, 2) | under_way(life, 4) <= {"fragment"}


@pytest.mark.parametrize(
    "late", [event("dream.start"), event("dream.phase", phase="REM"), regime("odd")]
)
def test_the_dead_begin_nothing_that_a_new_life_would_be_left_with(late):
    life = Life(*at(0, *[regime("calm")] * 10), (1, DIED), (2, late), (4, tick()))
    assert under_way(life, 3) | under_way(life, 5) <= {"fragment"}


@pytest.mark.parametrize("glances", [False, True])
@pytest.mark.parametrize("asleep", [event("dream.start"), runtime("dreamStart", trigger="bed")])
def test_a_sleeper_has_no_ganzfeld_and_no_whisper(asleep, glances):
    watching = [(second, regime("calm")) for second in range(8)]
    ticks = [(second, tick()) for second in range(10, 200, 2)]
    life = Life(*WELL, *watching, (8, asleep), *[(9, regime("calm"))] * glances, *ticks)
    assert {name for second in range(10, 200, 5) for name in under_way(life, second)} == {"dreams"}


def test_whispers_come_back_after_a_dream_that_ends_by_its_phase():
    ticks = [(second, tick()) for second in range(2, 200, 2)]
    life = Life(*WELL, (0, event("dream.start")), (1, event("dream.phase", phase="awake")), *ticks)
    assert any("fragment" in under_way(life, second) for second in range(10, 200, 5))


def test_the_runtime_s_pheromones_colour_the_air():
    life = Life((0, runtime("pheromoneDeposited", layer="Threat", intensity=0.7)))
    assert [(one.name, one.value) for one in panel(life, Streams, 0).scents] == [("threat", 0.7)]


def test_a_new_life_keeps_the_grimoire_and_nothing_that_was_in_mind():
    thought = event("workspace.item", specialist="risk", text="Old fear.", promoted=True)
    voice = event("extension.voice", extension="risk", text="Run.", draws_on=["x"])
    lived = at(0, entry("e"), skill("s"), thought, voice, event("dream.start"))
    life = Life(*lived, (2, DIED), (4, event("lifecycle.booted")))
    for second, remains in [(3, True), (4, False)]:
        mind, dream = panel(life, Thought, second), panel(life, Dream, second)
        kept = mind.context, mind.voices, dream.count, life.at(second).phi
        assert [*map(bool, kept)] == [remains] * 4
    assert list(panel(life, Knowledge, 4).entries) == ["e"]


def test_a_count_beyond_64_bits_can_be_stored():
    life = Life((0, event("trading.exposure", share=0.5, positions=10**40)))
    state = life.recorder.archive.state_at("golem", START)
    assert thaw(freeze(state)) == state


def test_the_agent_s_numbers_and_its_name_for_a_phase_are_redacted(tmp_path):
    life = Life(
        (0, clocks(1, 1, 1, phase="hunter2")),
        (0, event("lifecycle.booted", generation=7351)),
        (0, event("trading.exposure", share=0.7351, positions=7351)),
        *at(0, tick(), skill("s"), entry("e", confidence=0.7351)),
        (0, event("grimoire.retrieved", entry_id="e", retrievals=7351)),
        (130, tick()),
        (130, event("grimoire.contradicted", entry_id="e", confidence=0.17351)),
        (134, tick()),
    )
    patterns = ["hunter2", "7351", "target"]
    with clipped(tmp_path / "c", life.queries.ask, 132, 135, patterns=patterns) as clip:
        base = clip.ask(wire.GetOpening("golem", START + 132)).base
        life.queries = clip
        assert "JAMAIS VU" in picture(life, 133, "grimoire").text()
    stored = msgspec.json.encode(thaw(base).inner)
    assert (b"hunter2" in stored, b"7351" in stored) == (False, False)


def test_no_epigraph_comes_in_a_dream_or_among_the_golem_s_own_walls():
    def has_epigraph(*more, keys=("f",)):
        life = Life(*WELL, *more, (5, tick()))
        [(_, stage)] = life.play(1, 1, fps=1)
        stage.heard_through = stage.snapshot.position
        stage.frame(0, 120, 40)
        for key in keys:
            Controls(stage).press(key)
        stage.snapshot = life.at(4)
        return shown(stage.scene(0)) is not None

    assert has_epigraph()
    assert not has_epigraph((0, event("dream.start")))
    assert not has_epigraph(keys=("f", "tab", "tab"))


def test_the_tunnel_says_when_its_walls_are_derived():
    told = event("workspace.item", specialist="risk", text="Thin.", promoted=True)
    assert "1 thing in mind ·" in picture(Life((0, told)), 1, "tunnel").text()
    inferred = Life(*at(0, tick("T2", pe=0.2), decision("Hold.")))
    assert "1 thing in mind (derived)" in picture(inferred, 1, "tunnel").text()


def test_between_rounds_the_workspace_counts_what_was_passed_over_too():
    items = [
        event("workspace.item", specialist="risk", text=str(n), promoted=n == 0, tick=1)
        for n in range(3)
    ]
    life = Life(*at(0, *items), (1, tick(tick=2)))
    assert "1 of 3 promoted" in prose_of(account(life, "workspace", 1))


def test_the_return_shows_how_far_phi_has_risen():
    parts = skill("s"), event("extension.voice", extension="risk", text="So.")
    life = Life(*WELL, *at(0, *parts), (1, event("consciousness.near_death_survival")))
    assert "Φ 0.15 → 0.27, raised for good" in picture(life, 6).text()


@pytest.mark.parametrize(
    ("place", "offered"),
    [
        ("hearth", "m mind"),
        *((one, "h hearth") for one in ("mind", "grimoire", "dreams", "alcove")),
    ],
)
def test_a_small_terminal_shows_the_way_on_and_the_way_back(place, offered):
    assert offered in picture(Life(*WELL), 1, place, size=(80, 24)).text().split("\n")[-1]


def test_a_small_terminal_that_is_paused_shows_how_to_go_on():
    [(_, stage)] = Life(*WELL, (20, tick())).play(1, 5, fps=1)
    paused = replace(stage.snapshot.playback, paused=True, now=START + 20)
    stage.snapshot = replace(stage.snapshot, playback=paused)
    narrow, wide = (stage.frame(0, width, 24).text().split("\n")[-1] for width in (80, 140))
    assert all(words in narrow for words in ("15 s behind", "space go on", "end now"))
    assert "UTC" in wide


@pytest.mark.parametrize(
    ("keys", "answer"), [("z", "less motion: on"), ("zz", "less motion: off"), ("~", "past faces")]
)
def test_a_subtle_key_is_answered(keys, answer):
    assert answer in picture(Life(*WELL), 1, keys=keys).text()


@pytest.mark.parametrize(
    ("simulated", "words"), [(True, "bardo demo"), (False, "not told of any sleep")]
)
def test_a_golem_that_has_not_dreamt_says_where_a_dream_can_be_had(simulated, words):
    life = Life((0, event("lifecycle.booted", simulated=simulated)))
    assert words in picture(life, 1, "dreams").text()


@pytest.mark.parametrize("is_reported", [False, True])
def test_a_derived_flow_ends_with_the_feed_that_it_was_measured_by(is_reported):
    told = at(17, event("consciousness.flow_state_entered")) * is_reported
    ticks = [(second, tick()) for second in range(18, 60)]
    life = Showing("flow", 17, "hearth").life(*told, *ticks, after_s=0)
    assert "flow" in under_way(life, 17)
    assert under_way(life, 59) & {"flow", "ganzfeld"} == {"ganzfeld", *["flow"] * is_reported}


def test_a_snapshot_s_mood_dresses_the_skin_as_an_appraisal_does():
    pad = {"pleasure": 0, "arousal": 0.8, "dominance": 0}
    told = event("golem.snapshot", mood={"pad": pad}), event("daimon.appraisal", **pad)
    one, other = (Life((0, regime("volatile")), (1, each)).at(9).tenor.skin for each in told)
    assert one == other == {"volatile": 1}
