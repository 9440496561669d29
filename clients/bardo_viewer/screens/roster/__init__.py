"""The roster lists every run, with those that need a person first."""

from bardo_viewer.screens.roster.screen import SCREEN, selected

__all__ = ["SCREEN", "selected"]
