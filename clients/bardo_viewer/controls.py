"""Keys and clicks, turned into changes of the view or requests to whatever runs the viewer."""

from typing import get_args

from bardo_proto import wire
from bardo_proto.browsing import EventKind
from bardo_proto.cues import Decision
from bardo_viewer.actions import ACTION_OF_KEY
from bardo_viewer.screens import SCREENS
from bardo_viewer.screens.alcove import furthest_scroll
from bardo_viewer.screens.signals import NAMES
from bardo_viewer.stage import Stage
from bardo_viewer.view import PROMPTS, Dive, Modal, ModalKind

NAMED_KEYS = (*(key for key in ACTION_OF_KEY if len(key) > 1), "backspace", "c-u")
_STEPS = {"newer": -1, "older": 1, "much-newer": -10, "much-older": 10}
_TOGGLES = {
    "undistorted": "undistorted",
    "motion": "reduced_motion",
    "spectral": "spectral",
    "notes": "notes",
}
_OPENERS: dict[str, ModalKind] = {
    "numbers": "readings",
    "golems": "golems",
    "palette": "palette",
    "bookmarks": "bookmarks",
}
_KINDS = (None, *get_args(EventKind))
_MAX_TYPED = 400


class Controls:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._view = stage, stage.view
        # Commands that need the link or the terminal, for the caller to take away.
        self.requests: list[str] = []

    def press(self, key: str) -> None:
        """A named key, or one character."""
        view = self._view
        top = view.modals[-1] if view.modals else None
        if top and top.kind in PROMPTS and self._edit(top, key):
            return
        if top and key == "enter":
            self._choose(top, self._stage.sheet(top).cursor)
        elif key == "enter" and view.screen == "log":
            self.run("open")
        elif key == "n" and view.search:
            self.run("next-hit")
        elif action := ACTION_OF_KEY.get("escape" if top and key == "backspace" else key):
            self.run(f"tenth {key}" if action == "tenth" else action)

    def click(self, x: int, y: int, dragging: bool = False) -> None:
        command = self._stage.command_at(x, y)
        if command and (not dragging or command.startswith("point ")):
            self.run(command)

    def turn_wheel(self, x: int, y: int, upward: bool) -> None:
        if (self._stage.command_at(x, y) or "").startswith("point "):
            self.run("zoom-in" if upward else "zoom-out")
        else:
            self.run("newer" if upward else "older")

    def run(self, command: str) -> None:
        stage, view, (name, _, argument) = self._stage, self._view, command.partition(" ")
        if name != "point":
            stage.forget_hotspots()
        if name in SCREENS:
            view.screen, view.other_side, view.modals = name, False, []
            view.scrolled_to, view.selected, view.help_from = None, None, 0
        elif name == "portal":
            view.portal, view.other_side = not view.portal, False
        elif name == "flip":
            view.other_side = not view.other_side
        elif name in _TOGGLES:
            setattr(view, _TOGGLES[name], not getattr(view, _TOGGLES[name]))
        elif name == "numbers" and view.lists_signals and not view.modals:
            self._explain(view.signal)
        elif name == "explain":
            self._explain(argument)
        elif name == "signal" and argument in NAMES:
            view.signal = argument
        elif name in _OPENERS:
            self._open(Modal(_OPENERS[name], argument))
        elif name == "read":
            if entry := argument or stage.entry_in_focus():
                self._open(Modal("entry", str(entry)))
        elif name == "choose":
            self._choose(view.modals[-1], int(argument))
        elif name in _STEPS:
            self._scroll(_STEPS[name])
        elif name == "back":
            self._back()
        elif not self._browse(name, argument):
            self.requests.append(command)

    def _browse(self, name: str, argument: str) -> bool:
        stage, view, line = self._stage, self._view, self._stage.scene(0).line_in_focus
        if name == "timeline":
            view.timeline = not stage.shows_timeline
        elif name in ("zoom-in", "zoom-out"):
            stage.zoom(inward=name == "zoom-in")
        elif name == "filter":
            wanted = argument or _KINDS[(_KINDS.index(view.kind) + 1) % len(_KINDS)]
            view.kind = next((kind for kind in _KINDS if kind == wanted), None)
            view.screen, view.selected = "log", None
        elif name == "open":
            if position := int(argument or (line.position if line else 0)):
                view.selected = position
                self._open(Modal("event", str(position)))
        elif name == "jump-here":
            if event := self._linked_event() or line:
                self.requests.append(f"go {event.time} {event.position}")
                view.modals.clear()
        elif name in ("search", "seek") and not argument:
            self._open(Modal("search" if name == "search" else "seek", command=name))
        elif name == "bookmark":
            self._ask_for_note()
        elif name == "unbookmark":
            self._remove_bookmark()
        elif name == "copy":
            self._copy()
        else:
            return False
        return True

    def _explain(self, link: str) -> None:
        stage, modals, (kind, _, position) = self._stage, self._view.modals, link.partition("/")
        if not link or stage.snapshot is None:
            return
        first = next((modal.dive for modal in modals if modal.dive), None)
        at, through = (first.at, first.through) if first else (stage.snapshot.time, stage.through)
        if kind != "event":
            modals.append(Modal("page", link, dive=Dive(link, at, through)))
        elif position.isdecimal() and 0 < int(position) <= through:
            self._open(Modal("event", str(int(position))))
        else:
            stage.say(f"there is no event {position} so far")

    def _linked_event(self) -> wire.Row | None:
        """The one in an open modal, unless it is the log screen's own line."""
        opened = [modal.subject for modal in self._view.modals if modal.kind == "event"][-1:]
        found, line = self._stage.panels.event, self._stage.scene(0).line_in_focus
        if not found or (line and [str(line.position)] == opened):
            return None
        return next((row for row in found.rows if [str(row.position)] == opened), None)

    def _place_in_focus(self) -> tuple[float, int] | None:
        line = self._linked_event() or self._stage.scene(0).line_in_focus
        seen = self._stage.snapshot
        return (line.time, line.position) if line else (seen.time, seen.position) if seen else None

    def _ask_for_note(self) -> None:
        if place := self._place_in_focus():
            notes = [m.note for m in self._stage.panels.bookmarks if m.position == place[1]]
            self._open(Modal("note", "".join(notes), command=f"mark {place[0]} {place[1]}"))

    def _remove_bookmark(self) -> None:
        marks, modals = self._stage.panels.bookmarks, self._view.modals
        if modals and modals[-1].kind == "bookmarks":
            marks = marks[self._stage.sheet(modals[-1]).cursor :][:1]
        else:
            place = self._place_in_focus()
            marks = [mark for mark in marks if place and mark.position == place[1]]
        self.requests += [f"unmark {mark.time} {mark.position}" for mark in marks]

    def _copy(self) -> None:
        """A streamed decision has no one event, so its text is copied."""
        stage, scene = self._stage, self._stage.scene(0)
        entries = [e.cue for e in scene.entries if e.cue.entry == stage.entry_in_focus()]
        if event := self._linked_event():
            self.requests.append(f"copy {event.position}")
        elif line := scene.line_in_focus:
            if line.joined:
                stage.copy(line.text, "the text")
            else:
                self.requests.append(f"copy {line.position}")
        elif not entries:
            stage.say("nothing to copy yet")
        elif isinstance(entries[0], Decision) and entries[0].first < entries[0].position:
            stage.copy(entries[0].text, "the text")
        else:
            self.requests.append(f"copy {entries[0].position}")

    def _open(self, modal: Modal) -> None:
        modals = self._view.modals
        if not (modals and modals[-1].kind == modal.kind):
            modals.append(modal)

    def _edit(self, prompt: Modal, key: str) -> bool:
        if key == "tab" and prompt.kind == "palette":
            sheet = self._stage.sheet(prompt)
            typed = sheet.rows[sheet.cursor].text if sheet.rows else prompt.subject
        elif key in ("backspace", "c-u"):
            typed = prompt.subject[:-1] if key == "backspace" else ""
        elif len(key) == 1 or key == "space":
            typed = prompt.subject + (" " if key == "space" else key)
        else:
            # Arrows and the like must not move the body under someone who is typing.
            return ACTION_OF_KEY.get(key) not in (
                *_STEPS,
                "numbers",
                "back",
                "quit",
                "suspend",
                "redraw",
            )
        prompt.subject, prompt.cursor = typed[:_MAX_TYPED], 0
        return True

    def _choose(self, modal: Modal, index: int) -> None:
        if modal.command:
            self._view.modals.pop()
            if modal.subject or modal.kind != "seek":
                self.requests.append(f"{modal.command} {modal.subject}")
            return
        rows = self._stage.sheet(modal).rows
        modal.cursor = min(index, max(len(rows) - 1, 0))
        if modal.kind == "event":
            self.run("jump-here")
        elif rows and (command := rows[modal.cursor].command):
            if modal.kind in ("palette", "golems", "bookmarks"):
                self._view.modals.pop()
            self.run(command)
        elif modal.dive:  # with no link in view, on to the next
            onward = (at for at, row in enumerate(rows) if row.command and at > modal.cursor)
            modal.cursor = next(onward, modal.cursor)

    def _scroll(self, steps: int) -> None:
        view = self._view
        if view.modals:
            top = view.modals[-1]
            top.cursor = max(self._stage.sheet(top).cursor + steps, 0)
        elif view.screen == "alcove":
            furthest = furthest_scroll(self._stage.scene(0, *self._stage.size))
            view.help_from = min(max(view.help_from + steps, 0), furthest)
        elif view.lists_signals:
            view.signal = NAMES[min(max(NAMES.index(view.signal) + steps, 0), len(NAMES) - 1)]
        elif view.screen == "log":
            self._stage.select(steps)
        elif view.screen == "hearth" and not view.first_person:
            self._stage.scroll(steps)

    def _back(self) -> None:
        view = self._view
        if view.modals:
            view.modals.pop()
        elif view.scrolled_to is not None or view.selected is not None:
            view.scrolled_to = view.selected = None
        elif view.search:
            view.search = None
            self._stage.say("")
        elif view.other_side:
            view.other_side = False
        elif view.portal:
            view.portal = False
        else:
            view.screen = "hearth"
