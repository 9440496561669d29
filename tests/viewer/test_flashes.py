"""The flash limit, against a count made from the frames by WCAG's own terms."""

import numpy as np
import pytest

from bardo_sim.life_stream import Simulation
from bardo_viewer.frontends.terminal.painter import Painter
from bardo_viewer.frontends.terminal.writer import Writer
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.paint.flash_limit import FlashLimit
from bardo_viewer.state import ViewerState
from tests.support.frames import contrast, luminance, rgb
from tests.support.logs import Life, clocks, mood

SIZE, FPS, VOID = (80, 24), 60, 0x060608
WHOLE, PATCH = np.s_[:, :], np.s_[7:15, 29:50]


def colours(canvas):
    return np.where(canvas.glyph == ord("█"), canvas.ink, canvas.paper)


def redness(colours):
    red, green, blue = np.moveaxis((rgb(colours) / 255) ** 2.2, -1, 0)
    return np.where(red >= 0.8 * (red + green + blue), (red - green - blue) * 320, 0)


def most_flashes(levels, swing):
    """The most pairs of opposing changes within any second."""
    turns, direction, seen = [], 0, [levels[0]]
    for frame, level in enumerate(levels):
        seen.append(level)
        if direction <= 0 and level - min(seen) >= swing:
            turns, direction, seen = [*turns, frame], 1, [level]
        elif direction >= 0 and max(seen) - level >= swing:
            turns, direction, seen = [*turns, frame], -1, [level]
    return max((sum(t <= u <= t + FPS for u in turns) for t in turns), default=0) / 2


def flashes(frames, *areas):
    """The most in any of the areas. Each distinct colour is measured once."""
    film = np.array([colours(canvas) for canvas in frames])
    distinct = np.unique(film)
    which = np.searchsorted(distinct, film)
    measured = [(luminance(distinct)[which], 0.1), (redness(distinct)[which], 20)]
    return max(
        most_flashes(levels[:, *area].mean(axis=(1, 2)).tolist(), swing)
        for levels, swing in measured
        for area in areas
    )


def strobe(hertz, colour=0xC8B890, area=WHOLE, blocks=False, smooth=False):
    frames = [Canvas(*SIZE, VOID) for _ in range(3 * FPS)]
    for index, canvas in enumerate(frames):
        phase = index * hertz / FPS % 1
        if smooth:
            canvas.paper[area] = 0x010101 * int(100 - 95 * np.cos(2 * np.pi * phase))
        elif phase >= 0.5 and blocks:
            canvas.glyph[area], canvas.ink[area] = ord("█"), colour
        elif phase >= 0.5:
            canvas.paper[area] = colour
    return frames


def limited(frames):
    limit = FlashLimit()
    return [limit.apply(canvas, index / FPS) for index, canvas in enumerate(frames)]


@pytest.mark.parametrize("hertz", [4, 10, 30])
@pytest.mark.parametrize("area", [WHOLE, PATCH], ids=["whole", "patch"])
@pytest.mark.parametrize(
    "kind", [{}, {"colour": 0x606060}, {"colour": 0x700000}, {"blocks": True}, {"smooth": True}]
)
def test_a_strobe_is_slowed_to_three_flashes(hertz, area, kind):
    frames = strobe(hertz, area=area, **kind)
    assert 1 <= flashes(limited(frames), area) <= 3 < flashes(frames, area)


def test_no_large_area_of_a_random_storm_flashes_too_often():
    random, frames = np.random.default_rng(2), [Canvas(*SIZE, VOID) for _ in range(3 * FPS)]
    for canvas in frames:
        x, y = random.integers(0, 60), random.integers(0, 16)
        canvas.paper[y : y + 10, x : x + 30] = random.integers(1 << 24)
    areas = [np.s_[y : y + 8, x : x + 21] for y in range(0, 17, 4) for x in range(0, 60, 7)]
    assert flashes(limited(frames), *areas) <= 3 < flashes(frames, *areas)


@pytest.mark.parametrize("frames", [strobe(2), strobe(15, area=np.s_[3:4, 3:7])])
def test_slow_or_small_flashes_pass(frames):
    assert limited(frames) == frames


def test_words_are_never_held_back():
    frames = strobe(15, 0xFFFFFF)
    for index, canvas in enumerate(frames):
        ink = VOID if canvas.paper[0, 0] != VOID else 0xC8B890
        canvas.write(index % 7, 10, f"界 q\u0307 {index}" * (index % 5 > 0), ink)
    shown = limited(frames)
    for wanted, canvas in zip(frames, shown, strict=True):
        assert canvas.text() == wanted.text()
        assert (contrast(canvas)[canvas.glyph > 32] >= 3).all()
    assert flashes(shown, WHOLE) <= 3


def test_the_rest_of_the_screen_keeps_moving():
    frames = strobe(15, area=PATCH)
    for index, canvas in enumerate(frames):
        canvas.write(index % 80, 0, "·", 0xAA7088, style=0)
    assert [c.text() for c in limited(frames)] == [c.text() for c in frames]


def test_it_leaves_the_hearth_alone():
    calm = Life((0, mood(0.3, 0.1, 0.2)), (0, clocks(0.9, 0.9, 0.9)))
    frightened = Life.simulated(Simulation(duration_s=40))
    for played in (calm.play(6, fps=30), frightened.play(3, start=33, fps=30)):
        limit = FlashLimit()
        for now, stage in played:
            canvas = stage.frame(now, 120, 40)
            assert limit.apply(canvas, now) is canvas


@pytest.mark.parametrize("on", [True, False])
def test_the_painter_applies_it_when_asked(on, tmp_path):
    frames, path = strobe(10), tmp_path / "terminal"
    stage = ViewerState()
    stage.frame = lambda now, *_: frames[round(now * FPS)]
    with path.open("wb") as file:
        preferences = Preferences(colour="truecolor", flash_limit=on)
        painter = Painter(stage, Writer(file.fileno()), preferences)
        for index in range(FPS):
            painter.tick(index / FPS, *SIZE)
    assert (path.read_bytes().count(b"48;2;200;184;144") <= 3) == on
