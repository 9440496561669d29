"""Light that passes over the body: the pulse, a marker's flush, and the spike of surprise."""

import numpy as np

from bardo_proto.model.cues import MarkerKind
from bardo_viewer.body.palette import BONE, BONE_DIM, ROSE_BRIGHT
from bardo_viewer.body.scene import CHEST_AT_S, GUT_AT_S, Scene
from bardo_viewer.body.slow_motion import Turn, step_of
from bardo_viewer.paint.cached_layers import cells_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, channels, graded, scaled

PULSE = 0.03
SPIKE_S = 0.2
_HOPE_LIGHTS_BY = 0.15
_FLUSHES: dict[MarkerKind, int] = {
    "negative": graded(ROSE_BRIGHT, 1.15, 1.5),
    "positive": graded(BONE_DIM, 1.5),
}


def pulse(canvas: Canvas, scene: Scene) -> None:
    # In five levels, and on the lightest turn: each step repaints every glyph on screen.
    if scene.bearing.pulses:
        _brighten(canvas.ink, 1 + PULSE * round(2 * step_of(scene, Turn.WATER).swell) / 2)


def light_the_gut(canvas: Canvas, scene: Scene) -> None:
    if hope := scene.reaction("positive", GUT_AT_S):
        lower_third = canvas.planes[1:3, canvas.height * 2 // 3 :]
        _brighten(lower_third, 1 + _HOPE_LIGHTS_BY * min(round(hope * 1.4, 1), 1))


def flush_chest(canvas: Canvas, scene: Scene) -> None:
    if not scene.onsets:
        return
    felt, colour = max(
        (scene.reaction(kind, CHEST_AT_S), colour) for kind, colour in _FLUSHES.items()
    )
    limbs = scene.zones.limbs
    top = scene.zones.head.bottom
    if (share := round(felt * 6) / 7) and not limbs.empty:
        _tint(
            canvas, Rect(limbs.x + 2, top, limbs.width - 4, scene.zones.gut.y - top), colour, share
        )


def spike(canvas: Canvas, scene: Scene) -> None:
    since_s = seconds_surprised(scene)
    if since_s is not None and since_s < SPIKE_S:
        _tint(canvas, Rect(0, 0, canvas.width, canvas.height), BONE, 0.9)


def seconds_surprised(scene: Scene) -> float | None:
    seen = scene.snapshot
    shocked = (
        seen and seen.face == "surprise" and seen.past_faces and scene.moves and not scene.is_stale
    )
    return seen.face_s if seen and shocked else None


def _brighten(colours: Colours, gain: float) -> None:
    if gain != 1:
        colours[:] = scaled(colours, gain)


@cached(16)
def shades(colour: int, lift: float) -> Colours:
    """Give the colour at the brightness of each level, times `lift`."""
    lifted = np.minimum(np.arange(256) * lift, 245)[:, None] / max(channels(colour))
    return np.asarray(
        (lifted * [*reversed(channels(colour)), 0]).astype(np.uint8).view(np.uint32).ravel()
    )


def _tint(canvas: Canvas, area: Rect, colour: int, share: float) -> None:
    """All but the words take the hue, and each dot keeps its own brightness."""
    lit = (canvas.ink[area.cells] != 0) & (canvas.style[area.cells] & URGENT == 0)
    cells = cells_in(area, canvas.width).compress(lit.ravel())
    canvas.ink.put(cells, tinted(canvas.ink.take(cells), colour, share))


def tinted(own: Colours, colour: int, share: float, lift: float = 1.25) -> Colours:
    return scaled(own, 1 - share) + _share_of_shades(colour, lift, share).take(levels(own))


@cached(64)
def _share_of_shades(colour: int, lift: float, share: float) -> Colours:
    return scaled(shades(colour, lift), share)


def levels(colours: Colours) -> Colours:
    """Give each colour's strongest channel."""
    return np.asarray(np.maximum(np.maximum(colours >> 16, colours >> 8 & 255), colours & 255))
