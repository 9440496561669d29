"""The transcript shows a run as a person reads it."""

from bardo_viewer.screens.transcript.screen import SCREEN, can_unfold, step_in_focus

__all__ = ["SCREEN", "can_unfold", "step_in_focus"]
