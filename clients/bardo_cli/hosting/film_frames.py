"""A range of a log as frames: the viewer's own stage, on a clock that never waits."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from bardo_cli.arguments import ranges
from bardo_cli.arguments.privacy import Privacy
from bardo_cli.output.asciicast import write_cast
from bardo_cli.output.durations import format_duration
from bardo_cli.output.gif import write_gif
from bardo_cli.output.progress import progress
from bardo_cli.output.steady_colours import SteadyColours
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.queries.player import Player
from bardo_daemon.share.clip import scratch_log
from bardo_daemon.share.log_range import LogRange
from bardo_daemon.store.history_reader import Archive, opening_state
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.cues import LISTED
from bardo_proto.transport.client import expect
from bardo_viewer.model.capabilities import detect
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.paint.flash_limit import FlashLimit
from bardo_viewer.state import ViewerState

_USUAL_FPS = {"cast": 20, "gif": 10}
_LONGEST_S = {"cast": 900, "gif": 300}
_SLOWEST = 0.01
_FASTEST = 10_000
# After the last event, and after the last text has been let through.
_TAIL_S = 2.0
# Of a shortened pause, this share follows the event before it. The rest leads up to the next.
_LINGER = 0.8
_PANELS_EVERY_S = 0.25


@dataclass(frozen=True)
class FilmSettings:
    """These settings say how a film is to look and run."""

    size: tuple[int, int]
    speed: float
    fps: int | None
    idle_limit_s: float
    any_length: bool
    preferences: Preferences


def write_film(
    form: str, cut: LogRange, private: Privacy, direction: FilmSettings, file: BinaryIO
) -> None:
    if form == "gif" and file.isatty():
        raise BardoError("a GIF is not for the terminal: add --output film.gif")
    if not _SLOWEST <= direction.speed <= _FASTEST:
        raise BardoError(f"a film's speed must be from {_SLOWEST} to {_FASTEST}")
    [golem] = cut.golems
    base = cut.base(golem)
    rows = ranges.with_progress(cut.rows(golem, base.position), cut, "Measuring")
    times = itertools.chain([base.time], _event_times(rows), [base.until or base.time])
    lasts_s = _TAIL_S + sum(
        min((later - time) / direction.speed, direction.idle_limit_s)
        for time, later in itertools.pairwise(times)
    )
    if lasts_s > _LONGEST_S[form] and not direction.any_length:
        raise BardoError(
            f"this film would run for {format_duration(lasts_s)}: "
            "choose a part with --from and --to, "
            "raise --speed, or go ahead with --any-length"
        )
    depth, glyphs = detect().under(direction.preferences)
    fps = direction.fps or _USUAL_FPS[form]
    limit = FlashLimit()
    steady = SteadyColours()
    with (
        scratch_log(private.items_of(cut, "Cutting")) as archive,
        progress("Filming", lasts_s) as advance_to,
    ):

        def shown() -> Iterator[tuple[float, Canvas]]:
            for now, canvas in _perform(archive, direction, fps):
                advance_to(now)
                canvas = steady.apply(to_ascii(canvas) if glyphs == "ascii" else canvas)
                yield now, limit.apply(at_depth(canvas, depth), now)

        if form == "gif":
            write_gif(shown(), direction.size, file)
        else:
            [name] = archive.heads
            write_cast(shown(), direction.size, depth, name, base.time, file)


def _perform(archive: Archive, direction: FilmSettings, fps: int) -> Iterator[tuple[float, Canvas]]:
    [golem], queries, state = (
        archive.heads,
        QueryHandler(archive),
        ViewerState(direction.preferences),
    )
    player = Player(archive, golem)
    opened_at = opening_state(archive.log, golem).position
    start, end = archive.start(golem), archive.end(golem)
    earlier = wire.GetHistory(golem, start, before=opened_at + 1, kinds=LISTED)
    state.list_backlog(expect(wire.History, queries.ask(earlier)).cues, more=False)
    state.waits_for_signals = True
    state.connection = Connection("up")
    state.size = direction.size
    player.speed = direction.speed
    times = itertools.chain([start], _event_times(archive.log.rows(golem, 0)), [end])
    clock = _LogClock(times, start, end, direction)
    fetched_at = -math.inf
    busy_at = 0.0
    asked: dict[str, wire.AnyQuery] = {}
    for index in itertools.count():
        # A GIF counts in hundredths, and the lead must hold in the times that are written.
        now = round(index / fps, 2)
        time = clock.at(now)
        position = None
        # A player takes only so many rows at once; a film can wait for all that are due.
        while state.snapshot is None or position != state.snapshot.position:
            position = state.snapshot and state.snapshot.position
            for announced in player.advance(max(time - player.time, 0) / player.speed):
                state.receive(announced.cue, now, perform=announced.cue.entry > opened_at)
            player.keep_signals_up(queries.deriver, now)
            state.snapshot = player.snapshot(queries.silence_s)
        state.heard_through = state.snapshot.position
        state.lead.step(now)
        if now - fetched_at >= _PANELS_EVERY_S:
            fetched_at = now
            _fetch_panels(queries, state, asked)
        yield now, state.frame(now, *direction.size)
        if time < end or state.lead.watermark < math.inf:
            busy_at = now
        elif now - busy_at >= _TAIL_S:
            return


def _event_times(rows: Iterable[wire.Row]) -> Iterator[float]:
    return (row.time for row in rows if row.source_kind != "derived")


def _fetch_panels(
    queries: QueryHandler, state: ViewerState, asked: dict[str, wire.AnyQuery]
) -> None:
    """A scratch log does not change, so nothing is asked twice."""
    for want in state.wants():
        if asked.get(want.panel) != want.query:
            asked[want.panel] = want.query
            state.panels.take(want.panel, expect(wire.Reply, queries.ask(want.query)))


class _LogClock:
    """The log's time at each time of the film, which may only go forward."""

    def __init__(self, times: Iterable[float], start: float, end: float, direction: FilmSettings):
        self._origin = start
        self._end = end
        self._speed = direction.speed
        kept_s = direction.idle_limit_s * direction.speed
        self._skips = (
            (time + _LINGER * kept_s, later - time - kept_s)
            for time, later in itertools.pairwise(times)
            if later - time > kept_s
        )
        self._skip = next(self._skips, None)

    def at(self, now: float) -> float:
        while self._skip and self._origin + now * self._speed > self._skip[0]:
            self._origin += self._skip[1]
            self._skip = next(self._skips, None)
        time = self._origin + now * self._speed
        # Nothing is known of the time past the end, so a fast film does not rush on into it.
        return min(time, self._end + max(time - self._end, 0) / self._speed)
