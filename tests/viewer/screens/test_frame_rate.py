import math

import pytest
from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.snapshot import Playback
from bardo_viewer.model.connection import Connection
from bardo_viewer.state import ViewerState
from tests.support.frames import glyph_mask
from tests.support.logs import Life, clocks, decision, marker, mood
from tests.support.runs import archive_of, snapshot_of, stories

CALM = Life((0, mood(0.3, 0, 0)), (0, clocks(1, 1, 1)))


def after_a_frame(seen, is_focused=True, size=(80, 24)):
    state = ViewerState()
    state.snapshot, state.connection, state.is_focused = seen, Connection("up"), is_focused
    state.heard_through = seen.position
    state.frame(0, *size)
    return state


@pytest.mark.parametrize(
    ("status", "per_s"), [("working", 10), ("waiting", 4), ("done", 2), ("failed", 2), ("lost", 1)]
)
def test_a_run_asks_for_as_many_frames_as_it_moves_in(status, per_s):
    events, after_s = stories()[status]
    state = after_a_frame(snapshot_of(archive_of(events), after_s))
    assert (state.snapshots_per_s, state.redraw_at) == (per_s, math.inf)


def test_size_focus_pause_and_speed_set_the_rate():
    seen = CALM.at(20)

    def played(speed, paused):
        return replace(seen, playback=Playback(speed, paused, 0, seen.time + 9, 0, 0))

    assert after_a_frame(seen, size=(200, 60)).snapshots_per_s == 20
    assert after_a_frame(seen, is_focused=False).snapshots_per_s == 4
    assert after_a_frame(played(1, True)).snapshots_per_s == 1
    assert after_a_frame(played(10, False)).snapshots_per_s == 30


def test_a_marker_and_its_typing_are_drawn_sixty_times_a_second_even_without_the_focus():
    life = Life((0, mood(0, 0, 0)), (1, marker()), (1, decision("Hold on to what is left.")))
    stage = ViewerState()
    stage.is_focused = False
    waits = []
    for now, _ in life.play(5, 0.9, stage=stage):
        text = stage.frame(now, 80, 24).text()
        is_under_way = stage.lead.felt and "what is left." not in text
        waits += [stage.redraw_at - now] if is_under_way else []
    assert len(waits) > 20 and max(waits) == pytest.approx(wire.FRAME_S)
    assert stage.redraw_at == math.inf


def test_the_shortest_glitch_falls_on_a_frame():
    life = Life((0, mood(0, 0, 0)), (0, clocks(1, 1, 0.6)))

    def glitched_slots(per_s):
        times = (20 + n / per_s + 0.002 for n in range(40 * per_s))
        drawn = ((t, after_a_frame(life.at(t)).frame(0, 80, 24)) for t in times)
        return {int(t * 4) for t, canvas in drawn if glyph_mask(canvas, "╳▀▓█").any()}

    assert glitched_slots(after_a_frame(life.at(20)).snapshots_per_s) == glitched_slots(4) != set()
