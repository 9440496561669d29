"""The screens. A new one is a module here and a line in SCREENS; it draws only its own content."""

from typing import NamedTuple

from bardo_viewer.mechanisms.mechanism import Draw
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


class Screen(NamedTuple):
    key: str
    summary: str
    # None where one of the Atlas's mechanisms is its content.
    outside: Draw | None = None
    # The same screen in the first person: the Portal shows it, and so does Tab.
    inside: Draw | None = None
    needs_chart: bool = False


SCREENS = {
    "hearth": Screen("h", "Hearth: the whole body", hearth.draw, inside.draw),
    "mind": Screen("m", "Mind: steps and the MAGI", mind.draw, triptych.draw),
    "grimoire": Screen("g", "Grimoire: what it knows"),
    "dreams": Screen("d", "Dreams: its sleep"),
    "mortality": Screen("f", "Mortality: its fate", mortality.draw, corridor.draw, True),
    "world": Screen("w", "World: every Golem"),
    "clade": Screen("c", "Clade: its family"),
    "crypt": Screen("k", "Crypt: the dead"),
    "signals": Screen("s", "Signals: what it senses", signals.draw, signals.draw_overview),
    "log": Screen("l", "Log: every event", log.draw),
    "alcove": Screen("?", "Alcove: keys and signs", alcove.draw),
    "ambient": Screen("a", "Ambient: the Cathedral"),
}
