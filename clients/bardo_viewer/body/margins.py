"""The space that the Golem can no longer pay for."""

import numpy as np

from bardo_viewer.body.noise import hashed
from bardo_viewer.body.palette import WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp

_FILLS_BELOW_ECONOMIC = 0.45


def draw_margins(canvas: Canvas, scene: Scene) -> None:
    limbs, want = scene.zones.limbs, 1 - scene.frailty.economic / _FILLS_BELOW_ECONOMIC
    if want <= 0 or limbs.x < 3 or scene.snapshot is None:
        return
    void, width = scene.tones.void, limbs.x - 1
    gold = ramp([mix(void, WARNING, 0.2), mix(void, WARNING, 0.25 + round(0.65 * want, 1))], 5)
    # It drains downward, like coins through a slot.
    rows = np.arange(limbs.height)[:, None] - int(scene.shimmer * 1.5)
    for side, area in enumerate(
        (Rect(0, 0, width, limbs.height), Rect(limbs.right + 1, 0, width, limbs.height))
    ):
        lot = hashed(scene.golem + "debt", side, rows * 1000 + np.arange(width)) / (0.2 * want)
        canvas.stamp(area, (lot < 1) * np.uint32(ord("$")), pick(gold, lot))
        credit = "" if scene.snapshot.credit is None else f" {scene.snapshot.credit:.2f} "
        for step in range(4 if len(credit) <= width else 0):
            y = (step * limbs.height // 4 + side * 5 + int(scene.shimmer * 1.5)) % limbs.height
            ink = int(gold[(limbs.height - 1 - y) * len(gold) // limbs.height])
            canvas.write(area.x + (width - len(credit)) // 2, y, credit, ink, style=0)
