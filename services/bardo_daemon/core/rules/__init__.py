"""What each event does to the state. Importing a module here registers its handlers."""

from bardo_daemon.core.rules import life, mind, mood, opening
from bardo_daemon.core.rules.common import HANDLERS

__all__ = ["HANDLERS", "life", "mind", "mood", "opening"]
