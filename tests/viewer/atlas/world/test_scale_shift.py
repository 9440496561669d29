"""The scale shift's four levels, and the zoom between them."""

import numpy as np
import pytest
from msgspec.structs import replace
from wcwidth import wcswidth

from bardo_proto import wire
from bardo_proto.model.snapshot import Playback
from bardo_proto.transport.client import expect
from bardo_sim.market import EPOCH
from bardo_viewer.atlas.world.zoom import Picture, draw_zoom, point_in
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.state import ViewerState
from tests.daemon.world.support import world_of
from tests.support.frames import fetch_panels


def drawn(presses, second, place="scale-shift", size=(140, 44), playback=None, seeks=0, **settings):
    """Give a viewer's frame, after some keys at each of some seconds, and then some seeks."""
    many = world_of("scale-shift")
    stage = ViewerState(Preferences(place, **settings))
    stage.connection = Connection("up")
    stage.size = size
    for at, keys in [*presses.items(), (second, "")]:
        seen = expect(wire.State, many.queries.ask(wire.GetState("sim", EPOCH + at))).snapshot
        stage.snapshot = replace(seen, playback=playback)
        stage.heard_through = seen.position
        for key in keys:
            Controls(stage).press(key)
    if seeks:
        stage.snapshot = replace(seen, playback=replace(playback, seeks=seeks))
    fetch_panels(many, stage)
    return stage.frame(0, *size)


def dots(canvas):
    """Count those of the middle, which is clear of the frame and the river."""
    return int((canvas.glyph[6:30, 10:130] >> 8 == 0x28).sum())


def test_minus_goes_out_through_four_levels_and_plus_comes_back():
    texts = [drawn({1: "-" * n}, 15).text() for n in range(5)]
    signs = "- zooms out   golem ●○○○", "clade ○●○○", "by vitality", "Lethe", "Lethe"
    assert all(sign in text for sign, text in zip(signs, texts, strict=True))
    assert drawn({1: "-++"}, 15, "world").text() == texts[1]
    early, late = (drawn({1: "-"}, at, "world") for at in (3, 15))
    assert dots(early) < dots(late)
    assert early.text().count("†") < late.text().count("†")


@pytest.mark.parametrize("presses", [{10: "-"}, {1: "--", 10: "+"}, {10: "---", 10.4: "++"}])
def test_a_zoom_takes_a_moment_and_ends_on_the_level_at_rest(presses):
    assert (drawn(presses, 10.5).planes != drawn({1: "-"}, 10.5).planes).any()
    assert "clade ○●○○" in drawn(presses, 10.5).text()
    assert (drawn(presses, 11.2).planes == drawn({1: "-"}, 11.2).planes).all()


def test_the_worlds_own_view_zooms_too():
    from_world = drawn({10: "+"}, 10.5, "world")
    assert (from_world.planes == drawn({1: "--", 10: "+"}, 10.5).planes).all()


def test_a_zoom_is_not_played_again_after_a_seek():
    playing = Playback(1.0, False, EPOCH, EPOCH + 20, 0, 0)
    zooming, sought = (
        drawn({10: "-"}, 10.5, playback=playing, seeks=seeks).text() for seeks in (0, 1)
    )
    assert " alive" not in zooming
    assert " alive" in sought


def test_a_second_key_goes_on_from_where_the_zoom_has_come():
    assert (drawn({10: "-", 10.5: "-"}, 11.5).planes == drawn({10: "--"}, 11.5).planes).all()


@pytest.mark.parametrize(
    "held",
    [
        {"reduced_motion": True},
        {"low_bandwidth": True},
        {"playback": Playback(1.0, True, EPOCH, EPOCH + 20, 0, 0)},
    ],
)
def test_without_motion_the_level_changes_at_once(held):
    assert (drawn({10: "-"}, 10, **held).planes == drawn({1: "-"}, 10, **held).planes).all()


def test_the_nearer_picture_shrinks_into_its_place():
    area = Rect(0, 0, 80, 20)
    near = Canvas(80, 20)
    near.glyph[2:18, 20:60] = ord("⣿")
    place = point_in(Rect(60, 2, 10, 4))
    pictures = Picture(near, area, point_in(area)), Picture(Canvas(80, 20), area, place)
    columns = []
    for share in (0.0, 0.3, 0.6, 0.85):
        canvas = Canvas(80, 20)
        draw_zoom(canvas, area, *pictures, share, 0)
        columns.append(np.nonzero(canvas.glyph != ord(" "))[1])
    widths = [np.ptp(one) + 1 for one in columns]
    assert widths[0] == 40 > widths[1] > widths[2] > widths[3]
    assert columns[-1].mean() == pytest.approx(65, abs=3)


@pytest.mark.parametrize("size", [(1, 1), (30, 12), (31, 40), (80, 24), (200, 13), (250, 70)])
def test_it_zooms_at_any_size(size):
    for second in (10.3, 11.6, 12.9):
        lines = drawn({10: "---"}, second, size=size).text().split("\n")
        assert [wcswidth(line) for line in lines] == [size[0]] * size[1]
