"""Jolts, stillness, and one picture giving way to another. Words and markers never wait."""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Mask
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import URGENT, Canvas
from bardo_viewer.screens.effects.legibility import out_of_reach
from bardo_viewer.screens.effects.light import SPIKE_S, seconds_surprised

STILL_FROM_S = 0.1
STILL_S = 0.1
RECOVERS_S = 0.3


def startle(canvas: Canvas, scene: Scene, previous: Canvas | None) -> None:
    onset = scene.onsets.get("startle")
    surprised_s = seconds_surprised(scene)
    if not scene.moves:
        return
    if onset and onset.age_s == 0:
        shake(canvas, out_of_reach(canvas, spares_words=True), 1)
    elif onset and 0 <= (still_s := onset.age_s - STILL_FROM_S) < STILL_S + RECOVERS_S:
        open_outward(canvas, previous, (still_s - STILL_S) / RECOVERS_S)
    elif surprised_s is not None and 0 <= surprised_s - SPIKE_S < STILL_S and not _is_paused(scene):
        open_outward(canvas, previous, -1)


def _is_paused(scene: Scene) -> bool:
    return bool(scene.snapshot and scene.snapshot.playback and scene.snapshot.playback.paused)


def shake(canvas: Canvas, firm: Mask, columns: int) -> None:
    """Move all but the `firm` cells sideways."""
    before = slice(None, -abs(columns))
    after = slice(abs(columns), None)
    source, target = (before, after) if columns > 0 else (after, before)
    loose = ~(firm[before] | firm[after])
    for plane in (canvas.glyph.ravel(), canvas.ink.ravel(), canvas.style.ravel()):
        np.copyto(plane[target], plane[source].copy(), where=loose)


def open_outward(canvas: Canvas, previous: Canvas | None, share: float) -> None:
    """Keep the previous frame beyond a ring, which reaches the corners at a `share` of 1."""
    if previous is None or previous.planes.shape != canvas.planes.shape:
        return
    kept = _from_centre(canvas.width, canvas.height) > share
    kept &= ((canvas.style | previous.style) & URGENT == 0) | (canvas.glyph == previous.glyph)
    np.copyto(canvas.planes, previous.planes, where=kept)
    canvas.wide_codes |= previous.wide_codes
    canvas.clusters |= {
        code: text for code, text in previous.clusters.items() if code in canvas.glyph
    }


@cached(2)
def _from_centre(width: int, height: int) -> NDArray[np.float32]:
    distance = np.hypot(np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width))
    return np.asarray(distance / 2**0.5, np.float32)
