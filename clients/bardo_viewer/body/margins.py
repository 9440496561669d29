"""The space that the Golem can no longer pay for."""

import numpy as np

from bardo_viewer.body.keeping import coarse
from bardo_viewer.body.noise import hashed
from bardo_viewer.body.palette import WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp
from bardo_viewer.paint.layers import layer

_FILLS_BELOW_ECONOMIC = 0.45


def draw_margins(canvas: Canvas, scene: Scene) -> None:
    limbs, want = scene.zones.limbs, 1 - scene.frailty.economic / _FILLS_BELOW_ECONOMIC
    if want <= 0 or limbs.x < 3 or scene.snapshot is None:
        return
    credit = "" if scene.snapshot.credit is None else f" {scene.snapshot.credit:.2f} "
    fallen = int(scene.shimmer * 1.5)
    _draw_debt(canvas, scene.golem, limbs, coarse(want, 50), fallen, credit, scene.tones.void)


@layer
def _draw_debt(
    canvas: Canvas, golem: str, limbs: Rect, want: float, fallen: int, credit: str, void: int
) -> None:
    """It drains downward, like coins through a slot."""
    gold = ramp([mix(void, WARNING, 0.2), mix(void, WARNING, 0.25 + round(0.65 * want, 1))], 5)
    width, rows = limbs.x - 1, np.arange(limbs.height)[:, None] - fallen
    for side, x in enumerate((0, limbs.right + 1)):
        lot = hashed(golem + "debt", side, rows * 1000 + np.arange(width)) / (0.2 * max(want, 0.01))
        coins = (lot < 1) * np.uint32(ord("$"))
        canvas.stamp(Rect(x, 0, width, limbs.height), coins, pick(gold, lot))
        for step in range(4 if len(credit) <= width else 0):
            y = (step * limbs.height // 4 + side * 5 + fallen) % limbs.height
            ink = int(gold[(limbs.height - 1 - y) * len(gold) // limbs.height])
            canvas.write(x + (width - len(credit)) // 2, y, credit, ink, style=0)
