"""The screens. A new one is a module here and a line in SCREENS; it draws only its own content."""

from collections.abc import Callable
from typing import NamedTuple

from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.screens import (
    alcove,
    corridor,
    hearth,
    inside,
    log,
    mind,
    mortality,
    signals,
    triptych,
)

Draw = Callable[[Canvas, Scene, Particles], None]


class Screen(NamedTuple):
    key: str
    summary: str
    outside: Draw
    # The same screen in the first person: the Portal shows it, and so does Tab.
    inside: Draw | None = None
    needs_chart: bool = False


SCREENS = {
    "hearth": Screen("h", "Hearth: the whole body", hearth.draw, inside.draw),
    "mind": Screen("m", "Mind: the three MAGI", mind.draw, triptych.draw),
    "mortality": Screen("f", "Mortality: its fate", mortality.draw, corridor.draw, True),
    "signals": Screen("s", "Signals: what it senses", signals.draw, signals.draw_overview),
    "log": Screen("l", "Log: every event, exactly", log.draw),
    "alcove": Screen("?", "Alcove: keys and signs", alcove.draw),
}
