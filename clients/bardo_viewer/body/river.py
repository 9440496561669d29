"""What the signals add to the gut's water: the river, its banks, and the two lights."""

import numpy as np

from bardo_viewer.body.inks import COOL, WARM
from bardo_viewer.body.noise import Floats, lots
from bardo_viewer.body.palette import ASH
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import BOLD, BONE, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp
from bardo_viewer.paint.typeset import sign

BANKS, LIGHTS = "⟩⟨", "◖◗"
_RIVER, _FOAM = 0x5888A8, 0xC8E8F0
# Each step of the current repaints the river.
_STEPS_PER_S = 8
_NARROWS_BY = 0.45


def shores(scene: Scene, area: Rect, centre: int) -> tuple[int, int]:
    """The water's first column and the one after its last. Danger draws both to the centre."""
    drawn_in = _NARROWS_BY * scene.shows("contraction")
    return (
        area.x + round((centre - area.x) * drawn_in),
        area.right - round((area.right - centre) * drawn_in),
    )


def draw_river(canvas: Canvas, scene: Scene, area: Rect, stirred: Floats) -> None:
    """From a thread to a flood. It gives way wherever a marker has `stirred` the water."""
    flood, room = round(scene.shows("river") * 16) / 16, area.height * 4 - 5
    count = 1 + round(flood * room * 0.6)
    x = np.arange(area.width * 2, dtype=np.float32)
    flow = int(scene.shimmer * _STEPS_PER_S) % 100_000
    across = np.linspace(-1, 1, count, dtype=np.float32)[:, None] * (count > 1)
    lag, pace = lots(scene.golem + "river", 32)[:2, :count, None]
    bends = np.sin(x / 31 + 1) * 0.7 + np.sin(x / 13) * 0.3
    taper = np.sqrt(np.minimum(np.minimum(x, x[::-1]) / 40, 1))
    half = flood * room * (0.38 + 0.08 * np.sin(x / 23)) * taper
    y = 4.5 + room / 2 + bends * room * (0.2 - 0.12 * flood) + across * half
    streak = np.sin((x - flow * np.floor(2 + 3 * pace)) / (5 + 5 * lag) + 40 * lag)
    y = y + streak * 0.6 * flood
    light = (0.55 + 0.35 * flood) * (1 - 0.4 * across**2) + 0.16 * streak
    light = light * ((streak > -0.55) | (count == 1)) * (stirred < 0.12)
    glyphs, lit = braille.scatter(
        np.broadcast_to(x, y.shape).ravel(), y.ravel(), light.ravel(), area.width, area.height
    )
    void, (deep, foam) = scene.tones.void, (ASH, ASH) if scene.is_stale else (_RIVER, _FOAM)
    canvas.stamp(area, glyphs, pick(ramp([mix(void, deep, 0.4), deep, foam], 6), lit))
    middle = np.abs(np.arange(area.height)[:, None] * 4 + 2 - y.mean(axis=0)[::2])
    sheen = np.clip(1 - middle / (half[::2] + 3), 0, 1) * flood * taper[::2] * (stirred[::2] < 0.12)
    np.copyto(
        canvas.paper[area.cells],
        pick(ramp([void, mix(void, deep, 0.3)], 8), sheen),
        where=sheen > 0.3,
    )


def draw_banks(canvas: Canvas, scene: Scene, water: Rect) -> None:
    """Only where danger is measured, so that none is not taken for unknown."""
    ink = mix(scene.tones.bone, scene.tones.light, round(scene.shows("contraction"), 1))
    for y in range(water.y + 1, water.bottom):
        for x, glyph in zip((water.x, water.right - 1), BANKS, strict=True):
            canvas.place(x, y, sign(glyph), ink, BONE)


def draw_lights(canvas: Canvas, scene: Scene, water: Rect, centre: int) -> None:
    """One disc while the timescales agree. Its halves part, so the split needs no colour."""
    split = scene.shows("split")
    apart = round(split * min(centre - water.x - 3, water.right - centre - 3, 20))
    for x, glyph, colour in zip(
        (centre - 1 - apart, centre + apart), LIGHTS, (WARM, COOL), strict=True
    ):
        ink = mix(scene.tones.light, colour, round(2 * split, 1))
        canvas.place(x, water.bottom - 1, sign(glyph), ink, BONE | BOLD)
