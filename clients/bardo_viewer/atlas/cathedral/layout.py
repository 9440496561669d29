"""The Data Cathedral's architecture, which depends on the size of the screen alone."""

from typing import NamedTuple

import numpy as np

from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.draw.array_types import Bytes, Codes, Indices, Mask, as_bytes
from bardo_viewer.draw.stipple import dot_offsets, glyphs_of_dots, stipple_thresholds
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect

# The width of a figure, and how many a column scrolls through.
FIGURE = 7
TAPE_ROWS = 48
# The rows from one run of figures to the next. Each divides the tape.
PERIODS = 12, 16, 24
SHADES = 20
AIR_LEVELS = 20
AIR_BEARINGS = 32
_HORIZON = 0.63
_RECEDES = 0.74
# The far wall's arch, by the view's height; and a pier's height, by half its arch's width.
_APSE = 0.195
_PIER = 0.72


class Lanes(NamedTuple):
    """These are the lanes in which the Cathedral's figures fall."""

    # For each lane.
    start: Floats
    pace: Floats
    # Which of the periods its runs of figures have.
    period: Indices
    lot: Floats
    # For each cell in any of them.
    cell: Indices
    lane: Indices
    row: Indices
    place: Indices
    light: Floats


class CathedralLayout(NamedTuple):
    """The layout holds the Cathedral's architecture for one size of screen."""

    horizon: int
    window: Rect
    organ: Rect
    # For each cell: the arches' glyph, its nearness in 0..255, and its place among the air's tints.
    ribs: Codes
    reach: Indices
    air: Indices
    # For the floor's dots: the rank and the file of the tile, and whether there is one.
    ranks: Floats
    files: Bytes
    paved: Bytes
    sheen: Indices
    lanes: Lanes


def _arch_through(across: Floats, up: Floats) -> Floats:
    """Give half the width of the pointed arch that passes through each place, all sharing a
    base.
    """
    # Each side of its head is an arc about the opposite pier's top: (x+s)² + (y-ps)² = (2s)².
    a = 3 - _PIER**2
    b = across - _PIER * up
    headed = (b + np.sqrt(b**2 + a * (across**2 + up**2))) / a
    return np.asarray(np.where(up > _PIER * across, headed, across), np.float32)


@cached(2)
def build_layout(width: int, height: int) -> CathedralLayout:
    horizon = int(height * _HORIZON)
    across, down = dot_offsets(width, height)
    up = (horizon + 0.5 - height / 2) * 4 - down
    apse = max(min(_APSE * height * 4, width * 0.3), 1)
    # What stands on the floor is mirrored in it, and nearer piers stand lower.
    size = _arch_through(np.abs(across) + 0 * up, np.maximum(up, 0) + 0 * across) + 0.01
    bays = np.log(size / apse) / -np.log(_RECEDES)
    is_floor = -up > (size - apse) * 0.5 * (height - horizon) * 4 / max(width * 0.55, 1)
    is_floor &= up < 0
    past = (bays - np.floor(bays)) * size * -np.log(_RECEDES)
    moulding = (
        (past < 1.1) | (np.abs(past - size * 0.028) < 0.5) | (np.abs(past - size * 0.065) < 0.5)
    )
    stone = (past < size * 0.065) & (stipple_thresholds(width, height) < 40)
    ribs = (moulding | stone) & (bays >= 0) & ~is_floor

    nearness = size.mean(axis=2) / max(width, apse + 1)
    within = (bays % 1).mean(axis=2)
    floor = is_floor.mean(axis=2) > 0.5
    is_apse = bays.mean(axis=2) < 0
    x, y = across.mean(axis=2), up.mean(axis=2)
    light = np.where(
        is_apse, 0.36, (0.25 + 0.75 * (1 - within) ** 2) * 0.85 * np.exp(-1.3 * nearness)
    )
    # Shafts fall from the window, and the floor gives them back.
    above = apse * 1.28
    shafts = np.cos(np.arctan2(x, above - y) * (height // 4)) ** 2 * np.exp(
        -np.hypot(x, above - y) / (3 * apse)
    )
    pool = np.exp(-((x / (apse - y * 0.9 + 1e-3 + 2 * np.maximum(y, 0))) ** 2)) * np.exp(
        np.minimum(y, 0) / (3 * apse)
    )
    light = np.where(floor, 0.12 + 0.6 * pool, light) + 0.3 * shafts * (y < above)
    bearing = np.linspace(0, AIR_BEARINGS - 1, width).round().astype(np.intp)
    air = bearing * AIR_LEVELS + np.clip(light * AIR_LEVELS, 0, AIR_LEVELS - 1).astype(np.intp)

    below = slice(horizon + 1, None)
    depth = np.maximum(-up[below], 0) + apse * 0.35
    files = (np.abs(across) / depth * 16).astype(np.intp).astype(np.uint8)
    sheen = ((0.12 + 0.4 * pool[below]) * SHADES).astype(np.intp)
    paved = is_floor[below] & (np.arange(8) % 3 == 0)[[0, 1, 3, 0, 1, 3, 1, 1]]

    rows = int(apse * 0.35)
    rows -= rows and not rows % 2
    window = Rect(width // 2 - rows, round(horizon + 0.5 - above / 4 - rows / 2), 2 * rows, rows)
    pipes = max(horizon - window.bottom, 0)
    organ = Rect(width // 2 - int(apse * 0.4), horizon - pipes, int(apse * 0.4) * 2 + 1, pipes)
    return CathedralLayout(
        horizon,
        window,
        organ,
        glyphs_of_dots(ribs),
        as_bytes(nearness).astype(np.intp),
        air,
        apse * 9 / depth[:, 0, :],
        files,
        paved.view(np.uint8),
        sheen,
        _lanes(~floor & ~is_apse & (past > size * 0.075).all(axis=2), nearness),
    )


def _lanes(open_air: Mask, nearness: Floats) -> Lanes:
    """Figures fall between the arches: whole ones close by, and single digits farther off."""
    width = open_air.shape[1]
    aside = np.abs(np.arange(width) - (width - 1) / 2).astype(np.intp)
    is_right, is_near = np.arange(width) >= width / 2, aside >= (far := int(width * 0.27))
    group, within = np.divmod(aside - far, FIGURE + 1)
    lane = np.where(is_near, far + group, aside) * 2 + is_right
    place = np.where(is_right, within - 1, FIGURE - within)
    place = np.where(is_near, place, FIGURE - 1 - aside // 2 % 2)
    is_lane = np.where(is_near, within > 0, aside % 2 == 0)
    start, pace, period, lot = hashed("lanes", 0, np.arange(8 * width + 8)).reshape(4, -1)
    near = np.arange(len(pace)) // 2 >= far
    row, column = np.nonzero(open_air & is_lane)
    return Lanes(
        start.astype(np.float64) * TAPE_ROWS,
        (0.5 + pace.astype(np.float64)) * np.where(near, 1.2, 0.7),
        (period * len(PERIODS)).astype(np.intp),
        lot,
        row * width + column,
        lane.take(column),
        row % TAPE_ROWS,
        place.take(column),
        np.minimum(0.62 + 0.6 * nearness[row, column], 1),
    )
