"""The metaphors that pass over the whole picture. None of them touches a word."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.fixed_colours import COOL, WARM
from bardo_viewer.body.limbs import is_stirred
from bardo_viewer.body.noise import glyphs_of, hashed, random_table
from bardo_viewer.body.palette import DREAM_LIT
from bardo_viewer.body.scene import GUT_AT_S, Scene
from bardo_viewer.paint.braille import BLANK
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, scaled
from bardo_viewer.screens.effects.light import levels, shades, tinted

SPARKS = "✶✶⁕"
GLINT = "◌"
SHARD = "⋅"
_SLANTS = (ord("╱"), ord("╲"))
_LEDGE = ord("_")
_LIGHTNING = 0xE8E4F4
_CRACK_RUNS_S = 0.12
_FLICKERS_PER_S = 5
_BESIDE = np.array([[-1], [0], [1]])
_Cells = NDArray[np.intp]


def _strength(scene: Scene, metaphor: str) -> float:
    strength = scene.metaphors.get(metaphor)
    return 0.0 if not strength or scene.view.undistorted or scene.zones.limbs.empty else strength


@cached(8)
def _reach(
    width: int, height: int, limbs: Rect, gut: Rect, picture: bool, rim: bool
) -> NDArray[np.bool_]:
    inner = Rect(limbs.x + 3, limbs.y + 1, limbs.width - 6, gut.y - limbs.y - 1)
    reach = np.zeros((height, width), np.bool_)
    reach[limbs.cells], reach[inner.cells] = rim, picture
    return reach


def _within_reach(scene: Scene, rim: bool = True) -> NDArray[np.bool_]:
    """Give the cells that a metaphor may have: of a screen of text, only the frame and the gut."""
    zones = scene.zones
    return _reach(scene.width, scene.height, zones.limbs, zones.gut, scene.distorts, rim)


def _clear_of_words(canvas: Canvas, scene: Scene, cells: _Cells) -> NDArray[np.bool_]:
    """Beside a word, a mark would read as punctuation."""
    near = np.bitwise_or.reduce(canvas.style.take(cells + _BESIDE, mode="clip"))
    return np.asarray(_within_reach(scene).take(cells) & (near & URGENT == 0))


@cached(4)
def _sides(width: int, height: int, middle: int) -> NDArray[np.uint32]:
    """Give, for each cell of the ink and then of the paper, where its shades begin."""
    ink = np.tile((np.arange(width) >= middle) * 256, height)
    return np.concatenate([ink, ink + 512]).astype(np.uint32)


@cached(8)
def _temperatures(share: float) -> Colours:
    every = [shades(colour, lift) for lift in (1.25, 1.0) for colour in (WARM, COOL)]
    return scaled(np.concatenate(every), share)


def split_temperature(canvas: Canvas, scene: Scene) -> None:
    """Warm the left of the body's middle, and cool the right. A marker keeps its colour."""
    if not (share := round(_strength(scene, "split") * 6) / 10):
        return
    felt = is_stirred(scene) or any(scene.reaction(kind, GUT_AT_S) > 0.15 for kind in scene.onsets)
    reach = _within_reach(scene, rim=not felt)
    middle = scene.middle
    wanted = np.empty((2, *reach.shape), np.bool_)
    np.logical_and(canvas.glyph != SPACE, canvas.style & URGENT == 0, out=wanted[0])
    np.not_equal(canvas.paper, scene.tones.void, out=wanted[1])
    wanted &= reach
    wanted[1, :, middle - 3 : middle + 3] = False  # or the two glows would meet in a hard edge
    cells = wanted.ravel().nonzero()[0]
    ink_and_paper = canvas.planes[1:3].ravel()
    own = ink_and_paper.take(cells)
    side = _sides(canvas.width, canvas.height, middle).take(cells)
    ink_and_paper[cells] = scaled(own, 1 - share) + _temperatures(share).take(levels(own) + side)


def shed_bones(canvas: Canvas, scene: Scene) -> None:
    """Show dispersal in the frame: pieces of it crumble to dust."""
    if share := round(_strength(scene, "dispersal") * 8) / 8:
        cells = _crumbling(scene.golem, canvas.width, scene.frame, share)
        cells = cells[canvas.style.take(cells) & (BONE | URGENT) == BONE]
        canvas.glyph.put(cells, ord(SHARD))


