"""Commands that need the daemon: moving in time, searching, bookmarking and copying.

Each is a generator that yields its questions, so a live link and `bardo frame` run the same code.
"""

import shlex
from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.log_browsing import MARKERS, Notable, Place
from bardo_proto.model.snapshot import Playback, Snapshot
from bardo_proto.text import safe_json
from bardo_proto.transport.home import Address
from bardo_proto.wire.typed_times import When, speed, when
from bardo_viewer.body.time_and_history_text import moment
from bardo_viewer.model.commands import (
    ChangeSpeed,
    CopyClipCommand,
    CopyEvent,
    FindInRun,
    FirstHit,
    Leap,
    NextHit,
    Pause,
    PlaybackCommand,
    RemoveBookmark,
    Seek,
    SeekColumn,
    SeekEvent,
    SeekTenth,
    SetBookmark,
    SetSpeed,
    Skip,
    Step,
    ToggleLoop,
    ToggleSkipIdle,
)
from bardo_viewer.state import ViewerState

Conversation = Generator[wire.AnyQuery, Any, None]

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
_SKIP_S = 10.0
_LEAPS_PER_WINDOW = 20
_CLIP_AROUND_S = 60.0
_MAX_WAITING = 32
_NONE_FOUND = {
    "failure": "nothing in this run has failed",
    "spell": "this run has not been stuck",
    "slowest": "no tool's call has ended in this run",
}


def pruned(playback: Playback) -> str:
    return f"that moment is gone: the log starts at {moment(playback.start)}"


