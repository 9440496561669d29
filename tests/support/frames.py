"""Measuring what a frame shows."""

import gc
from functools import _lru_cache_wrapper

import numpy as np

from bardo_proto import wire
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.connection import Connection
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.state import ViewerState


def fetch_panels(life, stage):
    for want in stage.wants():
        stage.panels.take(want.panel, life.queries.ask(want.query))


def still(life, seconds, size=(120, 40), keys=(), connection=None):
    stage = ViewerState()
    stage.size = size
    stage.snapshot, stage.connection = life.at(seconds), connection or Connection("up")
    stage.list_backlog(life.cues(at=stage.snapshot.time), more=False)
    stage.panels.chart = life.queries.ask(wire.GetChart("golem", stage.snapshot.time))
    for key in keys:
        Controls(stage).press(key)
    return stage.frame(0, *size)


def rgb(colours):
    return np.stack([colours >> 16 & 255, colours >> 8 & 255, colours & 255], axis=-1).astype(float)


def luminance(colours):
    """As WCAG defines it."""
    parts = rgb(colours) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(canvas):
    ink, paper = luminance(canvas.ink), luminance(canvas.paper)
    return (np.maximum(ink, paper) + 0.05) / (np.minimum(ink, paper) + 0.05)


def cells_of(canvas, text):
    for y, line in enumerate(canvas.text().split("\n")):
        if (x := line.find(text)) >= 0:
            return y, slice(x, x + len(text))
    raise AssertionError(f"{text!r} is not in\n{canvas.text()}")


def glyph_mask(canvas, glyphs):
    return np.isin(canvas.glyph, [ord(glyph) for glyph in glyphs])


def performed(life, keys, start, seconds, size=(120, 40), preferences=None):
    """Each frame of a playback, with some keys pressed first."""
    stage = ViewerState(preferences)
    for key in keys:
        Controls(stage).press(key)
    return [stage.frame(now, *size) for now, _ in life.play(seconds, start, stage=stage)]


def viewer_caches():
    found = (one for one in gc.get_objects() if type(one) is _lru_cache_wrapper)
    return [one for one in found if one.__module__.startswith("bardo_viewer.")]


def left_to_the_front_end(controls):
    """Give a list that gains each command that needs a link or a terminal."""
    commands = []
    controls.dispatcher.handle(Command, commands.append)
    return commands
