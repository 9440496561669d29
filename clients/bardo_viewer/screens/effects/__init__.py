"""Passes over a finished frame."""

from bardo_viewer.atlas.selection import selection_of
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.screens.effects import (
    atmosphere,
    decay,
    faults,
    light,
    signal_metaphors,
    stillness,
)

AMBIENT_PASSES = (
    signal_metaphors.shed_bones,
    signal_metaphors.split_temperature,
    signal_metaphors.flicker,
    signal_metaphors.flash,
    signal_metaphors.crack,
    atmosphere.add_noise,
    atmosphere.split_colours,
    atmosphere.add_scanlines,
    light.flush_chest,
    light.light_the_gut,
    light.spike,
    faults.open_faults,
    decay.corrupt,
    decay.glitch,
    light.pulse,
)
_MARKERS_LIGHT = (light.flush_chest, light.light_the_gut)


def apply(canvas: Canvas, scene: Scene, previous: Canvas | None) -> None:
    for effect in _MARKERS_LIGHT if scene.bearing.is_clear else AMBIENT_PASSES:
        effect(canvas, scene)
    if scene.bearing.is_clear and selection_of(scene).keeps_the_rules:
        signal_metaphors.split_temperature(canvas, scene)
    for mechanism in selection_of(scene).all:
        if mechanism.distort:
            mechanism.distort(canvas, scene)
    stillness.startle(canvas, scene, previous)
