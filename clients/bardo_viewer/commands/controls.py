"""Keys and clicks, turned into commands."""

from bardo_viewer.commands.browsing import BrowsingCommands
from bardo_viewer.commands.dispatcher import Dispatcher
from bardo_viewer.commands.navigation import NavigationCommands
from bardo_viewer.commands.runs import RunCommands
from bardo_viewer.modals.actions import COMMAND_OF_KEY
from bardo_viewer.model.commands import (
    Back,
    ChooseRow,
    Inspect,
    NextHit,
    Quit,
    Redraw,
    Scroll,
    SeekColumn,
    Suspend,
    Zoom,
)
from bardo_viewer.model.view_state import PROMPTS, Modal
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens.registry import SCREENS
from bardo_viewer.state import ViewerState

NAMED_KEYS = (*(key for key in COMMAND_OF_KEY if len(key) > 1), "backspace", "c-u")
_WHILE_TYPING = (Scroll, Inspect, Back, Quit, Suspend, Redraw)
_MAX_TYPED = 400


class Controls:
    """The controls turn keys and clicks into commands for their dispatcher.

    A front end adds to that the handlers of commands that need its link or its terminal.
    """

    def __init__(self, state: ViewerState) -> None:
        self._state = state
        self._view = state.view
        self.dispatcher = Dispatcher(state)
        NavigationCommands(state, self.dispatcher)
        BrowsingCommands(state, self.dispatcher)
        RunCommands(state, self.dispatcher)

    def press(self, key: str) -> None:
        """Take a named key, or one character."""
        top = self._view.modals[-1] if self._view.modals else None
        is_typing = top and top.kind in PROMPTS and self._edit(top, key)
        if not is_typing and (command := self._command_of(key, top)):
            self.dispatcher.run(command)

    def click(self, x: int, y: int, dragging: bool = False) -> None:
        command = self._state.command_at(x, y)
        if command and (not dragging or isinstance(command, SeekColumn)):
            self.dispatcher.run(command)

    def turn_wheel(self, x: int, y: int, upward: bool) -> None:
        is_on_timeline = isinstance(self._state.command_at(x, y), SeekColumn)
        self.dispatcher.run(Zoom(inward=upward) if is_on_timeline else Scroll(-1 if upward else 1))

    def _command_of(self, key: str, top: Modal | None) -> Command | None:
        if key == "n" and self._view.search:
            return NextHit(backward=False)
        if top is None:
            return SCREENS[self._view.screen].own_keys.get(key) or COMMAND_OF_KEY.get(key)
        if key == "enter":
            return ChooseRow(self._state.sheet(top).cursor)
        return Back() if key == "backspace" else COMMAND_OF_KEY.get(key)

    def _edit(self, prompt: Modal, key: str) -> bool:
        """Let a key edit a prompt, and say whether the prompt has used it up."""
        if key == "tab" and prompt.kind == "palette":
            sheet = self._state.sheet(prompt)
            typed = sheet.rows[sheet.cursor].text if sheet.rows else prompt.subject
        elif key == "tab" and prompt.kind == "search":
            self._view.searches_everywhere = not self._view.searches_everywhere
            typed = prompt.subject
        elif key in ("backspace", "c-u"):
            typed = prompt.subject[:-1] if key == "backspace" else ""
        elif len(key) == 1 or key == "space":
            typed = prompt.subject + (" " if key == "space" else key)
        else:
            # Arrows and the like must not move the body under someone who is typing.
            return not isinstance(COMMAND_OF_KEY.get(key), _WHILE_TYPING)
        prompt.subject = typed[:_MAX_TYPED]
        prompt.cursor = 0
        return True
