"""The commands that move between screens, views and modals."""

from msgspec.structs import replace

from bardo_viewer.body.scene import Scene
from bardo_viewer.commands.dispatcher import Dispatcher
from bardo_viewer.fragments.timing import arrive
from bardo_viewer.model.commands import (
    Back,
    BeginVisit,
    ChooseRow,
    EndVisit,
    Explain,
    FilterRoster,
    Flip,
    GoTo,
    Inspect,
    JumpToFocus,
    OpenList,
    Pick,
    PickSignal,
    ReadEntry,
    Scroll,
    Toggle,
    TogglePortal,
    Visit,
)
from bardo_viewer.model.daemons import split_name
from bardo_viewer.model.run_views import RunName
from bardo_viewer.model.view_state import Dive, Modal, VisitOrigin
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens import mechanism_commands, places
from bardo_viewer.screens.registry import SCREENS
from bardo_viewer.state import ViewerState

# Their effect may not show for a while, so the key is answered in words.
_SUBTLE = {"reduced_motion": "less motion", "spectral": "past faces"}


class NavigationCommands:
    """These commands move between screens, views and modals."""

    def __init__(self, state: ViewerState, dispatcher: Dispatcher) -> None:
        self._state = state
        self._view = state.view
        self._run = dispatcher.run
        dispatcher.handle(GoTo, self._go_to)
        dispatcher.handle(TogglePortal, self._toggle_portal)
        dispatcher.handle(Flip, lambda _: mechanism_commands.flip(self._view))
        dispatcher.handle(Toggle, self._toggle)
        dispatcher.handle(Pick, self._pick)
        dispatcher.handle(PickSignal, self._pick_signal)
        dispatcher.handle(Inspect, self._inspect)
        dispatcher.handle(Explain, lambda command: self._explain(command.link))
        dispatcher.handle(OpenList, lambda command: self._view.open(Modal(command.kind)))
        dispatcher.handle(ReadEntry, self._read_entry)
        dispatcher.handle(ChooseRow, self._choose_row)
        dispatcher.handle(Scroll, self._scroll)
        dispatcher.handle(Visit, self._visit)
        dispatcher.handle(Back, self._back)

    @property
    def _scene(self) -> Scene:
        return self._state.scene(0, *self._state.size)

    def _go_to(self, command: GoTo) -> None:
        places.go_to(self._view, command.place)
        if command.place in SCREENS:
            arrive(self._scene)

    def _toggle_portal(self, _: TogglePortal) -> None:
        view = self._view
        view.portal = not view.portal
        view.other_side = False
        view.facet = None

    def _toggle(self, command: Toggle) -> None:
        is_on = not getattr(self._view, command.setting)
        setattr(self._view, command.setting, is_on)
        if words := _SUBTLE.get(command.setting):
            self._state.say(f"{words}: {'on' if is_on else 'off'}")

    def _pick(self, command: Pick) -> None:
        if self._view.pick != command.key:
            self._view.pick = command.key
        elif chosen := self._picked():
            self._run(chosen)

    def _pick_signal(self, command: PickSignal) -> None:
        self._view.signal = command.name

    def _picked(self) -> Command | None:
        return None if self._view.modals else mechanism_commands.picked_command(self._scene)

    def _inspect(self, command: Inspect) -> None:
        """Open what is selected for Enter, but not for a click on some zone."""
        view = self._view
        if not command.zone and (chosen := self._picked()):
            self._run(chosen)
        elif not command.zone and view.lists_signals and not view.modals:
            self._explain(view.signal)
        else:
            view.open(Modal("readings", command.zone))

    def _explain(self, link: str) -> None:
        state = self._state
        modals = self._view.modals
        kind, _, position = link.partition("/")
        if state.snapshot is None:
            return
        first = next((modal.dive for modal in modals if modal.dive), None)
        at, through = (first.at, first.through) if first else (state.snapshot.time, state.through)
        if kind != "event":
            modals.append(Modal("page", link, dive=Dive(link, at, through)))
        elif position.isdecimal() and 0 < int(position) <= through:
            self._view.open(Modal("event", str(int(position))))
        else:
            state.say(f"there is no event {position} so far")

    def _read_entry(self, command: ReadEntry) -> None:
        if entry := command.entry or self._state.entry_in_focus():
            self._view.open(Modal("entry", str(entry)))

    def _choose_row(self, command: ChooseRow) -> None:
        modal = self._view.modals[-1]
        if modal.command:
            self._view.modals.pop()
            typed = modal.subject or (self._view.search if modal.kind == "search" else None)
            if typed or modal.kind == "note" or isinstance(modal.command, FilterRoster):
                self._run(replace(modal.command, text=typed or ""))
            return
        rows = self._state.sheet(modal).rows
        modal.cursor = min(command.index, max(len(rows) - 1, 0))
        if modal.kind == "event":
            self._run(JumpToFocus())
        elif rows and (chosen := rows[modal.cursor].command):
            if modal.kind in ("palette", "golems", "bookmarks"):
                self._view.modals.pop()
            self._run(chosen)
        elif modal.dive:  # with no link in view, on to the next
            onward = (at for at, row in enumerate(rows) if row.command and at > modal.cursor)
            modal.cursor = next(onward, modal.cursor)

    def _scroll(self, command: Scroll) -> None:
        view = self._view
        if view.modals:
            top = view.modals[-1]
            top.cursor = max(self._state.sheet(top).cursor + command.steps, 0)
        elif not mechanism_commands.move_pick(self._scene, command.steps):
            SCREENS[view.screen].scroll(self._scene, command.steps)

    def _visit(self, command: Visit) -> None:
        view = self._view
        view.visits.append(
            VisitOrigin(view.screen, view.facet, view.pick, command.screen, view.run)
        )
        view.go_to(command.screen)
        labels = [one.label for one in self._state.panels.daemons]
        view.run = RunName(split_name(command.golem, labels)[0], command.run)
        self._run(BeginVisit(command))

    def _back(self, _: Back) -> None:
        view = self._view
        if view.modals:
            view.modals.pop()
        elif mechanism_commands.skip(self._scene) or SCREENS[view.screen].back(view):
            pass
        elif (view.scrolled_to, view.selected, view.pick) != (None, None, None):
            view.scrolled_to = view.selected = view.pick = None
        elif view.search:
            view.search = None
            self._state.say("")
        elif view.other_side or view.facet:
            view.other_side = False
            view.facet = None
        elif view.portal:
            view.portal = False
        elif view.visits and (view.traits.is_home or view.screen == view.visits[-1].entered):
            view.end_visit()
            self._run(EndVisit())
        else:
            view.screen = "hearth"
