"""Captions are lines of words that stay readable on a drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes, Mask
from bardo_viewer.paint.canvas import KEPT, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.claims import is_free
from bardo_viewer.paint.colour import scaled
from bardo_viewer.paint.typeset import TextRun, shorten_between_words, typeset, width_of

_LIGHTEST_UNDER_WORDS = 0x58
_DARK_ENOUGH = bytes(range(_LIGHTEST_UNDER_WORDS + 1))


class Lettering(NamedTuple):
    """Lettering is all that words take from a scene, but for what they say."""

    pick: str | None
    is_stale: bool
    void: int
    plain: int
    text: int
    speech: int


def lettering_of(scene: Scene) -> Lettering:
    tones = scene.tones
    return Lettering(
        scene.view.pick, scene.is_stale, tones.void, tones.plain, tones.text, tones.speech
    )


def caption(
    canvas: Canvas, area: Rect, centre: int, y: int, text: str, ink: int, style: int = URGENT
) -> None:
    """Write a line as near to centred as stays within the area, if that place is free."""
    if text and area.y <= y < area.bottom:
        run = typeset(shorten_between_words(text, area.width))
        width = len(run.codes)
        x = min(max(centre - width // 2, area.x), area.right - width)
        if is_free(canvas, Rect(x, y, width, 1)):
            canvas.place(x, y, run, ink, style)


def joined_run(codes: Codes, runs: Sequence[TextRun]) -> TextRun:
    """Give codes that were taken from several runs, as one."""
    clusters = {code: text for run in runs for code, text in run.clusters.items()}
    return TextRun(codes, clusters, any(run.has_wide for run in runs))


def register_run(canvas: Canvas, run: TextRun) -> None:
    """Tell the canvas of a run's clusters and wide glyphs, before its codes are laid by hand."""
    canvas.clusters.update(run.clusters)
    if run.has_wide:
        canvas.wide_codes.update(run.codes[:-1][run.codes[1:] == 0].tolist())


def padded_caption(
    canvas: Canvas, middle: int, y: int, text: str, ink: int, room: int, style: int = KEPT
) -> Rect:
    """Draw a centred line, with a space either side so that no dot reads as punctuation.

    Give its place, which is empty if that was not free.
    """
    text = f" {shorten_between_words(text, max(room - 2, 1))} "
    width = width_of(text)
    x = min(max(middle - width // 2, 0), max(canvas.width - width, 0))
    if not is_free(canvas, Rect(x + 1, y, width - 2, 1)):
        return Rect(x, y, 0, 0)
    canvas.write(x, y, text, ink, style)
    _darken(canvas, y, x, x + width)
    return Rect(x, y, width, 1)


def letters_in(canvas: Canvas, line: Rect) -> Mask:
    cells = line.y, slice(line.x, line.right)
    return np.asarray((canvas.style[cells] & URGENT != 0) & (canvas.glyph[cells] != SPACE))


def clear_around_words(canvas: Canvas, area: Rect) -> None:
    """Make room on either side of each row's words, and a paper dark enough to read them on."""
    for y in range(area.y, area.bottom):
        if len(words := (canvas.style[y, area.x : area.right] & URGENT).nonzero()[0]):
            first, last = area.x + int(words[0]), area.x + int(words[-1])
            left, right = max(first - 2, 0), last + 3
            canvas.glyph[y, left:first] = canvas.glyph[y, last + 1 : right] = SPACE
            _darken(canvas, y, left, right)


def _darken(canvas: Canvas, y: int, left: int, right: int) -> None:
    paper = canvas.paper[y, left:right]
    if too_light := paper.tobytes().translate(None, _DARK_ENOUGH):
        paper[:] = scaled(paper, _LIGHTEST_UNDER_WORDS / max(too_light))
