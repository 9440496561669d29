"""Passes over a finished frame: the pulse, a marker's flush, and the startle."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bardo_proto.cues import MarkerKind
from bardo_viewer.body.layout import zones_for
from bardo_viewer.body.palette import BONE_DIM, ROSE_BRIGHT
from bardo_viewer.body.scene import CHEST_AT_S, GUT_AT_S, Scene
from bardo_viewer.paint.canvas import URGENT, Canvas
from bardo_viewer.paint.colour import Colours, channels, graded

PULSE = 0.03
_HOPE_LIGHTS_BY = 0.15
_FLUSHES: dict[MarkerKind, int] = {
    "negative": graded(ROSE_BRIGHT, 1.15, 1.5),
    "positive": graded(BONE_DIM, 1.5),
}
STILL_FROM_S, STILL_UNTIL_S, RECOVERED_S = 0.1, 0.2, 0.5


def apply(canvas: Canvas, scene: Scene, previous: Canvas | None) -> None:
    _flush_chest(canvas, scene)
    if hope := scene.reaction("positive", GUT_AT_S):
        lower_third = canvas.planes[1:3, canvas.height * 2 // 3 :]
        _brighten(lower_third, 1 + _HOPE_LIGHTS_BY * min(round(hope * 1.4, 1), 1))
    # In whole percents: each step repaints every glyph on screen.
    _brighten(canvas.ink, 1 + round(PULSE * scene.swell, 2))
    if startle := scene.onsets.get("startle"):
        _startle(canvas, startle.age_s, previous)
    canvas.mend()


@lru_cache(maxsize=64)
def _gain_table(gain: float) -> NDArray[np.uint8]:
    return np.asarray(np.clip(np.rint(np.arange(256) * gain), 0, 255), np.uint8)


def _brighten(colours: Colours, gain: float) -> None:
    if gain != 1:
        parts = colours.view(np.uint8)
        parts[:] = _gain_table(gain).take(parts)


def _flush_chest(canvas: Canvas, scene: Scene) -> None:
    """The body takes the marker's hue, and each dot keeps its own brightness."""
    zones = zones_for(canvas.width, canvas.height)
    for kind, colour in _FLUSHES.items():
        if share := round(scene.reaction(kind, CHEST_AT_S) * 6) / 7:
            hue = np.array([*reversed(channels(colour)), 0], np.float32) / max(channels(colour))
            for area in (zones.spectre, zones.chest):
                ink = canvas.ink[area.cells]
                lit = (ink != 0) & (canvas.style[area.cells] & URGENT == 0)
                parts = ink[lit].view(np.uint8).reshape(-1, 4)
                flushed = np.minimum(parts.max(axis=1, keepdims=True) * np.float32(1.25), 245) * hue
                mixed = (parts + (flushed - parts) * share).astype(np.uint8)
                ink[lit] = mixed.view(np.uint32).ravel()


def _startle(canvas: Canvas, age_s: float, previous: Canvas | None) -> None:
    if age_s == 0:
        # Words stay put: on a slow link they would all have to be sent twice.
        moved = np.roll(canvas.planes, 1, axis=2)
        np.copyto(canvas.planes, moved, where=(canvas.style | moved[3]) & URGENT == 0)
    elif (
        STILL_FROM_S <= age_s < RECOVERED_S
        and previous
        and previous.planes.shape == canvas.planes.shape
    ):
        thaw = (age_s - STILL_UNTIL_S) / (RECOVERED_S - STILL_UNTIL_S)
        frozen = _from_centre(canvas.width, canvas.height) > thaw
        # What the lead has released cannot wait, even for this.
        frozen &= ((canvas.style | previous.style) & URGENT == 0) | (canvas.glyph == previous.glyph)
        np.copyto(canvas.planes, previous.planes, where=frozen)


@lru_cache(maxsize=2)
def _from_centre(width: int, height: int) -> NDArray[np.float64]:
    """0 in the middle of the screen, and 1 in its corners."""
    return np.hypot(np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)) / 2**0.5
