"""CHEST: the line of the heart, running out from the body. A stopped heart draws a flat line."""

import numpy as np

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BODY_STEPS
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect

_SHOWN_S = 7.0
_FLAT_AFTER_S = 5.0
# One beat: where in it each wave lies, how wide it is, and how high.
_WAVES = ((0.0, 0.012, -0.25), (0.035, 0.016, 1.0), (0.075, 0.016, -0.45), (0.26, 0.06, 0.22))
_PHASES = np.linspace(0, 1, 256, endpoint=False)
_BEAT = sum(
    height * np.exp(-((((_PHASES - at + 0.5) % 1 - 0.5) / width) ** 2))
    for at, width, height in _WAVES
)


def draw_chest(canvas: Canvas, scene: Scene, area: Rect) -> None:
    period_s = scene.snapshot.heartbeat.period_s if scene.snapshot else None
    if period_s is None or scene.snapshot is None:
        return
    heart = scene.snapshot.heartbeat
    dead_s = scene.snapshot.dead_s
    if not scene.moves:
        pace = (
            "racing"
            if period_s < 2.8
            else "alert"
            if period_s < 3.6
            else "resting"
            if period_s < 5
            else "slow"
        )
        words = f"heart {pace}{', irregular' if heart.irregular else ''}: every {period_s:.1f} s"
        words = "heart stopped" if scene.is_stale else words
        canvas.write(area.x, area.y + area.height // 2, words, scene.tones.text, KEPT, area.width)
        return
    dots = area.width * 2
    # At death the last beats run off the end, and leave the line flat.
    beats = (
        scene.beats if dead_s is None or heart.beats is None else heart.beats + dead_s / period_s
    )
    # Whole dots a beat, and a whole dot a step: the shape then travels without flickering.
    per_beat = max(round(dots * period_s / _SHOWN_S), 8)
    flat = dots if beats is None else int(dots * min((dead_s or 0) / _FLAT_AFTER_S, 1))
    step = int(beats % 1 * per_beat) if beats is not None and flat < dots else 0
    _pulse_line(area, canvas.width, per_beat, step, flat).draw(canvas, scene.tones.body)


@cached(256)
def _pulse_line(area: Rect, width: int, per_beat: int, step: int, flat: int) -> Marks:
    wave = _one_beat(per_beat).take(np.arange(step, step - area.width * 2, -1), mode="wrap")
    wave[:flat] = 0
    line = braille.curve(round((area.height * 4 - 1) * 0.68) * (1 - wave), area.height)
    size = np.abs(wave)
    lit = 0.15 + _fading(area) * (0.4 + 0.45 * np.maximum(size[::2], size[1::2]))
    return marks_of(area, width, line, lit, BODY_STEPS)


@cached(128)
def _one_beat(dots: int) -> Floats:
    wave = np.interp(np.arange(dots) / dots, _PHASES, _BEAT)
    return np.asarray(wave / wave.max(), np.float32)


@cached(4)
def _fading(area: Rect) -> Floats:
    return np.tile(np.linspace(1, 0, area.width, dtype=np.float32) ** 0.8, (area.height, 1))
