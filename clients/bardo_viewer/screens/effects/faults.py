"""A failing stochastic clock leaves faults: jagged tears, between which the frame has slipped.

They depend on no time, so they show between glitches and with reduced motion.
"""

from typing import NamedTuple

import numpy as np

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.palette import CLOCK_COLOURS, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes, Indices
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BONE, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.screens.effects.legibility import is_text

# A tear is solid where it crosses the frame, and frays towards its tip.
_ROOT_GLYPHS = "▚▞▚▞▙▜▛▟"
_TIP_GLYPHS = "▚▞▚▞▘▗▝▖"
FAULT_GLYPHS = _ROOT_GLYPHS + _TIP_GLYPHS
_INK = mix(VOID, CLOCK_COLOURS["stochastic"], 0.8)
_OPEN_BELOW_STOCHASTIC = 0.6
_WIDEST_AT_STOCHASTIC = 0.1
_SLIP_COLUMNS = 2
_TOP = 2
_LEAST_ROWS = 4
_GLYPH_INK_AND_STYLE = np.array([[0], [1], [3]])


class _Change(NamedTuple):
    cell: int
    # A slipping cell takes the place of another. A torn cell is its own source.
    source: int
    # Text or one of these styles in any of the watched cells prevents the change.
    watched: tuple[int, int, int]
    styles: int


class _Faults(NamedTuple):
    """These are the changes as columns, with places in the planes. The torn cells come first."""

    places: Indices
    sources: Indices
    watched: Indices
    styles: Codes
    torn: Codes


def _slip(cell: int, inward: int) -> list[_Change]:
    other = cell + inward * _SLIP_COLUMNS
    watched = cell, other, other + inward
    return [_Change(cell, other, watched, KEPT), _Change(other, cell, watched, KEPT)]


def _tear(cell: int, depth: int) -> _Change:
    """A tear crosses the frame, but no other BONE, such as an eye."""
    return _Change(cell, cell, (cell - 1, cell, cell + 1), KEPT | BONE * (depth > _SLIP_COLUMNS))


@cached(4)
def _faults(golem: str, width: int, height: int, area: Rect, severity: float) -> _Faults:
    count = min(2 + 2 * int(severity * 1.9), area.height // 4 * 2)
    pitch = area.height / count
    slips: list[_Change] = []
    tears: list[_Change] = []
    glyphs: list[str] = []
    for edge, inward in ((area.x, 1), (area.right - 1, -1)):
        seed = seed_of(golem + "fault") + inward
        rows = [area.y + int((at + 0.5 * unit_noise(seed, at)) * pitch) for at in range(count)]
        for top, bottom in zip(rows[::2], rows[1::2], strict=True):
            for y in range(top + 1, bottom):
                slips += _slip(y * width + edge, inward)
        for y in rows:
            reach = area.width * (0.05 + 0.1 * severity) * (0.5 + unit_noise(seed, count + y))
            for depth in range(-_SLIP_COLUMNS, _SLIP_COLUMNS + round(reach)):
                if 0 <= (x := edge + inward * depth) < width:
                    tears.append(_tear(y * width + x, depth))
                    choices = _ROOT_GLYPHS if depth <= reach / 2 else _TIP_GLYPHS
                    glyphs.append(choices[int(unit_noise(seed + y, depth + width) * len(choices))])
    cells, sources, watched, styles = map(np.array, zip(*tears, *slips, strict=True))
    planes = _GLYPH_INK_AND_STYLE * (width * height)
    torn = np.array([(ord(glyph), _INK, BONE) for glyph in glyphs], np.uint32)
    return _Faults(
        planes + cells, planes + sources, watched.T.copy(), styles.astype(np.uint32), torn.T.copy()
    )


def open_faults(canvas: Canvas, scene: Scene) -> None:
    if scene.snapshot is None or (reported := scene.snapshot.clocks.stochastic) is None:
        return
    # Near death every clock is felt to fail, but this sign names one, and must not name it wrongly.
    failed = _OPEN_BELOW_STOCHASTIC - max(scene.frailty.stochastic, reported)
    # They keep below the title and above the gut, where markers show.
    if failed <= 0 or scene.zones.limbs.empty or (rows := scene.zones.gut.y - _TOP) < _LEAST_ROWS:
        return
    severity = coarse(min(failed / (_OPEN_BELOW_STOCHASTIC - _WIDEST_AT_STOCHASTIC), 1), 8)
    area = Rect(scene.frame.x, _TOP, scene.frame.width, rows)
    faults = _faults(scene.golem, canvas.width, canvas.height, area, severity)
    taken = canvas.style.take(faults.watched) & faults.styles
    taken |= is_text(canvas.glyph.take(faults.watched))
    free = (np.bitwise_or.reduce(taken) == 0).nonzero()[0]
    planes = canvas.planes.ravel()
    values = planes.take(faults.sources)
    values[:, : faults.torn.shape[1]] = faults.torn
    planes[faults.places.take(free, axis=1)] = values.take(free, axis=1)
