"""CHEST: the trace of the heart, running out from the body. A stopped heart draws a flat line."""

import numpy as np

from bardo_viewer.body.scene import Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import pick

_SHOWN_S = 7.0
# One beat: where in it each wave lies, how wide it is, and how high.
_WAVES = ((0.0, 0.012, -0.25), (0.035, 0.016, 1.0), (0.075, 0.016, -0.45), (0.26, 0.06, 0.22))
_PHASES = np.linspace(0, 1, 256, endpoint=False)
_BEAT = sum(
    height * np.exp(-((((_PHASES - at + 0.5) % 1 - 0.5) / width) ** 2))
    for at, width, height in _WAVES
)


def draw_chest(canvas: Canvas, scene: Scene, area: Rect) -> None:
    period_s = scene.snapshot.heartbeat.period_s if scene.snapshot else None
    if period_s is None:
        return
    dots = area.width * 2
    baseline, wave = round((area.height * 4 - 1) * 0.68), np.zeros(dots)
    if scene.beats is not None:
        # Whole dots a beat, and a whole dot a step: the shape then travels without flickering.
        per_beat = max(round(dots * period_s / _SHOWN_S), 8)
        steps = (int(scene.beats % 1 * per_beat) - np.arange(dots)) % per_beat
        one_beat = np.interp(np.arange(per_beat) / per_beat, _PHASES, _BEAT)
        wave = one_beat.take(steps) / one_beat.max()
    fading = np.linspace(1, 0, area.width) ** 0.8
    lit = 0.15 + fading * (0.4 + 0.45 * np.abs(wave).reshape(-1, 2).max(axis=1))
    line = braille.curve(baseline * (1 - wave), area.height)
    canvas.stamp(area, line, pick(scene.tones.body, lit))
