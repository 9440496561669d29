"""Failing clocks, felt. Decay puts blocks in place of glyphs, so no digit becomes another.

Where it strikes is planned once for each spell of time, which leaves little to do in a frame.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.clock_costs import between
from bardo_viewer.body.noise import glyphs_of, hashed, random_share
from bardo_viewer.body.palette import DREAM_LIT, ROSE, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BONE, SPACE, SPARED, URGENT, Canvas
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.screens.effects.stillness import shake

CORRUPT_GLYPHS = "░▒⌀"
GLITCH_GLYPHS = "▓█╳▀▄"
_CORRUPT_INK = mix(VOID, DREAM_LIT, 0.85)
_STATIC = ramp([0x381C38, ROSE], 6)
_FLICKERS_PER_S = 8
# Fear eats at this share of the glyphs near the screen's sides.
_FEAR_FRAYS = 0.035
_SIDES = 0.08
# A glitch can start in each slot of the Golem's timeline, and ends within it.
_SLOT_S = 0.25
_STOCHASTIC = (0.1, 0.3, 0.5, 0.7)
_GLITCH_FRAMES = (13, 6, 2.5, 1)
_GLITCH_ROWS = (7, 3, 1, 1)
_GLITCH_WIDTH = (1, 1, 1, 0.3)
_SHAKES_BELOW = 0.2

_Cells = NDArray[np.intp]


@cached(4)
def _shuffled(size: int) -> _Cells:
    return np.argsort(hashed("cells", 0, np.arange(size)))


@cached(8)
def _blocks(size: int, heavy: bool) -> NDArray[np.uint32]:
    choice = hashed("blocks", 0, np.arange(size)) ** 2
    return glyphs_of(CORRUPT_GLYPHS if heavy else CORRUPT_GLYPHS[0], choice)


@cached(2)
def _corrupted_cells(
    golem: str, spell: int, width: int, height: int, count: int, frayed: int
) -> _Cells:
    size = width * height
    order = _shuffled(width * height)
    cells = (order[: count + frayed] + int(unit_noise(seed_of(golem), spell) * size)) % size
    aside = np.abs(cells[count:] % width / width - 0.5) > 0.5 - _SIDES
    return np.concatenate([cells[:count], cells[count:][aside]])


def _spared(scene: Scene) -> int:
    """Every word about a run is evidence."""
    return SPARED | URGENT if scene.run else SPARED


def corrupt(canvas: Canvas, scene: Scene) -> None:
    size = canvas.glyph.size
    seen = scene.snapshot
    count = round(scene.frailty.corrupt_share * size)
    frayed = round((_FEAR_FRAYS * round(scene.feels("fear")) if scene.distorts else 0.0) * size)
    if seen is None or not count + frayed:
        return
    # Off the beat of the glitches, so that the two are never planned in one frame.
    spell = int(seen.time * _FLICKERS_PER_S + 0.5) if scene.moves and not scene.is_stale else 0
    cells = _corrupted_cells(seen.golem, spell, canvas.width, canvas.height, count, frayed)
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    hit = cells[(glyph.take(cells) != SPACE) & (style.take(cells) & (_spared(scene) | BONE) == 0)]
    glyph[hit] = _blocks(size, scene.frailty.epistemic < 0.4).take(hit)
    ink[hit] = _CORRUPT_INK
    style[hit] = 0


class _Tear(NamedTuple):
    """The picture slips sideways along some rows, and static breaks through it in runs."""

    slipping: _Cells
    slipped_from: _Cells
    broken: _Cells
    glyphs: NDArray[np.uint32]
    inks: Colours


@cached(2)
def _tear(golem: str, slot: int, width: int, height: int, rows: int, columns: int) -> _Tear:
    seed = seed_of(golem + "tear")
    y, start, slip = np.array(
        [
            [int(unit_noise(seed + row, slot * 3 + part) * most) for row in range(rows)]
            for part, most in enumerate((height, width - columns, 9))
        ]
    )[:, :, None]
    x = np.arange(columns) + start
    cells = y * width + x
    luck = hashed(golem + "static", slot, y * width + x // 3) / 0.55
    broken = (luck.ravel() < 1).nonzero()[0]
    whole = (luck.ravel() >= 1).nonzero()[0]
    static = luck.take(broken)
    sources = y * width + (x + 2 + slip) % width
    glyphs = glyphs_of(GLITCH_GLYPHS, static)
    inks = pick(_STATIC, np.modf(static * 7)[0])
    return _Tear(cells.take(whole), sources.take(whole), cells.take(broken), glyphs, inks)


def glitch(canvas: Canvas, scene: Scene) -> None:
    seen = scene.snapshot
    stochastic = scene.frailty.stochastic
    if seen is None or not scene.moves or scene.is_stale:
        return
    slot, within_s = divmod(seen.time, _SLOT_S)
    if random_share(seen.golem + "glitch", int(slot)) >= scene.frailty.glitches_per_s * _SLOT_S:
        return
    if within_s * 60 >= between(stochastic, _STOCHASTIC, _GLITCH_FRAMES):
        return
    if stochastic < _SHAKES_BELOW:
        shake(canvas, 2 if int(within_s * 20) % 2 else -2)
    rows = round(between(stochastic, _STOCHASTIC, _GLITCH_ROWS))
    columns = round(canvas.width * between(stochastic, _STOCHASTIC, _GLITCH_WIDTH))
    tear = _tear(seen.golem, int(slot), canvas.width, max(scene.zones.gut.y, 1), rows, columns)
    glyph, ink, _, style = planes = canvas.planes.reshape(4, -1)
    wordless = (style.take(tear.slipping) | style.take(tear.slipped_from)) & URGENT == 0
    planes[:, tear.slipping[wordless]] = planes.take(tear.slipped_from[wordless], axis=1)
    exposed = style.take(tear.broken) & _spared(scene) == 0
    cells = tear.broken[exposed]
    glyph[cells], ink[cells], style[cells] = tear.glyphs[exposed], tear.inks[exposed], 0
