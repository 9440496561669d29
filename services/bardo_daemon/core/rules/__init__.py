"""What each event does to the state. Importing a module here registers its handlers."""

from bardo_daemon.core.rules import (
    appraised,
    causes,
    feelings,
    life,
    mind,
    mood,
    opening,
    rounds,
    signals,
    subsystems,
)
from bardo_daemon.core.rules.common import HANDLERS, SENSORS

__all__ = [
    "HANDLERS",
    "SENSORS",
    "appraised",
    "causes",
    "feelings",
    "life",
    "mind",
    "mood",
    "opening",
    "rounds",
    "signals",
    "subsystems",
]
