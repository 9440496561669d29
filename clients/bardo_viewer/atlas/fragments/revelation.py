"""The rarest fragment: a few lines alone in the dark, inside a widening ring of light."""

import numpy as np

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines
from bardo_viewer.fragments import HEADING
from bardo_viewer.fragments.timing import shown
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import ITALIC, SPARED, Canvas
from bardo_viewer.paint.colour import mix, pick, ramp
from bardo_viewer.paint.typeset import wrap


@cached(2)
def _radius(width: int, height: int) -> Floats:
    across, down = np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None]
    return np.hypot(across, down).astype(np.float32)


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    found = shown(scene, "revelation")
    episode = scene.episode("revelation")
    if found is None or episode is None:
        return
    void = scene.tones.void
    height = scene.zones.ground.y
    reach = 0.5 + 0.03 * (scene.time - episode.since if scene.moves else 8)
    ring = np.maximum(1 - np.abs(_radius(scene.width, height) - reach) * 3, 0) ** 3
    canvas.paper[:height] = pick(ramp([void, mix(void, BONE, 0.3)], 16), ring * found.light)
    lines = [line for part in found.text.split("\n") for line in wrap(part, scene.width - 8)]
    y = (height - len(lines)) // 2
    ink = mix(void, BONE, found.light)
    draw_lines(canvas, scene.width // 2, y, lines, ink, ITALIC | SPARED, centred=True)
    ink = mix(void, LABEL, found.light)
    draw_lines(canvas, scene.width // 2, max(y - 2, 0), [HEADING], ink, SPARED, centred=True)


MECHANISM = Mechanism(
    "revelation",
    "Bardo's own words, at an extreme",
    Rank.BACKGROUND,
    "whole",
    None,
    _draw,
    episode="revelation",
    shows=lambda scene: shown(scene, "revelation") is not None,
)
