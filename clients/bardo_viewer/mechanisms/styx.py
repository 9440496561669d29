"""The scenery of a near death: the shaft, the light at its end, and the river."""

from functools import lru_cache

import numpy as np

from bardo_viewer.body.palette import BONE, DREAM, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.mechanisms import radiance
from bardo_viewer.mechanisms.radiance import REACH, Bytes, Indices, byte, fading
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp, scaled

_WHITE = 0xF4ECDC


def draw_shaft(
    canvas: Canvas, area: Rect, colour: int, travelled: float, mouth: float, core: float
) -> None:
    """Rings pass outward as `travelled` grows. It is dark beyond `mouth`, and lit in its `core`."""
    shaft = radiance.well(area.width, area.height)
    behind = shaft.depth - byte(travelled)
    wake = radiance.grain(area.width, area.height) < np.uint8(70) - np.minimum(behind, 70)
    open_to = shaft.reach < min(int(mouth * 255), 255)
    canvas.glyph[area.cells] = radiance.dotted(((behind < shaft.line) | wake) & open_to)
    within = np.clip((mouth - REACH) * 5, 0, 1)
    centre = np.exp(-REACH / (core * 0.6 + 0.01))
    light = (0.3 + 0.6 * np.sin(np.minimum(REACH * 4, 2.6))) * within + centre
    canvas.ink[area.cells] = pick(fading(VOID, colour, 1, 12), light).take(shaft.cells)
    glow = (0.2 * (1 - REACH) ** 2 + 0.8 * centre) * within
    canvas.paper[area.cells] = pick(fading(VOID, colour, 0.7, 40), glow).take(shaft.cells)


def draw_light(canvas: Canvas, area: Rect, size: float, seconds: float, colour: int = BONE) -> None:
    """A point of light, whose rays stream outward."""
    shaft = radiance.well(area.width, area.height)
    length = min(size * 2.2 + 0.12, 1.0)
    reaches = (shaft.ray >> 1) + np.uint8(40) > shaft.reach // np.uint8(max(round(length * 2), 1))
    streaming = (shaft.depth >> 2) + shaft.ray * np.uint8(37) - byte(seconds * 0.4) < 120
    rays = (shaft.ray > 165) & reaches & streaming & (shaft.reach < int(length * 255))
    canvas.glyph[area.cells] = radiance.dotted(rays)
    glow = 1 / (1 + (REACH / (size * 0.42)) ** 2) * (1 - REACH**2)
    papers = ramp(
        [VOID, mix(VOID, mix(colour, DREAM, 0.3), 0.42), mix(VOID, colour, 0.85), _WHITE], 64
    )
    canvas.paper[area.cells] = pick(papers, glow).take(shaft.cells)
    shine = glow + 0.45 * np.maximum(1 - REACH / length, 0) + 0.06
    canvas.ink[area.cells] = pick(papers, shine).take(shaft.cells)


@lru_cache(maxsize=2)
def _water(width: int, height: int) -> tuple[Bytes, Bytes, Bytes, Indices]:
    """Two swells that cross, how wide their crests are, and how much light each cell gives back."""
    across, down = radiance.places(width, height)
    near = (down + height * 2) / (height * 4) + 0.09
    aside = across / (width * near)
    swell = 4.5 / near + 0.22 * np.sin(aside * 9 + 3 / near) + 0.1 * np.sin(aside * 23)
    chop = aside * 5 + np.sin(9 / near) * 2
    path = np.exp(-((across / (width * (0.1 + 0.3 * near))) ** 2))
    crest = radiance.as_bytes(0.1 + 0.26 * path)
    shine = radiance.as_bytes((path * (1.05 - 0.75 * near)).mean(axis=2) * 0.85 + 0.12)
    one, other = ((wave * 256).astype(np.int32).astype(np.uint8) for wave in (swell, chop))
    return one, other, crest, shine.astype(np.intp)


def draw_river(canvas: Canvas, area: Rect, shore: int, seconds: float, colour: int) -> None:
    """The line that is not to be crossed, and the water on this side of it."""
    if (rows := area.bottom - shore - 1) < 0:
        return
    swell, chop, crest, shine = (part[:rows] for part in _water(area.width, area.height // 2 + 1))
    water = Rect(0, shore + 1, area.width, len(shine)).cells
    lit = (swell + byte(seconds * 0.5) < crest) & (chop + byte(seconds * 0.2) < 190)
    canvas.glyph[water] = radiance.dotted(lit)
    inks = ramp([mix(VOID, DREAM, 0.4), mix(DREAM, colour, 0.4), colour, _WHITE], 16)
    canvas.ink[water] = pick(inks, REACH).take(shine)
    papers = ramp([VOID, mix(VOID, DREAM, 0.28), mix(VOID, colour, 0.36)], 24)
    canvas.paper[water] = pick(papers, REACH).take(shine)
    canvas.glyph[shore] = ord("━")
    toward = 1 - np.abs(np.linspace(-1, 1, area.width))
    canvas.ink[shore] = pick(inks, 0.45 + 0.7 * toward)


def fade(canvas: Canvas, scene: Scene, area: Rect, left: float) -> None:
    if left < 1 and scene.moves:
        canvas.ink[area.cells] = scaled(canvas.ink[area.cells], max(round(left, 1), 0))
        paper = scaled(canvas.paper[area.cells], max(round(left, 1), 0))
        canvas.paper[area.cells] = np.maximum(paper, VOID)
