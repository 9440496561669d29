"""Words never collide: on any screen or view, in any scenario, at any of four sizes."""

import re
from functools import cache

import pytest

from bardo_proto.events.registry import FLAT
from bardo_sim.ecosystem_scenarios import ECOSYSTEM_SCENARIOS
from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from bardo_viewer.atlas.selection import views_of
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.claims import Claims
from bardo_viewer.screens.registry import SCREENS
from tests.daemon.spans.support import life_of
from tests.daemon.world.support import world_of
from tests.support.collisions import watching_for_collisions
from tests.support.logs import Life, clocks, decision
from tests.support.runs import archive_of, rows_of, stories
from tests.viewer.atlas.showings import SHOWINGS, Showing
from tests.viewer.atlas.support import picture
from tests.viewer.atlas.world.drawing import drawn

SIZES = (80, 24), (120, 40), (40, 12), (200, 60)
PLACES = [place for screen in SCREENS for place in (screen, *views_of(screen))]
MOMENTS = {
    **{name: Showing(name, 12.8, one.opens) for name, one in SCENARIOS.items()},
    **SHOWINGS,
}
# Its birth, first fright, disgust, decline, brush with death, dying and end.
SECONDS_OF_A_LIFE = 1, 38, 130, 184, 228, 246, 270
EVENT_TYPE = re.compile("|".join(re.escape(name) for name in FLAT if "." in name))
# The Log lists events, and an absent signal tells an agent's author which ones to send.
NAME_EVENT_TYPES = "log", "signals"


@cache
def whole_life():
    return Life.simulated(Simulation("life"))


@pytest.fixture(scope="module")
def watched():
    with watching_for_collisions() as collisions:
        yield collisions


@pytest.fixture
def collisions(watched):
    watched.found.clear()
    return watched.found


@pytest.mark.parametrize("name", MOMENTS)
def test_in_every_scenario(name, collisions):
    moment = MOMENTS[name]
    life = moment.life(after_s=1)
    for size in SIZES:
        picture(life, moment.second, moment.place, size=size)
    assert not collisions, collisions[0]


@pytest.mark.parametrize("name", ECOSYSTEM_SCENARIOS)
def test_in_every_ecosystem(name, collisions):
    for size in SIZES:
        drawn(world_of(name), 8, ECOSYSTEM_SCENARIOS[name].screen, size=size)
    assert not collisions, collisions[0]


@pytest.mark.parametrize("place", PLACES)
def test_on_every_screen_through_a_life_in_plain_words(place, collisions):
    for second in SECONDS_OF_A_LIFE:
        for size in SIZES[:3]:
            text = picture(whole_life(), second, place, size=size).text()
            assert place in NAME_EVENT_TYPES or not EVENT_TYPE.search(text), text
    assert not collisions, collisions[0]


def test_the_scale_shift_s_ladder_leaves_the_latest_entry_of_the_history_whole():
    said = ((second, decision(f"Decision {second} stands as it was made.")) for second in (0, 1, 6))
    # As the margins close in, the pulse moves under the Spectre and the history rises to the top.
    life = Life((0, clocks(0.45, 1, 1)), *said)
    text = picture(life, 9, "scale-shift", size=(120, 40)).text()
    assert "●○○○" in text and "Decision 1 stands as it was made." in text


@pytest.mark.parametrize("keys", ["p", "O", "pO", "mp", "fp", "sp"])
def test_in_the_first_person_and_under_the_notes(keys, collisions):
    for second in SECONDS_OF_A_LIFE:
        for size in SIZES[:3]:
            picture(whole_life(), second, keys=keys, size=size)
    assert not collisions, collisions[0]


@pytest.mark.parametrize("status", stories())
def test_in_every_status_of_a_run(status, collisions):
    events, after_s = stories()[status]
    life = life_of(rows_of(archive_of(events)))
    for place in ("hearth", "runs", "transcript"):
        for size in SIZES:
            picture(life, 2 * len(events) - 2 + after_s, place, size=size)
    assert not collisions, collisions[0]


@pytest.mark.parametrize(
    ("x", "y", "trouble"),
    [(3, 0, "is overprinted"), (5, 0, "runs into"), (0, 1, "covers a face"), (7, 0, None)],
)
def test_each_kind_of_collision_is_noticed(x, y, trouble, watched, collisions):
    canvas = Canvas(20, 2)
    canvas.faces = (Rect(2, 1, 5, 1),)
    canvas.write(0, 0, "first", 0)
    canvas.write(x, y, "second", 0)
    watched.examine(canvas)
    assert trouble in collisions[0] if trouble else not collisions


def test_without_the_rule_the_asides_collide(collisions, monkeypatch):
    monkeypatch.setattr(Claims, "allow", lambda claims, box: True)
    # No other test draws at this size, so no cached layout is shared with them.
    picture(whole_life(), 38, size=(81, 24))
    assert collisions
