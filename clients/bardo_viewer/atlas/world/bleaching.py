"""Coral bleaching. The World's colours drain by `WorldArrays.bleach`; here its plankton thins."""

import numpy as np

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.world.colours import CORALS, FIRST_CORAL, inks, sprinkle
from bardo_viewer.atlas.world.panel_arrays import WorldArrays
from bardo_viewer.body.noise import random_table
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas, Rect

_CELLS_A_MOTE = 55


def condition(chart: WorldArrays) -> str:
    reef = chart.world.reef
    if reef.bleach < 0.05:
        return "reef in bloom"
    return f"reef {reef.bleach:.0%} bleached" + ", recovering" * (reef.stress < reef.bleach)


def draw_plankton(canvas: Canvas, scene: Scene, chart: WorldArrays, area: Rect) -> None:
    most = area.width * area.height // _CELLS_A_MOTE
    across, down, near, hue, _ = random_table("plankton", most)[
        :, : int(most * (1 - chart.bleach) ** 2)
    ]
    time = scene.time % 3600 if scene.moves else 0.0
    x = across * (area.width * 2) + 3 * np.sin(down * 40 + time * 0.3)
    y = (down * (area.height * 4) - time * (0.3 + 1.2 * near)) % (area.height * 4)
    hues = (hue * len(CORALS)).astype(np.intp) + FIRST_CORAL
    sprinkle(canvas, area, x, y, inks(scene.tones.void, chart.bleach, hues, 0.12 + 0.35 * near))


MECHANISM = Mechanism("bleaching", "The reef's health", Rank.BACKGROUND, "over", ("world",))
