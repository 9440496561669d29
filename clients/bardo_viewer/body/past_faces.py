"""The spectral layer: faint traces of the faces that the Golem wore a while ago."""

import math

from bardo_proto.model.snapshot import Emotion
from bardo_viewer.body.eyes import EYES, draw_eye_pair
from bardo_viewer.body.palette import EMOTION_COLOURS
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix

_FADES_OVER_S = 600.0
# Newest first, as shares of the zone: its empty corners.
_HAUNTS = ((0.1, 0.8), (0.9, 0.8), (0.08, 0.1), (0.92, 0.1))


def draw_past_faces(canvas: Canvas, scene: Scene, area: Rect) -> None:
    seen = scene.snapshot
    if (
        seen is None
        or not (scene.view.spectral and scene.distorts)
        or scene.is_stale
        or area.width < 50
    ):
        return
    drift = scene.shimmer * 0.2
    time = seen.time
    faces = [
        (
            across,
            round(down * (area.height - 5) + 2 + 0.6 * math.sin(drift + 9 * across)),
            past.face,
            round(10 + 10 * (1 - (time - past.until) / _FADES_OVER_S) ** 4),
        )
        for past, (across, down) in zip(reversed(seen.past_faces), _HAUNTS, strict=False)
    ]
    if faces:
        _draw_faces(canvas, area, scene.tones.void, *faces)


@layer
def _draw_faces(
    canvas: Canvas, area: Rect, void: int, *faces: tuple[float, int, Emotion, int]
) -> None:
    for across, row, face, percent in faces:
        x = area.x + min(max(round(across * area.width), 6), area.width - 7)
        ink = mix(void, EMOTION_COLOURS[face], percent / 100)
        draw_eye_pair(canvas, x, area.y + row, EYES[face]._replace(pupil=""), 15, ink)