@cached(4)
def _crumbling(golem: str, width: int, frame: Rect, share: float) -> _Cells:
    cells = np.arange(frame.y, frame.bottom)[:, None] * width + np.arange(frame.x, frame.right)
    edge = np.concatenate([cells[[0, -1], 1:-1].ravel(), cells[1:-1, [0, -1]].ravel()])
    return np.asarray(edge[hashed(golem + "shed", 0, edge // 3) < 0.4 * share**2])


def flash(canvas: Canvas, scene: Scene) -> None:
    """Draw one flash that fades, with sparks.

    With reduced motion there are only the sparks, still.
    """
    if not (strength := _strength(scene, "flash")):
        return
    share = math.ceil(strength * 4) / 4 if scene.moves else 1.0
    limbs = scene.zones.limbs
    if scene.moves and share > 0.25:
        # Not the gut: a marker often comes with it.
        rows = slice(scene.zones.gut.y)
        wordless = (canvas.glyph[rows] != SPACE) & (canvas.style[rows] & URGENT == 0)
        lit = (wordless & _within_reach(scene)[rows]).ravel().nonzero()[0]
        canvas.ink.put(lit, tinted(canvas.ink.take(lit), _LIGHTNING, 0.8 * share, 1.7))
    cells, glyphs = _sparks(scene.golem, canvas.width, limbs, share)
    free = _clear_of_words(canvas, scene, cells) & (canvas.style.take(cells) & BONE == 0)
    canvas.glyph.put(cells := cells[free], glyphs[free])
    canvas.ink.put(cells, mix(scene.tones.void, _LIGHTNING, 0.3 + 0.7 * share))


@cached(4)
def _sparks(golem: str, width: int, limbs: Rect, share: float) -> tuple[_Cells, Colours]:
    count = limbs.width * limbs.height // 50
    across, down, look, *_ = random_table(golem + "flash", count)[:, : round(count * share)]
    rows, columns = (down * limbs.height).astype(np.intp), (across * limbs.width).astype(np.intp)
    return (limbs.y + rows) * width + limbs.x + columns, glyphs_of(SPARKS, look)


def crack(canvas: Canvas, scene: Scene) -> None:
    """It runs down through the picture, and then fades. Each has a course of its own."""
    if not (strength := _strength(scene, "crack")):
        return
    cells, glyphs = crack_course(scene)
    if scene.moves:
        cells = cells[: round(len(cells) * min((1 - strength) / _CRACK_RUNS_S + 0.2, 1))]
    free = _clear_of_words(canvas, scene, cells)
    light = 0.35 + 0.65 * min(round(strength * 6) / 4, 1) if scene.moves else 0.8
    cells = cells[free]
    glyphs = glyphs[: len(free)][free]
    canvas.glyph.put(cells, glyphs)
    canvas.ink.put(cells, mix(scene.tones.void, _LIGHTNING, light))
    canvas.style.put(cells, BOLD | BONE)


def crack_course(scene: Scene) -> tuple[_Cells, _Cells]:
    seen = scene.snapshot
    level = seen.signals.get("feature-count") if seen else None
    # Off the millisecond, so that rounding cannot give one strike two courses.
    struck = int(seen.time - (level.struck_s or 0) + 0.0004) if seen and level else 0
    return _course(f"{scene.golem}crack{struck}", scene.width, scene.zones.limbs, scene.middle)


@cached(2)
def _course(name: str, width: int, limbs: Rect, middle: int) -> tuple[_Cells, _Cells]:
    draw = itertools.cycle(hashed(name, 0, np.arange(512)).tolist()).__next__
    cells: list[int] = []
    glyphs: list[int] = []
    lean = 1 if draw() < 0.5 else -1
    start = middle - lean * min(limbs.height // 2, limbs.width // 4)
    leftmost = limbs.x + 6
    rightmost = limbs.right - 6
    # Each tip: its column, the way that it heads, and the rows that it has left.
    tips = [(min(max(start, limbs.x), limbs.right - 1), lean, limbs.height)]
    for y in range(limbs.y, limbs.bottom):
        grown = []
        for x, way, left in tips:
            if not left:
                continue
            lot = draw()
            cell = y * width + x
            cells.append(cell)
            glyphs.append(_SLANTS[way > 0])
            if lot < (0.2 if way == lean else 0.55) or not leftmost < x + 5 * way < rightmost:
                grown.append((x, -way, left - 1))
                continue
            if ledge := int(lot * 100) % 4 if lot > 0.6 else 0:
                cells += range(cell + way, cell + way * (ledge + 1), way)
                glyphs += [_LEDGE] * ledge
            grown.append((x + way * (ledge + 1), way, left - 1))
            if lot > 0.8 and len(tips) == 1:
                grown.append((x, -way, 3 + y % 4))
        tips = grown
    return np.array(cells, np.intp), np.array(glyphs, np.intp)


def flicker(canvas: Canvas, scene: Scene) -> None:
    """A few of the picture's own dots turn to rings, as if seen twice."""
    if not (strength := _strength(scene, "flicker")):
        return
    spell = int(strength * _FLICKERS_PER_S) if scene.moves else 0
    cells = _glinting(scene.golem, spell, canvas.glyph.size)
    cells = cells[(canvas.glyph.take(cells) >> 8 == BLANK >> 8) & (canvas.style.take(cells) == 0)]
    cells = cells[_clear_of_words(canvas, scene, cells)]
    canvas.glyph.put(cells, ord(GLINT))
    canvas.ink.put(cells, DREAM_LIT)


@cached(_FLICKERS_PER_S + 1)
def _glinting(golem: str, spell: int, size: int) -> _Cells:
    return (hashed(golem + "flicker", spell, np.arange(size // 25)) * np.float64(size)).astype(
        np.intp
    )
