"""The land behind each stage of sleep: one fixed relief, through which contours and light move."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.cache_keys import Turn
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.draw.array_types import Bytes
from bardo_viewer.draw.light import edge_fade, light_area, packed, unpacked
from bardo_viewer.draw.stipple import stamp_behind
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, ramp

_HUES = 16
_LIGHTS = 8
_STEPS_PER_S = 10
# In a cycle.
_CONTOURS = 8
# Strips of the land take their steps in turn, so that no frame draws or sends it all.
# Of each six frames, they leave the sleeper its own two.
_LEADS = [1 - (turn + later - 0.5) / 6 for later in (0, 3) for turn in (Turn.WATER, Turn.AIR)]
_STRIPS = len(_LEADS)
_SURVEYS_PER_S = 20
_Place = tuple[int, int, tuple[int, int]]


class Landscape(NamedTuple):
    """A landscape is the relief and the light behind one stage of sleep."""

    # From a place, in half-heights from the sleeper, to a height in cycles of its colours.
    relief: Callable[[Floats, Floats], Floats]
    # How much of it is lit at a place, in 0..1.
    light: Callable[[Floats, Floats], Floats]
    colours: list[int]
    cycles_per_s: float
    glow: float


def _distance(x: Floats, y: Floats) -> Floats:
    """Measure distances, several times quicker than `hypot` does."""
    return np.sqrt(x * x + y * y)


def _melting(x: Floats, y: Floats) -> Floats:
    """Draw phosphenes that close in, and run like wax."""
    drip = (0.5 + 0.5 * np.sin(9 * x + 2 * np.sin(4 * x))) ** 3
    return np.asarray(0.8 * _distance(x, y - 0.33 * drip * np.clip(y + 1.1, 0, 1.6)))


def _slow_waves(x: Floats, y: Floats) -> Floats:
    swell = 0.13 * np.sin(1.9 * x + 2 * y) + 0.05 * np.sin(4.3 * x - 3 * y)
    return np.asarray(0.8 * (y + swell * (1.2 + y) - 0.35 * y * np.exp(-1.5 * (x * x + y * y))))


def _kaleidoscope(x: Floats, y: Floats) -> Floats:
    """Draw the spirals and cobwebs that a disordered visual cortex makes by itself."""
    depth = np.log(_distance(x, y) + 0.12)
    turn = np.arctan2(y, x)
    return np.asarray(
        0.75 * depth + 0.2 * np.sin(6 * turn + 4 * depth) + 0.09 * np.sin(10 * turn - 7 * depth)
    )


def _crystal(x: Floats, y: Floats) -> Floats:
    return 0.7 * np.maximum(np.abs(y), 0.866 * np.abs(x) + 0.5 * np.abs(y))


def _sunrise(x: Floats, y: Floats) -> Floats:
    return np.asarray(0.55 * _distance(0.75 * x, y - 1.3))


def _around(x: Floats, y: Floats) -> Floats:
    distance = _distance(x, y + 0.1)
    return np.asarray(np.clip((distance - 0.5) * 3, 0, 1) * np.clip(1.4 - 0.35 * distance, 0.3, 1))


def _from_below(x: Floats, y: Floats) -> Floats:
    return np.asarray(_around(x, y) ** 0.5 * np.clip(0.55 + 0.5 * y, 0, 1))


LANDS = {
    "onset": Landscape(_melting, _around, [0x584090, 0xB070B0, 0x383070, 0x584090], -0.16, 0.2),
    "nrem": Landscape(_slow_waves, _from_below, [0x1C2C88, 0x4878E0, 0x1C2C88], 0.07, 0.3),
    "rem": Landscape(
        _kaleidoscope,
        _around,
        [0xFF38B0, 0xFF6078, 0x9838FF, 0x3058FF, 0x20D8D8, 0x6048FF, 0xFF38B0],
        0.2,
        0.24,
    ),
    "integration": Landscape(_crystal, _around, [0x484058, 0xC8B890, 0x484058], -0.08, 0.1),
    "return": Landscape(_sunrise, _from_below, [0xC06078, 0xF0B070, 0xC06078], 0.1, 0.26),
}


class _Survey(NamedTuple):
    # For each dot, in 256ths of the way between contours: its height, and for how long one shows.
    dots: Bytes
    lasts: Bytes
    # For each cell: its height in 256ths of a cycle, and its light.
    cells: Bytes
    light: Bytes


@cached(2 * len(LANDS) * _STRIPS)
def _land_heights(stage: str, place: _Place, strip: int) -> _Survey:
    width, height, clearing = place
    top, bottom = (height * edge // _STRIPS for edge in (strip, strip + 1))
    x, y = _dot_places(place)
    y = y[4 * top : 4 * bottom + 1]
    # Fewer contours in a small window, where they would run together.
    cycles = LANDS[stage].relief(x, y) * min(max(height / 28, 0.6), 1.3)
    dots = np.floor(cycles * 256).astype(np.int32).astype(np.uint8)
    x, y = x[1::2], y[2::4]
    light = LANDS[stage].light(x, y) * edge_fade(width, height)[top:bottom]
    light *= (1.1 - y**6) / 1.1 * (_LIGHTS - 0.01)
    # Beside the clearing there are words to be read.
    columns = np.arange(width)
    light *= np.clip(0.6 + np.minimum(columns - clearing[0], clearing[1] - columns) / 14, 0.5, 1)
    lit, (heights, lasts) = light.astype(np.uint8), _crossings(dots)
    lasts *= (lit > 0).repeat(8).reshape(lasts.shape)
    return _Survey(heights, lasts, dots[2::4, 1::2].copy(), lit)


def _crossings(dots: Bytes) -> tuple[Bytes, Bytes]:
    """A dot shows while a contour lies between it and the next one down, or the next one across."""
    here = dots[:-1, :-1]
    below, beside = ((one - here).view(np.int8) for one in (dots[1:, :-1], dots[:-1, 1:]))
    rise = np.maximum(np.maximum(below, beside), 0).view(np.uint8)
    span = rise - np.minimum(np.minimum(below, beside), 0).view(np.uint8)
    lasts = np.minimum(span * np.uint16(_CONTOURS), 255, dtype=np.uint16).astype(np.uint8)
    return _by_cell((here + rise) * np.uint8(_CONTOURS)), _by_cell(lasts)


def _by_cell(dots: Bytes) -> Bytes:
    """Reorder dots so that each cell's eight are in a run, in reading order."""
    pairs = dots.view(np.uint16).reshape(-1, 4, dots.shape[1] // 2)
    return np.ascontiguousarray(pairs.transpose(0, 2, 1)).view(np.uint8).reshape(-1, 8)


def _dot_places(place: _Place) -> tuple[Floats, Floats]:
    width, height, clearing = place
    x = (np.arange(width * 2 + 1, dtype=np.float32) - sum(clearing)) / (height * 2)
    return x, np.arange(height * 4 + 1, dtype=np.float32)[:, None] / (height * 2) - 1


@cached(2)
def _spread_order(place: _Place) -> Floats:
    """As one stage gives way to another, the new one spreads from the sleeper in this order."""
    x, y = _dot_places(place)
    distance = _distance(x[1::2], y[2::4])
    grain = hashed("dusk", 0, np.arange(distance.size)).reshape(distance.shape)
    return np.asarray(0.75 * distance / distance.max() + 0.15 * grain)


@cached(len(LANDS))
def _colour_tables(stage: str) -> Colours:
    """Give inks and glows, for a hue in a byte's upper half and a light in its lower."""
    land = LANDS[stage]
    lights = np.resize(np.linspace(0, 1, _LIGHTS), 256 // _HUES)
    hues = unpacked(ramp(land.colours, _HUES))[:, None] * lights[:, None]
    return np.array([packed(hues * 1.25).ravel(), packed(hues * land.glow).ravel()])


@cached(3 * _STRIPS)
def _strip(stage: str, place: _Place, strip: int, shift: int) -> NDArray[np.uint32]:
    """Give its glyphs, inks and lights."""
    dots, lasts, cells, light = _land_heights(stage, place, strip)
    planes, (inks, glows) = np.empty((3, *cells.shape), np.uint32), _colour_tables(stage)
    bits = np.packbits(dots - np.uint8(shift * _CONTOURS % 256) < lasts, bitorder="little")
    # A contour lies in the middle of a hue, so that it has one colour along its length.
    shade = (cells - np.uint8((shift - 8) % 256) & 0xF0 | light).astype(np.intp)
    planes[0] = braille.GLYPHS_IN_ORDER.take(bits).reshape(cells.shape)
    planes[1], planes[2] = inks.take(shade), glows.take(shade)
    return planes


def _view(stage: str, place: _Place, time: float) -> NDArray[np.uint32]:
    steps = time % 1000 * _STEPS_PER_S
    pace = LANDS[stage].cycles_per_s
    shifts = [int(int(steps + lead) / _STEPS_PER_S * pace * 256) % 256 for lead in _LEADS]
    return _joined(stage, place, *shifts)


@cached(2)
def _joined(stage: str, place: _Place, *shifts: int) -> NDArray[np.uint32]:
    return np.concatenate([_strip(stage, place, *one) for one in enumerate(shifts)], axis=1)


def _prepare(place: _Place, time: float) -> None:
    """Prepare a strip of land at each step of the air, so that no stage has to make all of its
    own.
    """
    step = round((time - Turn.AIR.began_before(time, _SURVEYS_PER_S)) * _SURVEYS_PER_S)
    land, strip = divmod(step % (len(LANDS) * _STRIPS), _STRIPS)
    _land_heights(stage := [*LANDS][land], place, strip)
    _colour_tables(stage)
    _spread_order(place)


def draw_land(
    canvas: Canvas, area: Rect, clearing: tuple[int, int], weights: dict[str, float], time: float
) -> None:
    """`weights` are in the order of the night, and what they lack of 1 is waking."""
    shown = None
    place = (area.width, area.height, clearing)
    _prepare(place, time)
    # Only the two that weigh most: a third is the last of a stage long gone.
    strongest = sorted(weights, key=weights.__getitem__)[-2:]
    for stage in (name for name in weights if name in strongest and weights[name] > 0.1):
        view = _view(stage, place, time)
        reached = sum(weights.values()) if shown is None else weights[stage]
        if reached < 0.9:
            is_reached = _spread_order(place) < reached
            view = view * is_reached if shown is None else np.where(is_reached, view, shown)
        shown = view
    if shown is not None:
        stamp_behind(canvas, area, shown[0], shown[1])
        light_area(canvas, area, shown[2])
