"""The scenery of a near death: the shaft, the light at its end, and the river."""

import numpy as np

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.palette import BONE, DREAM, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Bytes, Indices, as_bytes, turn_as_byte
from bardo_viewer.draw.geometry import REACH, shaft_of
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.draw.stipple import dot_offsets, fill_area, glyphs_of_dots, stipple_thresholds
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp, scaled

_WHITE = 0xF4ECDC


def draw_shaft(
    canvas: Canvas, area: Rect, colour: int, travelled: float, mouth: float, core: float
) -> None:
    """Rings pass outward as `travelled` grows. It is dark beyond `mouth`, and lit in its `core`."""
    size = (area.width, area.height)
    mouth = coarse(mouth, 128)
    behind = shaft_of(*size).depth - turn_as_byte(travelled)
    ink, canvas.paper[area.cells] = _shaft_light(*size, colour, mouth, coarse(core, 256))
    wakes = _open_wakes(*size, min(int(mouth * 255), 255))
    fill_area(canvas, area, glyphs_of_dots(behind < wakes), ink)


@cached(2)
def _wakes(width: int, height: int) -> Bytes:
    """Say how far behind a ring each dot still shows: on its line, or in the spray after it."""
    spray = np.uint8(70) - np.minimum(stipple_thresholds(width, height), 70)
    return np.maximum(shaft_of(width, height).line, spray)


@cached(2)
def _open_wakes(width: int, height: int, mouth: int) -> Bytes:
    return _wakes(width, height) * (shaft_of(width, height).reach < mouth)


@cached(4)
def _shaft_light(
    width: int, height: int, colour: int, mouth: float, core: float
) -> tuple[Colours, Colours]:
    """Give ink and paper."""
    cells = shaft_of(width, height).cells
    within = np.clip((mouth - REACH) * 5, 0, 1)
    centre = np.exp(-REACH / (core * 0.6 + 0.01))
    light = (0.3 + 0.6 * np.sin(np.minimum(REACH * 4, 2.6))) * within + centre
    ink = pick(fade_ramp(VOID, colour, 1, 12), light).take(cells)
    glow = (0.2 * (1 - REACH) ** 2 + 0.8 * centre) * within
    return ink, pick(fade_ramp(VOID, colour, 0.7, 40), glow).take(cells)


def draw_light(canvas: Canvas, area: Rect, size: float, seconds: float, colour: int = BONE) -> None:
    """Draw a point of light, whose rays stream outward."""
    size = max(coarse(size, 256), 1 / 256)
    length = min(size * 2.2 + 0.12, 1.0)
    phase, streams = _rays(area.width, area.height, max(round(length * 2), 1))
    rays = phase - turn_as_byte(seconds * 0.4) < streams
    rays &= shaft_of(area.width, area.height).reach < int(length * 255)
    ink, canvas.paper[area.cells] = _halo(area.width, area.height, size, length, colour)
    fill_area(canvas, area, glyphs_of_dots(rays), ink)


@cached(4)
def _rays(width: int, height: int, stretch: int) -> tuple[Bytes, Bytes]:
    """Give each dot's place in the stream, and for how much of that it shows."""
    shaft = shaft_of(width, height)
    reaches = (shaft.ray >> 1) + np.uint8(40) > shaft.reach // np.uint8(stretch)
    phase = (shaft.depth >> 2) + shaft.ray * np.uint8(37)
    return phase, (reaches & (shaft.ray > 165)) * np.uint8(120)


@cached(2)
def _halo(
    width: int, height: int, size: float, length: float, colour: int
) -> tuple[Colours, Colours]:
    """Give ink and paper."""
    cells = shaft_of(width, height).cells
    glow = 1 / (1 + (REACH / (size * 0.42)) ** 2) * (1 - REACH**2)
    papers = ramp(
        [VOID, mix(VOID, mix(colour, DREAM, 0.3), 0.42), mix(VOID, colour, 0.85), _WHITE], 64
    )
    shine = glow + 0.45 * np.maximum(1 - REACH / length, 0) + 0.06
    return pick(papers, shine).take(cells), pick(papers, glow).take(cells)


@cached(2)
def _water(width: int, height: int) -> tuple[Bytes, Bytes, Bytes, Indices]:
    """Give two swells that cross, their crests' width, and the light that each cell gives back."""
    across, down = dot_offsets(width, height)
    near = (down + height * 2) / (height * 4) + 0.09
    aside = across / (width * near)
    swell = 4.5 / near + 0.22 * np.sin(aside * 9 + 3 / near) + 0.1 * np.sin(aside * 23)
    chop = aside * 5 + np.sin(9 / near) * 2
    path = np.exp(-((across / (width * (0.1 + 0.3 * near))) ** 2))
    crest = as_bytes(0.1 + 0.26 * path)
    shine = as_bytes((path * (1.05 - 0.75 * near)).mean(axis=2) * 0.85 + 0.12)
    one, other = ((wave * 256).astype(np.int32).astype(np.uint8) for wave in (swell, chop))
    return one, other, crest, shine.astype(np.intp)


def draw_river(canvas: Canvas, area: Rect, shore: int, seconds: float, colour: int) -> None:
    """Draw the line that is not to be crossed, and the water on this side of it."""
    if (rows := area.bottom - shore - 1) < 0:
        return
    size = area.width, area.height // 2 + 1
    swell, chop, crest = (part[:rows] for part in _water(*size)[:3])
    ink, paper, line = _water_light(*size, colour)
    water = Rect(0, shore + 1, area.width, len(swell))
    lit = (swell + turn_as_byte(seconds * 0.5) < crest) & (chop + turn_as_byte(seconds * 0.2) < 190)
    fill_area(canvas, water, glyphs_of_dots(lit), ink[:rows])
    canvas.paper[water.cells] = paper[:rows]
    canvas.glyph[shore], canvas.ink[shore] = ord("━"), line


@cached(2)
def _water_light(width: int, height: int, colour: int) -> tuple[Colours, Colours, Colours]:
    """Give its ink, its paper, and the ink of its shore."""
    shine = _water(width, height)[3]
    inks = ramp([mix(VOID, DREAM, 0.4), mix(DREAM, colour, 0.4), colour, _WHITE], 16)
    papers = ramp([VOID, mix(VOID, DREAM, 0.28), mix(VOID, colour, 0.36)], 24)
    line = pick(inks, 0.45 + 0.7 * (1 - np.abs(np.linspace(-1, 1, width))))
    return pick(inks, REACH).take(shine), pick(papers, REACH).take(shine), line


def fade(canvas: Canvas, scene: Scene, area: Rect, left: float) -> None:
    if left < 1 and scene.moves:
        canvas.ink[area.cells] = scaled(canvas.ink[area.cells], max(round(left, 1), 0))
        paper = scaled(canvas.paper[area.cells], max(round(left, 1), 0))
        canvas.paper[area.cells] = np.maximum(paper, VOID)
