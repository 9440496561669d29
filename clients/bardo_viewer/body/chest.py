"""CHEST: the trace of the heart, running out from the body. A stopped heart draws a flat line."""

import numpy as np

from bardo_viewer.body.scene import Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect
from bardo_viewer.paint.colour import pick

_SHOWN_S, _FLAT_AFTER_S = 7.0, 5.0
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
    heart, dead_s = scene.snapshot.heartbeat, scene.snapshot.dead_s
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
        words = f"heart {pace}{', irregular' * heart.irregular}: every {period_s:.1f} s"
        words = "heart stopped" if scene.is_stale else words
        canvas.write(area.x, area.y + area.height // 2, words, scene.tones.text, KEPT, area.width)
        return
    dots = area.width * 2
    baseline, wave = round((area.height * 4 - 1) * 0.68), np.zeros(dots)
    # At death the last beats run off the end, and leave the line flat.
    beats = (
        scene.beats if dead_s is None or heart.beats is None else heart.beats + dead_s / period_s
    )
    if beats is not None:
        # Whole dots a beat, and a whole dot a step: the shape then travels without flickering.
        per_beat = max(round(dots * period_s / _SHOWN_S), 8)
        steps = (int(beats % 1 * per_beat) - np.arange(dots)) % per_beat
        one_beat = np.interp(np.arange(per_beat) / per_beat, _PHASES, _BEAT)
        wave = one_beat.take(steps) / one_beat.max()
        wave[: int(dots * min((dead_s or 0) / _FLAT_AFTER_S, 1))] = 0
    fading = np.linspace(1, 0, area.width) ** 0.8
    lit = 0.15 + fading * (0.4 + 0.45 * np.abs(wave).reshape(-1, 2).max(axis=1))
    line = braille.curve(baseline * (1 - wave), area.height)
    canvas.stamp(area, line, pick(scene.tones.body, lit))
