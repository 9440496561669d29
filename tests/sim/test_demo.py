"""The demo's life: its dream, its clade and its coding agent."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from bardo_cli.arguments.logs import open_log
from bardo_proto import wire
from bardo_proto.events import bardo_additions, catalogue, runs
from bardo_proto.model.snapshot import Playback
from bardo_proto.transport.client import expect
from bardo_sim.demo import Demo
from bardo_sim.life_stream import Simulation
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.screens.registry import SCREENS
from tests.sim.support import of

# For each screen: a second of the demo, the Golem that is watched, and words that need content.
CONTENT = {
    "hearth": (30, "sim", "to go on rising"),
    "runs": (30, "sim", "Fix the rounding of fees"),
    "transcript": (30, "coder", "pytest"),
    "mind": (30, "sim", "MELCHIOR"),
    "grimoire": (30, "sim", "15 entries"),
    "dreams": (71, "sim", "What if"),
    "mortality": (30, "sim", "Projected end"),
    "world": (30, "sim", "6 alive, 1 dead"),
    "clade": (30, "sim", "flint-1"),
    "crypt": (30, "sim", "flint-0"),
    "signals": (100, "sim", "nearby"),
    "log": (30, "sim", "heartbeat"),
    "alcove": (30, "sim", "Hearth"),
    "ambient": (30, "sim", "Depth follows price"),
}


def own(events):
    return [event for event in events if event.golem_id == "sim"]


@pytest.fixture(scope="module")
def events():
    return list(Demo().events())


@pytest.fixture(scope="module")
def log(events, tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(events))
    with open_log([path], None, None) as opened:
        yield opened


def test_it_keeps_the_usual_first_minute_and_the_usual_death(events):
    usual = list(Simulation().events())
    decided, usually = (of(bardo_additions.DecisionMade, own(one)) for one in (events, usual))
    assert [one for one in decided if one.tick <= 60] == [one for one in usually if one.tick <= 60]
    assert events[-1] == usual[-1]
    assert len(of(catalogue.DreamComplete, own(events))) == 1


@pytest.mark.parametrize("seed", range(4))
def test_any_demo_is_in_order_simulated_and_ends_with_the_watched_golem(seed):
    events = list(Demo(seed=seed, name="ada").events())
    times = [event.timestamp for event in events]
    assert times == sorted(times)
    booted = {one.golem_id for one in of(catalogue.LifecycleBooted, events) if one.simulated}
    assert booted == {event.golem_id for event in events}
    assert events[0].golem_id == events[-1].golem_id == "ada"
    assert [one.golem_id for one in of(catalogue.NecrocracyGolemDied, events)] == ["flint-0", "ada"]
    assert [one.golem_id for one in of(catalogue.DreamComplete, events)] == ["ada"]


def test_the_narrated_demo_follows_sim_to_its_death(bardo):
    lines = bardo.run("demo", "--speed", "40").stdout.decode().splitlines()
    assert [line for line in lines if line.startswith("golem:")] == ["golem: sim, simulated"]
    assert "phase: terminal" in lines


def test_it_opens_on_the_hearth_of_sim_though_others_are_at_work(terminal):
    viewer = terminal("demo", "--speed", "4")
    viewer.shows("⌈ sim ⌋", "simulated", "woke", "to go on rising")
    viewer.pty.type("R")
    viewer.shows("RUNS", "coder", "Fix the rounding of fees", "ash-0")


def test_a_golem_named_like_the_coding_agent_stays_itself():
    prompts = of(runs.RunPrompt, list(Demo(name="coder").events()))
    assert {prompt.golem_id for prompt in prompts} == {"other-coder"}


def test_simulate_gives_one_golem_unless_the_demo_is_asked_for(bardo):
    def names(*flags):
        lines = bardo.run("simulate", "--duration", "5s", *flags).stdout.splitlines()
        return {json.loads(line)["golem_id"] for line in lines}

    assert names() == {"sim"}
    assert names("--scenario", "demo") == {"sim", "coder", "flint-0", "ash-0", "reed-0", "fen-0"}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
@pytest.mark.parametrize("screen", SCREENS)
def test_every_screen_has_something_to_show(screen, size, log):
    second, name, words = CONTENT[screen]
    golem = log.choose(name)
    query = wire.GetState(name, golem.start + second, signals=True)
    paused = Playback(1.0, True, golem.start, golem.end, 0, 0)
    seen = replace(expect(wire.State, log.ask(query)).snapshot, playback=paused)
    assert words in draw_still(log.ask, seen, size, Preferences(screen)).text()
