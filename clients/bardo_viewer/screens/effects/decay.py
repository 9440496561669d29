"""Failing clocks corrupt glyphs and tear the picture, wherever `legibility.py` lets them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.clock_costs import between
from bardo_viewer.body.noise import glyphs_of, hashed, random_share
from bardo_viewer.body.palette import DREAM_LIT, ROSE, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Mask
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.screens.effects.legibility import out_of_reach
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
_SHAKE_COLUMNS = 2
_LOTS = 60_000
_STATIC_STARTS = 4096

_Cells = NDArray[np.intp]


@cached(4)
def _lots(size: int) -> NDArray[np.uint16]:
    """Give each cell a lot, twice over, so that a spell needs only a slice."""
    ranks = np.argsort(np.argsort(hashed("cells", 0, np.arange(size))))
    return np.tile((ranks * _LOTS // size).astype(np.uint16), 2)


@cached(2)
def _sides(width: int, height: int) -> Mask:
    return np.tile(np.abs(np.arange(width) / width - 0.5) > 0.5 - _SIDES, height)


@cached(8)
def _blocks(size: int, heavy: bool) -> NDArray[np.uint32]:
    choice = hashed("blocks", 0, np.arange(size)) ** 2
    return glyphs_of(CORRUPT_GLYPHS if heavy else CORRUPT_GLYPHS[0], choice)


def corrupt(canvas: Canvas, scene: Scene) -> None:
    size = canvas.glyph.size
    seen = scene.snapshot
    share = scene.frailty.corrupt_share
    frayed = _FEAR_FRAYS * round(scene.feels("fear")) if scene.distorts else 0.0
    if seen is None or not share + frayed:
        return
    # Off the beat of the glitches, so that the two never change in one frame.
    spell = int(seen.time * _FLICKERS_PER_S + 0.5) if scene.moves and not scene.is_stale else 0
    lots = _lots(size)[size - int(random_share(seen.golem, spell) * size) :][:size]
    struck = lots < round(share * _LOTS)
    if frayed:
        struck |= (lots < round((share + frayed) * _LOTS)) & _sides(canvas.width, canvas.height)
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    struck &= glyph != SPACE
    hit = (struck & ~out_of_reach(canvas, scene.frailty.spares_words, BONE)).nonzero()[0]
    glyph[hit] = _blocks(size, scene.frailty.epistemic < 0.4).take(hit)
    ink[hit] = _CORRUPT_INK
    style[hit] = 0


class _Tear(NamedTuple):
    """The picture slips sideways along some rows, and static breaks through it in runs."""

    cells: _Cells
    slipped_from: _Cells
    is_broken: Mask
    glyphs: NDArray[np.uint32]
    inks: Colours


@cached(2)
def _static(width: int) -> tuple[Mask, NDArray[np.uint32], Colours]:
    """Give a long ribbon of static, from which each tear cuts its own piece."""
    luck = hashed("static", 0, np.arange(_STATIC_STARTS + max(_GLITCH_ROWS) * width) // 3) / 0.55
    return luck < 1, glyphs_of(GLITCH_GLYPHS, luck), pick(_STATIC, np.modf(luck * 7)[0])


@cached(2)
def _tear(golem: str, slot: int, width: int, height: int, rows: int, columns: int) -> _Tear:
    seed = seed_of(golem + "tear")
    places = []
    for row in range(rows):
        y, rest = divmod(unit_noise(seed + row, slot) * height, 1)
        slip, rest = divmod(rest * 9, 1)
        first = int(y) * width + int(rest * (width - columns))
        places.append((first, first + 2 + int(slip)))
    cells, sources = (np.array(places).T[:, :, None] + np.arange(columns)).reshape(2, -1)
    start = int(unit_noise(seed - 1, slot) * _STATIC_STARTS)
    piece = slice(start, start + len(cells))
    is_broken, glyphs, inks = _static(width)
    sources = np.minimum(sources, width * height - 1)
    return _Tear(cells, sources, is_broken[piece], glyphs[piece], inks[piece])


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
    rows = round(between(stochastic, _STOCHASTIC, _GLITCH_ROWS))
    columns = round(canvas.width * between(stochastic, _STOCHASTIC, _GLITCH_WIDTH))
    tear = _tear(seen.golem, int(slot), canvas.width, max(scene.zones.gut.y, 1), rows, columns)
    glyph, ink, _, style = planes = canvas.planes.reshape(4, -1)
    spared = out_of_reach(canvas, scene.frailty.spares_words)
    # Words stay put: on a slow link they would all have to be sent twice.
    firm = spared | (style & URGENT != 0)
    if stochastic < _SHAKES_BELOW:
        shake(canvas, firm, _SHAKE_COLUMNS if int(within_s * 20) % 2 else -_SHAKE_COLUMNS)
    held = firm.take(tear.cells) | firm.take(tear.slipped_from) | tear.is_broken
    slipping = (~held).nonzero()[0]
    planes[:, tear.cells.take(slipping)] = planes.take(tear.slipped_from.take(slipping), axis=1)
    broken = (tear.is_broken & ~spared.take(tear.cells)).nonzero()[0]
    cells = tear.cells.take(broken)
    glyph[cells] = tear.glyphs.take(broken)
    ink[cells] = tear.inks.take(broken)
    style[cells] = 0
