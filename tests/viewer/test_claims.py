"""The rule by which floating words find a place, and how words are cut to fit one."""

import pytest

from bardo_viewer.draw.captions import caption, padded_caption
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.claims import GAP, claims_around, is_free
from bardo_viewer.paint.typeset import shorten_between_words

AREA = Rect(0, 0, 30, 3)


@pytest.fixture
def canvas():
    canvas = Canvas(AREA.width, AREA.height)
    canvas.write(10, 0, "taken", 0)
    canvas.faces = (Rect(10, 2, 5, 1),)
    return canvas


@pytest.mark.parametrize("y", [0, 2])
def test_words_keep_a_gap_from_other_words_and_from_faces(canvas, y):
    free = [x for x in range(-1, 30) if is_free(canvas, Rect(x, y, 3, 1))]
    assert free == [*range(10 - GAP - 2), *range(15 + GAP, 28)]


def test_a_box_that_is_claimed_is_passed_over(canvas):
    rows = [Rect(10, y, 5, 1) for y in range(3)]
    claims = claims_around(canvas, AREA)
    assert claims.first_free(rows) == rows[1]
    assert claims.including(rows[1]).first_free(rows) is None


def test_a_caption_with_no_room_is_left_out(canvas):
    before = canvas.text()
    caption(canvas, AREA, 12, 0, "late", 0)
    assert padded_caption(canvas, 12, 2, "late", 0, 20).empty
    assert canvas.text() == before


@pytest.mark.parametrize(
    ("width", "cut"),
    [(26, "drifting lower · went well"), (24, "drifting lower · went…"), (19, "drifting lower…")],
)
def test_a_line_is_cut_after_a_whole_word(width, cut):
    assert shorten_between_words("drifting lower · went well", width) == cut


def test_a_first_word_that_is_too_long_keeps_its_beginning():
    assert shorten_between_words("drifting lower", 5) == "drif…"
