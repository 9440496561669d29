"""A failing stochastic clock has a sign that stands between its glitches."""

import pytest

from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.canvas import BONE
from bardo_viewer.screens.effects.faults import FAULT_GLYPHS
from tests.support.frames import glyph_mask
from tests.viewer.screens.effects.failing import failing, moments


def torn(canvas):
    return glyph_mask(canvas, FAULT_GLYPHS) & (canvas.style & BONE != 0)


def at_rest(life, size=(80, 24), **preferences):
    return next(moments(life, 1, size=size, reduced_motion=True, **preferences))


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
@pytest.mark.parametrize("stochastic", [0.55, 0.3, 0.1])
def test_every_frame_is_torn_on_both_sides(size, stochastic):
    for _, _, shown in moments(failing(stochastic=stochastic), 6, size=size):
        cells = torn(shown)
        assert min(cells[:, :20].sum(), cells[:, -20:].sum()) >= 4


def test_the_tears_grow_as_the_clock_fails():
    counts = [torn(at_rest(failing(stochastic=left))[2]).sum() for left in (0.6, 0.55, 0.3, 0.1)]
    assert 0 == counts[0] < counts[1] < counts[2] < counts[3]


@pytest.mark.parametrize(
    "left", [(0.05, 1, 1), (1, 0.05, 1), (0.05, 0.05, 0.6), (0, 0.3, 0.9, 0.01)]
)
def test_no_other_clock_tears_the_frame(left):
    assert not any(torn(shown).any() for _, _, shown in moments(failing(*left), 2))


def test_with_reduced_motion_they_stand_still():
    life = failing(stochastic=0.2)
    first, *later = (torn(shown) for _, _, shown in moments(life, 3, 25, reduced_motion=True))
    assert first.any()
    assert all((one == first).all() for one in later)


def test_they_need_neither_colour_nor_unicode():
    sound, failed = (to_ascii(at_rest(failing(stochastic=left))[2]).text() for left in (1, 0.2))
    assert sound.count("\n###") == 0
    assert failed.count("\n###") >= 2


def test_the_frame_slips_between_two_tears():
    scene, composed, shown = at_rest(failing(stochastic=0.4))
    inward = scene.frame.x + 2
    assert not glyph_mask(composed, "│")[:, inward].any()
    assert glyph_mask(shown, "│")[:, inward].any()


def test_they_keep_out_of_the_title_and_the_gut_and_x_removes_them():
    life = failing(stochastic=0.02)
    scene, _, shown = at_rest(life)
    rows = torn(shown).nonzero()[0]
    assert 0 < rows.min() < rows.max() < scene.zones.gut.y
    assert not torn(at_rest(life, undistorted=True)[2]).any()


@pytest.mark.parametrize("width", [1, 8, 20, 24, 33, 40])
@pytest.mark.parametrize("height", [1, 6, 9, 12, 15, 30])
def test_a_small_terminal_keeps_its_status_line(width, height):
    for _, composed, shown in moments(failing(0.05, 0.05, 0.05), 0.6, size=(width, height)):
        assert (composed.glyph[-1] == shown.glyph[-1]).all()
