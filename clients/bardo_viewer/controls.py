"""Keys and clicks, turned into changes of the view or requests to whatever runs the viewer."""

from bardo_viewer.actions import ACTION_OF_KEY, ACTIONS
from bardo_viewer.screens import SCREENS
from bardo_viewer.stage import Stage
from bardo_viewer.view import Modal, ModalKind

NAMED_KEYS = (*(key for key in ACTION_OF_KEY if len(key) > 1), "backspace", "c-u")
_STEPS = {"newer": -1, "older": 1, "much-newer": -10, "much-older": 10}
_TOGGLES = {"undistorted": "undistorted", "motion": "reduced_motion", "spectral": "spectral"}
_OPENERS: dict[str, ModalKind] = {
    "numbers": "readings",
    "explain": "meaning",
    "golems": "golems",
    "palette": "palette",
}
_MAX_MODALS, _MAX_TYPED = 16, 160


class Controls:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._view = stage, stage.view
        # Commands that need the link or the terminal, for the caller to take away.
        self.requests: list[str] = []

    def press(self, key: str) -> None:
        """A named key, or one character."""
        top = self._view.modals[-1] if self._view.modals else None
        if top and top.kind == "palette" and self._edit(top, key):
            return
        if top and key == "enter":
            self._choose(top, top.cursor)
        elif action := ACTION_OF_KEY.get("escape" if top and key == "backspace" else key):
            self.run(action)

    def click(self, x: int, y: int) -> None:
        if command := self._stage.command_at(x, y):
            self.run(command)

    def run(self, command: str) -> None:
        view, (name, _, argument) = self._view, command.partition(" ")
        self._stage.forget_hotspots()
        if name in SCREENS:
            view.screen, view.other_side, view.modals = name, False, []
            view.scrolled_to, view.help_from = None, 0
        elif name == "portal":
            view.portal, view.other_side = not view.portal, False
        elif name == "flip":
            view.other_side = not view.other_side
        elif name in _TOGGLES:
            setattr(view, _TOGGLES[name], not getattr(view, _TOGGLES[name]))
        elif name in _OPENERS:
            self._open(Modal(_OPENERS[name], argument))
        elif name == "read":
            if entry := argument or self._stage.entry_in_focus():
                self._open(Modal("entry", str(entry)))
        elif name == "choose":
            self._choose(view.modals[-1], int(argument))
        elif name in _STEPS:
            self._scroll(_STEPS[name])
        elif name == "back":
            self._back()
        else:
            self.requests.append(command)

    def _open(self, modal: Modal) -> None:
        modals = self._view.modals
        if len(modals) < _MAX_MODALS and not (modals and modals[-1].kind == modal.kind):
            modals.append(modal)

    def _edit(self, palette: Modal, key: str) -> bool:
        if key == "tab":
            sheet = self._stage.sheet(palette)
            typed = sheet.rows[sheet.cursor].text if sheet.rows else palette.subject
        elif key in ("backspace", "c-u"):
            typed = palette.subject[:-1] if key == "backspace" else ""
        elif len(key) == 1 or key == "space":
            typed = palette.subject + (" " if key == "space" else key)
        else:
            return False
        palette.subject, palette.cursor = typed[:_MAX_TYPED], 0
        return True

    def _choose(self, modal: Modal, index: int) -> None:
        rows = self._stage.sheet(modal).rows
        modal.cursor = min(index, max(len(rows) - 1, 0))
        if rows and (command := rows[modal.cursor].command):
            if modal.kind in ("palette", "golems"):
                self._view.modals.pop()
            self.run(command)

    def _scroll(self, steps: int) -> None:
        view = self._view
        if view.modals:
            top = view.modals[-1]
            top.cursor = max(self._stage.sheet(top).cursor + steps, 0)
        elif view.screen == "alcove":
            view.help_from = min(max(view.help_from + steps, 0), len(ACTIONS))
        elif view.screen == "hearth" and not view.first_person:
            self._stage.scroll(steps)

    def _back(self) -> None:
        view = self._view
        if view.modals:
            view.modals.pop()
        elif view.scrolled_to is not None:
            view.scrolled_to = None
        elif view.other_side:
            view.other_side = False
        elif view.portal:
            view.portal = False
        else:
            view.screen = "hearth"
