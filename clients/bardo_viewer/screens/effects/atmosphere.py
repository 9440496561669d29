"""The air of the screen: noise, scanlines and fringes of colour. None of it touches a word."""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import glyphs_of, random_share, random_table
from bardo_viewer.body.palette import DREAM, ROSE
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.braille import BLANK
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas
from bardo_viewer.paint.colour import Colours, mix, scaled

NOISE_GLYPHS = "░·∙˙"
_NOISE = 0x3A2030
_NOISE_CHANGES_PER_S = 2
_SPECKS = 8192
_SCANLINE_AT_REST = 0.08
_SCANLINE_MOVES_S = 45.0
_FRINGES_ABOVE_AROUSAL = 0.4
_BRIGHT = 205
_RIGHT_AND_LEFT = np.array([[1], [-1]])
_INDIGO = mix(DREAM, 0x6060E0, 0.5)


def _is_on(scene: Scene) -> bool:
    return scene.moves and scene.distorts and not scene.is_stale


def add_noise(canvas: Canvas, scene: Scene) -> None:
    """Fill a thriving Golem's empty cells: 0.1% when it is dormant, and 0.5% when it races."""
    if not _is_on(scene):
        return
    share = scene.season.noise_share * (1 + coarse(scene.mood.arousal, 4) * 2 / 3)
    spell = int(scene.shimmer * _NOISE_CHANGES_PER_S)
    room = canvas.width * scene.zones.gut.y
    count = min(round(share * room), _SPECKS)
    start = int(random_share(scene.golem + "noise", spell) * (_SPECKS - count))
    places, looks = _specks(room)
    cells = places[start : start + count]
    free = ((canvas.glyph.take(cells) ^ SPACE | canvas.style.take(cells)) == 0).nonzero()[0]
    cells = cells.take(free)
    canvas.glyph.put(cells, looks[start:].take(free))
    canvas.ink.put(cells, _NOISE)


@cached(2)
def _specks(room: int) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Give a long list of places and glyphs, from which each spell takes a stretch."""
    place, look, *_ = random_table("noise", _SPECKS)
    return (place * np.float64(room)).astype(np.intp), glyphs_of(NOISE_GLYPHS, look)


def add_scanlines(canvas: Canvas, scene: Scene) -> None:
    if not _is_on(scene):
        return
    depth = _SCANLINE_AT_REST * (1 + coarse(max(scene.mood.arousal, 0), 4)) + scene.season.scanlines
    rows = canvas.planes[:, int(scene.shimmer / _SCANLINE_MOVES_S) % 2 :: 2]
    ink = rows[1]
    paper = rows[2]
    dimmed = scaled(rows[1:3], 1 - round(depth, 2))
    np.copyto(ink, dimmed[0], where=rows[3] & (URGENT | BONE) == 0)
    # No darker than the void: a step there is a large share of so little light.
    np.maximum(dimmed[1], np.minimum(paper, scene.tones.void), out=paper)


def split_colours(canvas: Canvas, scene: Scene) -> None:
    """Bright dots cast a rose copy to their left and an indigo one to their right."""
    strength = (scene.mood.arousal - _FRINGES_ABOVE_AROUSAL) / (1 - _FRINGES_ABOVE_AROUSAL)
    if strength <= 0 or not _is_on(scene):
        return
    glyph = canvas.glyph.ravel()
    ink = canvas.ink.ravel()
    style = canvas.style.ravel()
    dots = (glyph[1:-1] >> 8 == BLANK >> 8).nonzero()[0] + 1
    own = ink.take(dots)
    is_bright = np.maximum(own >> 16, own & 255) >= _BRIGHT
    bright = dots.compress(is_bright & (style.take(dots) & URGENT == 0))
    # The left ones come last, so that they win a cell between two dots.
    beside = (bright + _RIGHT_AND_LEFT).ravel()
    free = ((glyph.take(beside) ^ SPACE | style.take(beside)) == 0).nonzero()[0]
    cells = beside.take(free)
    fringes = _fringes(scene.tones.void, round(0.25 + 0.55 * strength, 1))
    glyph[cells] = glyph.take(bright.take(free, mode="wrap"))
    ink[cells] = fringes.take(free >= len(bright))


@cached(2)
def _fringes(void: int, share: float) -> Colours:
    return np.array([mix(void, colour, share) for colour in (_INDIGO, ROSE)], np.uint32)
