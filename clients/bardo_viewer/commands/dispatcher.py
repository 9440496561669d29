"""The one place where a command finds what carries it out."""

from collections.abc import Callable
from typing import Any, TypeVar

from bardo_viewer.model.commands import Nothing, SeekColumn
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens import mechanism_commands
from bardo_viewer.state import ViewerState

_C = TypeVar("_C", bound=Command)


class Dispatcher:
    """The dispatcher hands each command to the handler of its type, or of that type's base."""

    def __init__(self, state: ViewerState) -> None:
        self._state = state
        self._handlers: dict[type, Callable[[Any], object]] = {}

    def handle(self, kind: type[_C], handler: Callable[[_C], object]) -> None:
        self._handlers[kind] = handler

    def run(self, command: Command) -> None:
        """Run a command, if it has a handler: a still, for one, has none for `Quit`."""
        state = self._state
        state.opens_on_roster = False
        if not state.view.modals:
            command = mechanism_commands.translated(state.scene(0, *state.size), command)
        if isinstance(command, Nothing):
            return
        if not isinstance(command, SeekColumn):  # a drag goes on over the same timeline
            state.forget_hotspots()
        if kind := next((one for one in type(command).__mro__ if one in self._handlers), None):
            self._handlers[kind](command)
