"""The numbers behind the body, shown on Enter, each marked as reported, derived or absent."""

from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.typeset import shorten


def draw_readings(canvas: Canvas, scene: Scene, area: Rect) -> None:
    seen = scene.snapshot
    if seen is None:
        return
    readings = {
        "pleasure": seen.pad.pleasure,
        "arousal": seen.pad.arousal,
        "dominance": seen.pad.dominance,
        "emotion": seen.emotion,
        "heartbeat s": seen.heartbeat.period_s,
        "economic": seen.clocks.economic,
        "epistemic": seen.clocks.epistemic,
        "stochastic": seen.clocks.stochastic,
        "vitality": seen.vitality,
        "phase": seen.phase,
        "Φ": seen.phi,
        "regime": seen.regime,
        "tier": seen.tier,
        "tick": seen.tick,
    }
    for y, (name, value) in zip(range(area.y, area.bottom), readings.items(), strict=False):
        origin = "derived" if name in (*seen.derived, "heartbeat s") else "reported"
        shown = f"{value:.2f}" if isinstance(value, float) else "–" if value is None else str(value)
        canvas.write(area.x, y, name, LABEL)
        canvas.write(area.x + 12, y, shorten(shown, area.width - 20), scene.tones.text)
        canvas.write(
            min(area.x + 27, area.right - 7), y, "absent" if value is None else origin, LABEL
        )
