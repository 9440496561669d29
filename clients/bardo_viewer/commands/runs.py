"""These commands act on the roster, and on a transcript."""

from typing import get_args

from bardo_proto.model.roster import RosterSort
from bardo_viewer.body.scene import Scene
from bardo_viewer.commands.dispatcher import Dispatcher
from bardo_viewer.model.commands import (
    AskForFilter,
    FilterRoster,
    GoToStep,
    GroupRoster,
    NextNeed,
    OpenRun,
    OpenStep,
    SelectLine,
    SelectRun,
    SortRoster,
    Visit,
    Watch,
)
from bardo_viewer.model.daemons import full_name
from bardo_viewer.model.run_views import RunName
from bardo_viewer.model.view_state import Modal
from bardo_viewer.screens import roster, transcript
from bardo_viewer.state import ViewerState

_SORTS = get_args(RosterSort)
_NOBODY = "no run needs you"


class RunCommands:
    """These commands act on the roster, and on a transcript."""

    def __init__(self, state: ViewerState, dispatcher: Dispatcher) -> None:
        self._state = state
        self._view = state.view
        self._run = dispatcher.run
        dispatcher.handle(SortRoster, self._sort)
        dispatcher.handle(GroupRoster, self._group)
        dispatcher.handle(AskForFilter, self._ask_for_filter)
        dispatcher.handle(FilterRoster, self._filter)
        dispatcher.handle(SelectRun, self._select_run)
        dispatcher.handle(OpenRun, self._open_run)
        dispatcher.handle(NextNeed, self._next_need)
        dispatcher.handle(SelectLine, self._select_line)
        dispatcher.handle(OpenStep, self._open_step)
        dispatcher.handle(GoToStep, self._go_to_step)

    @property
    def _scene(self) -> Scene:
        return self._state.scene(0, *self._state.size)

    def _sort(self, _: SortRoster) -> None:
        view = self._view.roster
        view.sort = _SORTS[(_SORTS.index(view.sort) + 1) % len(_SORTS)]
        view.start_over()

    def _group(self, _: GroupRoster) -> None:
        view = self._view.roster
        view.by_project = not view.by_project
        view.start_over()

    def _ask_for_filter(self, _: AskForFilter) -> None:
        self._view.open(Modal("sift", self._view.roster.words, command=FilterRoster()))
        self._view.roster.start_over()

    def _filter(self, command: FilterRoster) -> None:
        self._view.roster.words = command.text.strip()

    def _select_run(self, command: SelectRun) -> None:
        name = RunName(command.golem, command.run)
        if (selected := roster.selected(self._scene)) and selected.name == name:
            self._run(OpenRun("hearth"))
        else:
            self._view.roster.cursor = name

    def _open_run(self, command: OpenRun) -> None:
        if (selected := roster.selected(self._scene)) is None:
            return
        name, row = selected
        self._view.roster.cursor = name
        seen = self._state.snapshot
        # A Golem may have gone on to other runs, so one that is over is shown as it ended.
        is_over = row.run and not row.run.client and (row.run.ended or row.run.status == "lost")
        is_past = bool(seen and seen.playback) or bool(is_over and command.screen == "hearth")
        at = row.heard_at if is_past else None
        position = row.run.position if row.run and is_past else None
        self._run(Visit(name.golem, at, is_past, position, command.screen, name.run))

    def _next_need(self, _: NextNeed) -> None:
        view = self._view
        page = self._state.panels.roster
        seen = self._state.snapshot
        if view.traits.lists_runs and page:
            names = [one.name for one in page.rows if one.row.needs_person]
            if name := _after(view.roster.cursor, names):
                view.roster.cursor = name
            elif page.needing:
                view.roster = type(view.roster)()
            else:
                self._state.say(_NOBODY)
            return
        names = [RunName(need.golem, need.run) for need in self._state.attention.needs]
        if not names or seen is None or seen.playback:
            view.go_to("runs")
            return
        label = self._state.connection.daemon
        chosen = view.run.run if view.run and view.run.golem == seen.golem else None
        golem = full_name(seen.golem, label) if label else seen.golem
        if name := _after(RunName(golem, chosen or (seen.run.id if seen.run else None)), names):
            view.roster.cursor = name
            view.run = RunName(name.golem.rpartition("@")[0] if label else name.golem, name.run)
            self._run(Watch(name.golem))

    def _select_line(self, command: SelectLine) -> None:
        if self._view.transcript.cursor == (command.step, command.line):
            self._run(OpenStep())
        else:
            self._view.transcript.cursor = command.step, command.line

    def _open_step(self, _: OpenStep) -> None:
        place = self._view.transcript
        step = transcript.step_in_focus(self._scene)
        if step and transcript.can_unfold(step, place):
            place.unfolded = step.key
            place.cursor = step.key, 0
            self._view.other_side = False
        else:
            self._run(GoToStep())

    def _go_to_step(self, _: GoToStep) -> None:
        place = self._view.transcript
        if place.of and (step := transcript.step_in_focus(self._scene)):
            self._run(Visit(place.of.golem, step.time, True, step.position, run=place.of.run))


def _after(current: RunName | None, names: list[RunName]) -> RunName | None:
    index = names.index(current) + 1 if current in names else 0
    return names[index % len(names)] if names else None