class PlaybackCommands:
    """These commands need the daemon, and run one at a time."""

    def __init__(
        self,
        state: ViewerState,
        on_playing: Callable[[wire.Playing], None],
        go_live: Callable[[], None] | None = None,
        address: Address | None = None,
        turn_to: Callable[[str, Place], None] = lambda golem, place: None,
    ) -> None:
        """`turn_to` shows another Golem, paused at a place."""
        self._turn_to = turn_to
        self._address = address
        self._state = state
        self._on_playing = on_playing
        self._go_live = go_live
        self._commands: deque[PlaybackCommand] = deque()
        self._errand: Conversation | None = None

    def order(self, command: PlaybackCommand) -> None:
        last = self._commands[-1] if self._commands else None
        if isinstance(command, SeekColumn) and isinstance(last, SeekColumn):
            self._commands.pop()  # of a drag, only the latest place matters
        if len(self._commands) < _MAX_WAITING:
            self._commands.append(command)

    def abandon(self) -> None:
        self._commands.clear()
        self._errand = None

    def go_on(self, reply: wire.AnyReply | None = None) -> wire.AnyQuery | None:
        """Take the reply to the last question, and give the next question if there is one."""
        while self._errand or (self._commands and self._state.snapshot):
            if self._errand is None:
                self._errand = self._carry_out(self._commands.popleft())
                reply = None
            try:
                if isinstance(reply, wire.Failure):
                    raise BardoError(reply.message)
                return self._errand.send(reply)
            except (BardoError, ValueError) as error:
                self._state.say(str(error) + self._so_far)
            except StopIteration:
                pass
            self._errand = None
        return None

    @property
    def _seen(self) -> Snapshot:
        if self._state.snapshot is None:
            raise BardoError("there is nothing to show yet")
        return self._state.snapshot

    @property
    def _pace(self) -> Playback:
        """Live is a playback at 1× that has no stream of its own yet."""
        return self._seen.playback or Playback(1.0, False, 0.0, self._seen.time, 0, 0)

    @property
    def _so_far(self) -> str:
        seen = self._state.snapshot
        is_reading = seen and seen.playback and seen.playback.reading is not None
        return " (so far: the file is still being read)" if is_reading else ""

    def _carry_out(self, command: PlaybackCommand) -> Conversation:
        pace = self._pace
        view = self._state.view
        match command:
            case Step(move, direction):
                paused = True if move in ("frame", "event") else None
                yield from self._play(move=move, by=direction, paused=paused)
            case Pause():
                yield from self._play(paused=not pace.paused)
            case Skip(direction):
                yield from self._skip(_SKIP_S * pace.speed * direction)
            case Leap(direction):
                start, end = yield from self._window()
                yield from self._skip(direction * (end - start) / _LEAPS_PER_WINDOW)
            case ChangeSpeed(-1):
                yield from self._play(
                    speed=max((s for s in SPEEDS if s < pace.speed), default=None)
                )
            case ChangeSpeed() if self._seen.playback is None:
                raise BardoError("this is the present: ← goes back")
            case ChangeSpeed():
                yield from self._play(
                    speed=min((s for s in SPEEDS if s > pace.speed), default=None)
                )
            case SetSpeed(text):
                if not SPEEDS[0] <= speed(text) <= SPEEDS[-1]:
                    raise BardoError(f"the speed is from {SPEEDS[0]:g} to {SPEEDS[-1]:g}")
                yield from self._play(speed=speed(text))
            case ToggleSkipIdle():
                yield from self._play(skip_idle=not pace.skip_idle)
            case ToggleLoop():
                start, end = yield from self._window()
                # A loop over the whole log takes in what is yet to be read.
                yield from self._play(
                    loop=[] if pace.loop else [start, end if view.window else wire.LATEST_TIME]
                )
            case SeekTenth(tenths):
                start, end = yield from self._window()
                yield from self._play(at=start + (end - start) * tenths / 10)
            case Seek(text):
                yield from self._seek(text)
            case SeekEvent(time, position):
                yield from self._go(Place(time, position))
            case SeekColumn(track, column):
                yield from self._point(track, column)
            case FirstHit(text):
                view.search = text
                yield from self._search(backward=self._seen.time >= pace.end)
            case NextHit(backward):
                yield from self._search(backward)
            case FindInRun():
                yield from self._find_step(command)
            case SetBookmark(time, position, text):
                yield from self._bookmark(time, position, text.strip())
            case RemoveBookmark(time, position):
                yield from self._bookmark(time, position, None)
            case CopyEvent(position):
                page = yield wire.GetRows(self._seen.golem, position - 1, 1)
                if not page.rows or page.rows[0].position != position:
                    raise BardoError("that event is not in this log")
                self._state.copy(safe_json(page.rows[0].raw).decode(), "the event")
            case CopyClipCommand():
                yield from self._offer_clip()

    def _bookmark(self, time: float, position: int, note: str | None) -> Conversation:
        at = min(time, self._pace.now or self._pace.end)  # a playback runs on past its end
        change = wire.SetBookmark(self._seen.golem, position, at, note)
        self._state.panels.take("bookmarks", (yield change))
        self._state.say("bookmark removed" if note is None else "bookmarked: B lists them")

    def _play(self, **steering: Any) -> Conversation:
        seen = self._seen
        pace = self._pace
        query = wire.Play(seen.golem, pace.stream)
        if pace.stream is None:
            query.at = seen.time
            query.paused = pace.paused
            query.position = None if "at" in steering else seen.position
        self._on_playing(
            (yield replace(query, **{k: v for k, v in steering.items() if v is not None}))
        )

    def _go(self, place: Place) -> Conversation:
        yield from self._play(at=place.time, position=place.position, paused=True)
        if place.time < self._pace.start:
            raise BardoError(pruned(self._pace))

    def _skip(self, seconds: float) -> Conversation:
        seen = self._seen
        pace = self._pace
        if seconds > 0 and seen.playback is None:
            raise BardoError("this is the present: ← goes back")
        if seconds > 0 and pace.now and (seen.time >= pace.end or seen.time + seconds >= pace.now):
            yield from self._seek("end")
        else:
            yield from self._play(move="seconds", by=seconds)

    def _summary(self) -> Generator[wire.AnyQuery, Any, tuple[wire.GolemSummary, list[str]]]:
        status: wire.Status = yield wire.GetStatus(1, (self._seen.golem,))
        for golem in status.golems:
            if golem.name == self._seen.golem:
                return golem, status.files
        raise BardoError("this Golem is no longer in the log")

    def _window(self) -> Generator[wire.AnyQuery, Any, tuple[float, float]]:
        golem, _ = yield from self._summary()
        return self._state.view.window or (golem.start, golem.now)

    def _seek(self, text: str) -> Conversation:
        wanted = when(text)
        seen = self._seen
        if wanted.counted_from != "start" or wanted.amount:
            yield from self._read_as_far_as(wanted)
        if wanted.counted_from == "tick":
            found = yield wire.FindTick(seen.golem, int(wanted.amount), seen.time)
            yield from self._play(at=found.place.time, position=found.place.position)
            return
        golem, _ = yield from self._summary()
        time = wanted.on(golem, near=seen.time)
        if time >= golem.now and self._go_live and (seen.playback is None or seen.playback.now):
            self._go_live()
            return
        if time >= golem.now and self._so_far:
            self._state.say(f"the log ends here{self._so_far}")
        elif not golem.start <= time <= golem.now:
            self._state.say(f"the log runs from {moment(golem.start)} to {moment(golem.now)}")
        yield from self._play(at=min(max(time, golem.start), golem.now))

    def _read_as_far_as(self, wanted: When) -> Conversation:
        """Wait for a recording that is still being read. Any other move gives that up."""
        if not self._so_far:
            return
        while True:
            if wanted.counted_from in ("start", "epoch"):
                golem, _ = yield from self._summary()
                if wanted.on(golem, near=self._seen.time) < golem.now:
                    break
            elif wanted.counted_from == "tick" and wanted.amount <= (self._seen.tick or 0):
                break
            if (share := (yield wire.GetProgress()).share) is None:
                break
            if self._commands:
                raise BardoError("gave up waiting")
            self._state.say(f"reading on to there: {share:.0%} of the file")
        self._state.say("")

    def _point(self, track: str, column: int) -> Conversation:
        """A column may span hours, so a click goes to the very moment that is drawn there."""
        if (timeline := self._state.panels.timeline) is None:
            return
        index = min(column, len(timeline.columns) - 1)
        step_s = (timeline.end - timeline.start) / len(timeline.columns)
        drawn = timeline.columns[index]
        begins = timeline.start + index * step_s
        feeling = getattr(drawn, track, None)
        covers_from = begins if drawn.since is None else drawn.since
        marks = [m for m in self._state.panels.bookmarks if begins <= m.time < begins + step_s]
        if track == "marks" and marks:
            yield from self._go(Place(marks[0].time, marks[0].position))
        elif track == "marks" and drawn.notable:
            greatest = Notable(1 << drawn.notable.bit_length() - 1)
            move = "notable" if greatest & MARKERS else "turn"
            yield from self._play(at=covers_from, move=move, only=int(greatest))
        elif track in ("best", "worst") and feeling and feeling.since >= covers_from:
            yield from self._play(at=feeling.since)
        else:
            yield from self._play(at=begins + step_s / 2)

    def _search(self, backward: bool) -> Conversation:
        seen = self._seen
        view = self._state.view
        if not view.search:
            raise BardoError("/ starts a search")
        # Between two events, the one just passed has not been a hit yet.
        here = seen.position + (backward and (seen.quiet_s > 0 or view.hit != seen.position))
        kind = view.kind if view.traits.lists_events else None
        query = wire.Search(seen.golem, view.search, here, backward, kind=kind)
        query.everywhere = view.searches_everywhere
        while view.search == query.text:
            found: wire.Found = yield query
            covered = f"any of {found.golems:,} Golems" if found.golems > 1 else seen.golem
            if found.place:
                is_elsewhere = found.golem not in (None, seen.golem)
                if found.golem and is_elsewhere:
                    self._turn_to(found.golem, found.place)
                else:
                    yield from self._go(found.place)
                view.hit = found.place.position
                view.run = view.transcript.cursor = view.transcript.around = None
                where = f" in {found.golem}, of {found.golems:,} Golems" * (found.golems > 1)
                again = ", wrapped around" if found.wrapped else ""
                self._state.say(f"found{where}{again} · n next, N previous")
                return
            query = replace(query, searched=found.searched)
            if found.is_ahead:
                share = (yield wire.GetProgress()).share
                self._state.say(f"searching as it is read: {share or 1:.0%} · esc gives up")
                continue
            if found.searched >= found.total:
                view.search = None
                which = f"{kind} event" if kind else "event"
                raise BardoError(f"no {which} holds “{query.text}” in {covered}")
            self._state.say(f"searching: {found.searched / found.total:.0%} · esc gives up")

    def _find_step(self, command: FindInRun) -> Conversation:
        place = self._state.view.transcript
        if place.of is None or place.of.run is None:
            return
        beyond = place.cursor and place.cursor[0]
        about = place.of.golem, place.of.run, command.what
        found = yield wire.FindStep(*about, beyond, command.backward, self._state.through)
        if found.key is None:
            raise BardoError(_NONE_FOUND[command.what])
        place.cursor = found.key, 0
        place.around = found.key
        place.unfolded = found.key if command.what == "failure" else None

    def _offer_clip(self) -> Conversation:
        from bardo_proto.events.timestamps import to_iso  # its package loads every kind of event

        seen, (golem, files) = self._seen, (yield from self._summary())
        around = seen.time - _CLIP_AROUND_S, seen.time + _CLIP_AROUND_S
        start, end = self._state.view.window or around
        start, end = max(min(start, golem.now - _CLIP_AROUND_S), golem.start), min(end, golem.now)
        is_live = seen.playback is None or seen.playback.now is not None
        address = self._address
        if address and (is_live or address.tcp):
            source = ["--connect", str(address.home or address)]
        elif is_live or files:
            source = files
        else:
            raise BardoError("a pipe cannot be read again: save it to a file, and clip that")
        words = ["bardo", "clip", *source, "--golem", seen.golem]
        words += ["--from", to_iso(start), "--to", to_iso(end + 0.001), "-o", "clip.bardo"]
        self._state.copy(shlex.join(words), "a `bardo clip` command for this stretch")
