"""The commands that act on the timeline, or on the event in focus."""

from typing import get_args

from bardo_proto import wire
from bardo_proto.model.cues import Decision
from bardo_proto.model.log_browsing import EventKind
from bardo_viewer.commands.dispatcher import Dispatcher
from bardo_viewer.model.commands import (
    CopyEvent,
    CopyFocus,
    EditBookmark,
    Filter,
    FirstHit,
    JumpToFocus,
    NextFilter,
    OpenEvent,
    Prompt,
    RemoveBookmark,
    RemoveFocusedBookmark,
    Search,
    Seek,
    SeekEvent,
    SetBookmark,
    ToggleTimeline,
    Zoom,
)
from bardo_viewer.model.view_state import Modal
from bardo_viewer.state import ViewerState

_KINDS = (None, *get_args(EventKind))


class BrowsingCommands:
    """These commands act on the timeline, or on the event in focus."""

    def __init__(self, state: ViewerState, dispatcher: Dispatcher) -> None:
        self._state = state
        self._view = state.view
        self._run = dispatcher.run
        dispatcher.handle(ToggleTimeline, self._toggle_timeline)
        dispatcher.handle(Zoom, lambda command: state.zoom(command.inward))
        dispatcher.handle(Filter, lambda command: self._filter(command.kind))
        dispatcher.handle(NextFilter, self._next_filter)
        dispatcher.handle(OpenEvent, self._open_event)
        dispatcher.handle(JumpToFocus, self._jump_to_focus)
        dispatcher.handle(Prompt, self._prompt)
        dispatcher.handle(Search, self._search)
        dispatcher.handle(EditBookmark, self._ask_for_note)
        dispatcher.handle(RemoveFocusedBookmark, self._remove_bookmark)
        dispatcher.handle(CopyFocus, self._copy)

    def _toggle_timeline(self, _: ToggleTimeline) -> None:
        self._view.timeline = not self._state.shows_timeline

    def _next_filter(self, _: NextFilter) -> None:
        self._filter(_KINDS[(_KINDS.index(self._view.kind) + 1) % len(_KINDS)])

    def _filter(self, kind: EventKind | None) -> None:
        view = self._view
        view.kind = kind
        view.selected = None
        if not view.traits.lists_events:
            view.go_to("log")

    def _open_event(self, command: OpenEvent) -> None:
        line = self._state.scene(0).line_in_focus
        if position := command.position or (line.position if line else None):
            self._view.selected = position
            self._view.open(Modal("event", str(position)))

    def _jump_to_focus(self, _: JumpToFocus) -> None:
        if event := self._linked_event() or self._state.scene(0).line_in_focus:
            self._run(SeekEvent(event.time, event.position))
            self._view.modals.clear()

    def _prompt(self, command: Prompt) -> None:
        self._view.open(
            Modal(command.kind, command=Search() if command.kind == "search" else Seek())
        )

    def _search(self, command: Search) -> None:
        self._view.search = command.text  # at once, so that an n typed straight after is its own
        self._run(FirstHit(command.text))

    def _linked_event(self) -> wire.Row | None:
        """Give the event of an open modal, unless it is the log screen's own line."""
        opened = [modal.subject for modal in self._view.modals if modal.kind == "event"][-1:]
        found = self._state.panels.event
        line = self._state.scene(0).line_in_focus
        if not found or (line and [str(line.position)] == opened):
            return None
        return next((row for row in found.rows if [str(row.position)] == opened), None)

    def _place_in_focus(self) -> tuple[float, int] | None:
        line = self._linked_event() or self._state.scene(0).line_in_focus
        seen = self._state.snapshot
        return (line.time, line.position) if line else (seen.time, seen.position) if seen else None

    def _ask_for_note(self, _: EditBookmark) -> None:
        if place := self._place_in_focus():
            notes = [m.note for m in self._state.panels.bookmarks if m.position == place[1]]
            self._view.open(Modal("note", "".join(notes), command=SetBookmark(*place)))

    def _remove_bookmark(self, _: RemoveFocusedBookmark) -> None:
        marks = self._state.panels.bookmarks
        modals = self._view.modals
        if modals and modals[-1].kind == "bookmarks":
            marks = marks[self._state.sheet(modals[-1]).cursor :][:1]
        else:
            place = self._place_in_focus()
            marks = [mark for mark in marks if place and mark.position == place[1]]
        for mark in marks:
            self._run(RemoveBookmark(mark.time, mark.position))

    def _copy(self, _: CopyFocus) -> None:
        """A streamed decision has no one event, so its text is copied."""
        state = self._state
        scene = self._state.scene(0)
        entries = [e.cue for e in scene.entries if e.cue.entry == state.entry_in_focus()]
        if event := self._linked_event():
            self._run(CopyEvent(event.position))
        elif line := scene.line_in_focus:
            if line.joined:
                state.copy(line.joined, "the text")
            else:
                self._run(CopyEvent(line.position))
        elif not entries:
            state.say("nothing to copy yet")
        elif isinstance(entries[0], Decision) and entries[0].first < entries[0].position:
            state.copy(entries[0].as_written, "the text")
        else:
            self._run(CopyEvent(entries[0].position))
