"""The screens. A new one is a module here and a line in SCREENS; it draws only its own content."""

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.screens import alcove, hearth, log, mind, mortality, roster, signals, transcript
from bardo_viewer.screens.screen import Screen


def _speaks_for_itself(seen: Snapshot) -> bool:
    return seen.derived_run is None


SCREENS = {
    "hearth": hearth.SCREEN,
    "runs": roster.SCREEN,
    "transcript": transcript.SCREEN,
    "mind": mind.SCREEN,
    "grimoire": Screen(
        "g",
        "Grimoire: what it knows",
        keeps_top_left=True,
        lists_entries=True,
        suits=_speaks_for_itself,
    ),
    "dreams": Screen("d", "Dreams: its sleep", suits=_speaks_for_itself),
    "mortality": mortality.SCREEN,
    "world": Screen("w", "World: every Golem"),
    "clade": Screen("c", "Clade: its family", suits=_speaks_for_itself),
    "crypt": Screen("k", "Crypt: the dead", suits=_speaks_for_itself),
    "signals": signals.SCREEN,
    "log": log.SCREEN,
    "alcove": alcove.SCREEN,
    "ambient": Screen("a", "Ambient: the Cathedral", other_keys=("f11",), is_ambient=True),
}
