"""One moment of a log as one frame, by the same stage that a live viewer uses."""

import math
from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.cues import LISTED, Cue
from bardo_proto.model.log_browsing import Place
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.transport.client import Ask, expect
from bardo_viewer.commands.controls import Controls
from bardo_viewer.commands.playback import PlaybackCommands
from bardo_viewer.link.daemon_link import PAGE
from bardo_viewer.model.commands import BeginVisit, EndVisit, PlaybackCommand
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.state import ViewerState

# No onset is still visible after this long, so older cues need no performing.
_PERFORMED_S = 3.0
_TYPED_WITHIN_S = 0.4


def draw_still(
    ask: Ask,
    snapshot: Snapshot,
    size: tuple[int, int],
    preferences: Preferences,
    keys: Iterable[str] = (),
    hold_back_text: bool = True,
) -> Canvas:
    """The last seconds are performed on the log's own clock, as a viewer at 1× would show them.

    Without `hold_back_text`, a decision that would still be waiting is listed instead.
    """
    state = ViewerState(preferences)
    # The timeline is a picture of the log and not of the moment, so it waits to be asked for.
    state.connection = Connection("up")
    state.size = size
    state.view.timeline = False
    state.waits_for_signals = True
    _show(ask, state, snapshot, hold_back_text)
    controls = Controls(state)
    playback_commands = PlaybackCommands(
        state, partial(_arrive, ask, state), turn_to=partial(_visit, ask, state)
    )
    left: list[Snapshot] = []

    def begin_visit(command: BeginVisit) -> None:
        left.append(state.snapshot or snapshot)
        visit = command.visit
        at = left[-1].time if visit.at is None else visit.at
        _visit(ask, state, visit.golem, Place(at, visit.position or 0), visit.run)

    def end_visit(_: EndVisit) -> None:
        state.start_over()
        _show(ask, state, left.pop(), hold_back_text)

    controls.dispatcher.handle(BeginVisit, begin_visit)
    controls.dispatcher.handle(EndVisit, end_visit)
    controls.dispatcher.handle(PlaybackCommand, playback_commands.order)
    for key in keys:
        _fetch(ask, state)
        controls.press(key)
        query = playback_commands.go_on()
        while query:
            query = playback_commands.go_on(ask(query))
    _fetch(ask, state)
    return state.frame(0.0, *size)


def _visit(ask: Ask, state: ViewerState, golem: str, place: Place, run: str | None = None) -> None:
    opening = wire.Play(golem, at=place.time, paused=True, position=place.position or None, run=run)
    state.start_over()
    _arrive(ask, state, expect(wire.Playing, ask(opening)))


def _arrive(ask: Ask, state: ViewerState, playing: wire.Playing) -> None:
    seen = playing.snapshot
    query = wire.GetState(seen.golem, seen.time, seen.position, signals=True)
    whole = expect(wire.State, ask(query)).snapshot
    _show(ask, state, replace(whole, playback=seen.playback, run=seen.run), hold_back_text=False)


def _history(ask: Ask, seen: Snapshot, **page: object) -> wire.History:
    query = wire.GetHistory(seen.golem, limit=PAGE, through=seen.position)
    return expect(wire.History, ask(replace(query, **page)))


def _show(ask: Ask, state: ViewerState, snapshot: Snapshot, hold_back_text: bool) -> None:
    state.move_to(snapshot.position)
    state.snapshot = snapshot
    _perform(state, _history(ask, snapshot).cues, snapshot.time)
    spoken = state.lead.spoken
    is_speaking = state.lead.watermark < math.inf or (spoken and -spoken[1] < _TYPED_WITHIN_S)
    if is_speaking and not hold_back_text:
        state.move_to(snapshot.position)
    backlog = _history(ask, snapshot, kinds=LISTED)
    state.list_backlog(backlog.cues, backlog.more)


def _fetch(ask: Ask, state: ViewerState) -> None:
    while state.snapshot and state.wants_older:
        older = _history(ask, state.snapshot, kinds=LISTED, before=state.history.oldest)
        state.list_older(older.cues, older.more)
    for want in state.wants():
        reply = ask(want.query)
        state.panels.take(want.panel, reply if want.takes_failure else expect(wire.Reply, reply))
    if status := state.panels.status:  # losses are those of the whole log, too
        state.panels.status = replace(status, refused=0, late=0, missing=0, dropped=0)


def _perform(state: ViewerState, cues: list[Cue], until: float) -> None:
    """Perform the last seconds, ending at the viewer's time 0."""
    upcoming = [cue for cue in reversed(cues) if until - cue.began < _PERFORMED_S]
    for frames_left in range(round(_PERFORMED_S / wire.FRAME_S), -1, -1):
        now = -frames_left * wire.FRAME_S
        while upcoming and upcoming[-1].began - until <= now:
            state.receive(upcoming.pop(), now)
        state.lead.step(now)
