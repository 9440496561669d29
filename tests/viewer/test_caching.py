"""What is kept between frames changes no picture, and is really kept."""

import itertools

import numpy as np
import pytest
import wcwidth

from bardo_sim.life_stream import Simulation
from bardo_viewer.body.cache_keys import Turn
from bardo_viewer.body.layout import zones_for
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint import typeset
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.screens.compose import compose
from bardo_viewer.state import ViewerState
from tests.support.frames import fetch_panels, performed, viewer_caches
from tests.support.logs import Life, clocks, mood

SIZE = 120, 40


@pytest.fixture(scope="module")
def life():
    return Life.simulated(Simulation())


@pytest.fixture(scope="module")
def caches():
    return viewer_caches()


@pytest.mark.parametrize("keys", ["", "p", "m", "f", "fp", "l"])
@pytest.mark.parametrize("start", [34.5, 235])
def test_a_frame_is_the_same_with_every_cache_empty(life, caches, keys, start):
    stage, drawn = ViewerState(), []
    for key in keys:
        Controls(stage).press(key)
    for index, (now, _) in enumerate(life.play(1.2, start, stage=stage)):
        if index == 0:
            fetch_panels(life, stage)
        drawn.append((compose(stage.scene(now, *SIZE)), stage.scene(now, *SIZE)))
    for kept, scene in drawn[::7]:
        for cache in caches:
            cache.cache_clear()
        afresh = compose(scene)
        assert (afresh.planes == kept.planes).all()
        assert afresh.hotspots == kept.hotspots


@pytest.mark.parametrize("arousal", [-1, 0, 0.6])
def test_one_part_of_the_body_moves_in_each_frame(arousal):
    life = Life((0, mood(0, arousal, 0)), (0, clocks(1, 1, 1)))
    steps = [
        [step_of(stage.scene(now, 200, 60), turn) for turn in Turn]
        for now, stage in life.play(2, 9)
    ]
    for before, after in itertools.pairwise(steps):
        assert sum(one != other for one, other in zip(before, after, strict=True)) == 1


def test_a_step_has_the_faces_that_the_daemon_had_as_it_began():
    life = Life((0, mood(0.8, 0.5, 0.3)), (5, mood(-0.8, 0.6, -0.6)))
    for now, stage in life.play(0.4, 5.06):
        scene = stage.scene(now, 200, 60)
        then = life.at(5.06 + now - scene.into_step(Turn.BODY)).faces
        assert len(then) == 2
        assert scene.faces_on(Turn.BODY) == pytest.approx(then, abs=1e-3)


def test_a_layer_is_drawn_once_and_leaves_what_it_does_not_touch():
    calls = []

    @layer
    def greet(canvas, text):
        calls.append(text)
        canvas.write(1, 0, text, 0xFFFFFF)

    for paper in (0x101010, 0x202020):
        canvas = Canvas(6, 1, paper)
        canvas.write(0, 0, "......", 0x808080)
        greet(canvas, "界q\u0307")
        canvas.mend()
        assert canvas.text() == ".界q\u0307.."
        assert (canvas.paper == paper).all()
    assert len(calls) == 1


def test_low_bandwidth_stills_the_spectre_and_not_the_heart():
    life, low = Life((0, mood(0.3, 0, 0)), (0, clocks(1, 1, 1))), Preferences(low_bandwidth=True)
    zones, sent = zones_for(*SIZE), []
    for preferences in (low, None):
        frames, encoder = performed(life, "", 9, 4, SIZE, preferences), Encoder(*SIZE)
        sent.append(sum([len(encoder.encode(frame)) for frame in frames][1:]) / 4)
        assert (frames[0].glyph != frames[60].glyph)[zones.chest.cells].any()
    assert sent[0] < 10_000 < sent[1] < 150_000


def test_each_glyph_that_is_set_without_parsing_is_one_cell_by_itself():
    plain = "".join(filter(typeset._PLAIN.fullmatch, map(chr, range(0x3000))))
    assert len(plain) > 95
    for text in (plain, plain[::-1]):
        assert [*wcwidth.iter_graphemes(text)] == [*text]
    assert {wcwidth.wcswidth(glyph) for glyph in plain} == {1}


def test_an_array_that_is_kept_cannot_be_changed():
    alone, paired = cached(1)(np.zeros), cached(1)(lambda size: (size, np.zeros(size)))
    assert alone(3) is alone(3)
    for array in (alone(3), paired(3)[1]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
