"""The follower sends every session's steps to the log, those of the newest session first."""

import contextlib
from collections import deque
from itertools import islice
from pathlib import Path
from threading import Event

import msgspec

from bardo_daemon.files.transcript_files import heading_of
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.sources.agents.follow_request import POLL_S
from bardo_daemon.sources.agents.followed_file import Cursor, FollowedFile, source_name
from bardo_daemon.sources.agents.hook_inbox import HookInbox
from bardo_daemon.sources.agents.session import Due, FollowedSession
from bardo_daemon.sources.agents.watcher import FolderWatcher, Stamp
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger
from bardo_daemon.transcripts.encoder import Lineage, StepEncoder
from bardo_daemon.transcripts.reader import Heading
from bardo_proto import wire
from bardo_proto.transport import private_files

_STEPS_PER_TURN = 32
# A batch is appraised in one go, between two frames, so history goes in small ones.
_HISTORY_IN_FLIGHT = 48
_HISTORY_AFTER_S = 60.0
_BUSY_WAIT_S = 0.005
# With a watcher and nothing under way, only folders that appear have to be looked for.
_QUIET_S = 1.0
# A session that is not kept is read again from its start if it goes on.
_SESSIONS_KEPT = 64


class AgentFollower:
    """The follower does a little work each time that `step` is called, all on one thread."""

    def __init__(
        self,
        hooks: Path,
        cursors: dict[str, str],
        settings: TraceSettings,
        sender: SourceSender,
        logger: ThrottledLogger,
        news: Event,
    ) -> None:
        self._hooks = hooks
        self._sender = sender
        self._logger = logger
        self._news = news
        self._inbox = HookInbox(hooks, logger)
        self._lineage = Lineage()
        self._encoder = StepEncoder(settings, self._lineage)
        self._cursors: dict[str, Cursor] = {}
        # This is the time of each Golem's last event.
        self._latest: dict[str, float] = {}
        for name, text in cursors.items():
            with contextlib.suppress(msgspec.DecodeError):
                self._note_cursor(name, msgspec.json.decode(text, type=Cursor))
        self._folders: tuple[Path, ...] = ()
        self._watcher: FolderWatcher | None = None
        self._sessions: dict[str, FollowedSession] = {}
        self._files: dict[str, tuple[str, FollowedFile]] = {}
        # These sessions have steps to give. The newest is last.
        self._queue: dict[str, None] = {}
        self._by_opening: dict[str, list[str]] = {}
        self._unsettled: set[str] = set()
        self._resting: dict[str, None] = {}
        self._unsent: deque[tuple[bytes, wire.Tag]] = deque()

    def step(self, folders: tuple[Path, ...], now: float) -> float:
        """Give the seconds until there is more to do, unless `news` comes sooner."""
        self._watch(folders)
        if not self._send():
            return _BUSY_WAIT_S
        in_flight = self._sender.taken - self._sender.confirmed
        if (
            self._inbox.taken
            and not in_flight
            and not any(self._sessions[id].has_hooks for id in reversed(self._queue))
        ):
            self._inbox.delete_taken()
        self._gather(now)
        if not self._queue:
            files = (file for id in self._unsettled for file in self._sessions[id].unsettled)
            is_quiet = self._watcher and not (self._unsettled or self._inbox.taken)
            return min(
                [_QUIET_S if is_quiet else POLL_S, *(one.settles_in_s(now) for one in files)]
            )
        id = self._next_session()
        is_history = now - self._sessions[id].changed_at > _HISTORY_AFTER_S
        if in_flight >= _HISTORY_IN_FLIGHT * (1 if is_history else 4):
            return _BUSY_WAIT_S
        self._advance(id, now)
        self._send()
        return 0.0

    def close(self) -> None:
        self._watch(())

    def _watch(self, folders: tuple[Path, ...]) -> None:
        if folders != self._folders:
            if self._watcher:
                self._watcher.close()
            self._folders = folders
            self._watcher = None
            if folders:
                private_files.create_directory(self._hooks)
                self._watcher = FolderWatcher(folders, self._hooks, self._news, self._logger)

    def _gather(self, now: float) -> None:
        """Hooks are listed first, so that every line from before one is seen along with it."""
        hooks = self._inbox.arrivals()
        active = [file for id in self._unsettled for file in self._sessions[id].unsettled]
        woken = {self._files[source_name(f.path)][0] for f in active if f.settles_in_s(now) <= 0}
        if self._watcher:
            woken |= self._take_changes(self._watcher.changes(now, (f.path for f in active)))
        for name, hook in hooks:
            id = self._lineage.session_of(hook.speaker)
            if hook.may_begin_a_run or id in self._sessions or id in self._encoder.golems:
                self._session(id, None).hear(name, hook)
                woken.add(id)
        if woken:
            due = sorted([*self._queue, *woken], key=lambda id: self._sessions[id].changed_at)
            self._queue = dict.fromkeys(due)

    def _take_changes(self, changes: dict[str, Stamp]) -> set[str]:
        woken = set()
        headings = {}
        for path, stamp in changes.items():
            stored = self._cursors.get(name := source_name(path))
            if name in self._files:
                id, file = self._files[name]
                file.note_change(path, stamp)
                self._sessions[id].changed_at = max(self._sessions[id].changed_at, stamp.modified)
                woken.add(id)
            elif not _is_stored(path, stamp, stored) and (heading := self._heading(path)):
                self._lineage.session_of(heading.speaker)
                headings[path] = heading
        # Only now is each sub-agent's parent known.
        for path, heading in sorted(headings.items(), key=lambda one: one[1].speaker.agent or ""):
            woken.add(id := self._lineage.session_of(heading.speaker))
            file = FollowedFile(path, changes[path], self._cursors.get(name := source_name(path)))
            session = self._session(id, heading)
            session.files[name] = file
            session.changed_at = max(session.changed_at, file.stamp.modified)
            self._files[name] = id, file
        return woken

    def _heading(self, path: str) -> Heading | None:
        try:
            return heading_of(Path(path))
        except OSError as error:
            self._note_unreadable(path, error)
            return None

    def _note_unreadable(self, path: str, error: OSError) -> None:
        if self._watcher:
            self._watcher.forget(path)
        if not isinstance(error, FileNotFoundError):
            self._logger.tell("file", "warning", "cannot read a transcript", cause=str(error))

    def _session(self, id: str, heading: Heading | None) -> FollowedSession:
        if id not in self._sessions:
            self._sessions[id] = FollowedSession(*(heading[1:] if heading else (None, False)))
            if heading and heading.opening:
                self._by_opening.setdefault(heading.opening, []).append(id)
        return self._sessions[id]

    def _next_session(self) -> str:
        """What a fork shares with its parent is the parent's, so the parent is read first."""
        newest = next(reversed(self._queue))
        kin = self._by_opening.get(self._sessions[newest].opening or "", ())
        due = {id: self._sessions[id] for id in kin if id in self._queue}
        return min(due, key=lambda id: (due[id].is_fork, due[id].changed_at), default=newest)

    def _advance(self, id: str, now: float) -> None:
        session = self._sessions[id]
        self._resting.pop(id, None)
        taken = 0
        try:
            for due in islice(session.due(now), _STEPS_PER_TURN):
                taken += 1
                if due:
                    self._prepare(due)
        except OSError as error:
            self._note_unreadable(path := str(error.filename), error)
            gone = [source_name(path)] if source_name(path) in session.files else [*session.files]
            for name in gone:
                del session.files[name], self._files[name]
            return
        if taken < _STEPS_PER_TURN:
            del self._queue[id]
            self._rest(id)

    def _rest(self, id: str) -> None:
        session = self._sessions[id]
        if session.unsettled:
            self._unsettled.add(id)
            return
        self._unsettled.discard(id)
        self._resting[id] = None
        if len(self._resting) > _SESSIONS_KEPT:
            idle = (one for one in self._resting if one not in self._queue)
            oldest = min(idle, key=lambda one: self._sessions[one].changed_at)
            del self._resting[oldest]
            gone = self._sessions.pop(oldest)
            if self._by_opening.get(gone.opening or "") == [oldest]:
                del self._by_opening[gone.opening or ""]
            for name in gone.files:
                del self._files[name]

    def _prepare(self, due: Due) -> None:
        step, file = due
        golem = self._encoder.golem_of(step.speaker)
        session = self._lineage.session_of(step.speaker)
        tag = wire.Tag(step.key)
        if file:
            is_last = file.is_settled and not file.steps
            stored = file.stored
            if stored and stored.session == session and step.time < stored.time and not is_last:
                self._encoder.note(step)
                return
            tag.cursor_of = source_name(file.path)
            file.stored = Cursor(session, golem, step.time, file.stamp if is_last else None)
            tag.cursor = msgspec.json.encode(file.stored).decode()
            self._cursors[tag.cursor_of] = file.stored
        # A late step must not make the log doubt the dates of those before it.
        time = self._latest[golem] = max(step.time, self._latest.get(golem, 0.0))
        # The time is by our own clock, however long ago it was.
        tag.posting = wire.Posting([golem], time)
        self._unsent.append((self._encoder.encode(step._replace(time=time)), tag))

    def _note_cursor(self, name: str, cursor: Cursor) -> None:
        self._cursors[name] = cursor
        self._encoder.golems[cursor.session] = cursor.golem
        self._latest[cursor.golem] = max(cursor.time, self._latest.get(cursor.golem, 0.0))

    def _send(self) -> bool:
        while self._unsent and self._sender.offer(*self._unsent[0], None):
            self._unsent.popleft()
        return not self._unsent


def _is_stored(path: str, stamp: Stamp, cursor: Cursor | None) -> bool:
    """Packing a file keeps its date."""
    if cursor is None or cursor.stamp is None:
        return False
    is_packed = path.endswith(".zst") and cursor.stamp.modified == stamp.modified
    return is_packed or cursor.stamp == stamp
