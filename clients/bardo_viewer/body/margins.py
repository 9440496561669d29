"""The space that the Golem can no longer pay for."""

import numpy as np

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.cached_layers import cells_in, layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPARED, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp

_FILLS_BELOW_ECONOMIC = 0.45


def draw_margins(canvas: Canvas, scene: Scene) -> None:
    limbs = scene.zones.limbs
    want = 1 - scene.frailty.economic / _FILLS_BELOW_ECONOMIC
    if want <= 0 or limbs.x < 3 or scene.snapshot is None:
        return
    credit = "" if scene.snapshot.credit is None else f" {scene.snapshot.credit:.2f} "
    fallen = int(scene.shimmer * 1.5)
    _draw_debt(canvas, scene.golem, limbs, coarse(want, 50), fallen, credit, scene.tones.void)


@cached(2)
def _lots_of(golem: str, side: int, block: int, width: int, height: int) -> Floats:
    """Draw lots for two screens of rows."""
    rows = np.arange(block * height, (block + 2) * height)[:, None]
    return hashed(golem + "debt", side, rows * 1000 + np.arange(width))


@layer
def _draw_debt(
    canvas: Canvas, golem: str, limbs: Rect, want: float, fallen: int, credit: str, void: int
) -> None:
    """It drains downward, like coins through a slot."""
    gold = ramp([mix(void, WARNING, 0.2), mix(void, WARNING, 0.25 + round(0.65 * want, 1))], 5)
    width, (block, below) = limbs.x - 1, divmod(-fallen, limbs.height)
    for side, x in enumerate((0, limbs.right + 1)):
        lots = _lots_of(golem, side, block, width, limbs.height)[below : below + limbs.height]
        coins = (lots.ravel() < 0.2 * want).nonzero()[0]
        cells = cells_in(Rect(x, 0, width, limbs.height), canvas.width).take(coins)
        canvas.glyph.put(cells, ord("$"))
        canvas.ink.put(cells, pick(gold, lots.take(coins) / (0.2 * max(want, 0.01))))
        for step in range(4 if len(credit) <= width else 0):
            y = (step * limbs.height // 4 + side * 5 + fallen) % limbs.height
            ink = int(gold[(limbs.height - 1 - y) * len(gold) // limbs.height])
            canvas.write(x + (width - len(credit)) // 2, y, credit, ink, SPARED)
