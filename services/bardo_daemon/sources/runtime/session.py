"""What outlasts a connection to the runtime: its frames' way into the log, and where to go on."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable

import msgspec

from bardo_daemon.sources.runtime.endpoint import Endpoint
from bardo_daemon.sources.runtime.frames import Control, RuntimeFrame, read_frame
from bardo_daemon.sources.runtime.sequencer import Position, Sequencer
from bardo_daemon.sources.runtime.token import RuntimeAccess
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger
from bardo_proto.wire import DEFAULT_GOLEM, Tag

_POLL_S = 0.02
_FRAMES_PER_TURN = 200


class Session:
    """A session outlasts each connection, and takes its frames into the log."""

    def __init__(
        self,
        endpoint: Endpoint,
        access: RuntimeAccess,
        cursor: str | None,
        golem: str | None,
        sender: SourceSender,
        logger: ThrottledLogger,
    ) -> None:
        self.endpoint = endpoint
        self.access = access
        self.logger = logger
        self._golem = golem
        self._sender = sender
        self._streams = endpoint.streams
        try:
            position = msgspec.json.decode(cursor or "{}", type=Position)
        except msgspec.DecodeError:
            position = Position()
        self._sequencer = Sequencer(position, len(self._streams), self._streams == [["all"]])
        # Frames leave only once they are handed on, so a cancelled task loses none.
        self._ready: deque[tuple[bytes, Tag, str | None]] = deque()
        self._has_work = asyncio.Event()
        self._passed_over: dict[int, int] = {}
        self._heard = 0
        self._default_golem = golem
        # Set when the runtime is found to have restarted unseen: its first events are to be had.
        self.wants_replay = asyncio.Event()
        # Once a dial, or a server whose answer looks like another restart would never be let be.
        self.may_ask_again = True

    @property
    def last_sequence(self) -> int | None:
        return self._sequencer.position.last

    def resume_from(self, stream: int = 0) -> int | None:
        """Call this as the replay is asked for."""
        self.wants_replay.clear()
        last = self._sequencer.resume_from(stream)
        if last is None:
            return None
        self._sequencer.expect_replay(time.monotonic())
        return max(last, self._passed_over.get(stream, 0))

    def pass_over(self, stream: int = 0) -> None:
        """A replay would bring the frame that broke the connection again, so ask from one later."""
        if (last := self._sequencer.resume_from(stream)) is not None:
            self._passed_over[stream] = max(last, self._passed_over.get(stream, 0)) + 1

    async def hear(self, raw: bytes, stream: int = 0, label: str = "", id: str = "") -> None:
        frame = read_frame(self.access.clean_event(raw), label, id)
        if isinstance(frame, Control):
            if frame.is_trouble:
                said = self.access.clean_message(raw.decode(errors="replace"))
                self.logger.tell("server", "warning", "the runtime complains", frame=said)
        elif frame.key("") or self._is_own_stream(frame, stream):
            self.logger.tell("state", "info", "receiving")
            self._queue(self._sequencer.take(frame._replace(stream=stream), time.monotonic()))
            if self._sequencer.has_restarted:
                self._note_restart()
            await self._hand_on()
        self._heard += 1
        if self._heard % _FRAMES_PER_TURN == 0:
            await asyncio.sleep(0)  # a flood must not keep out the other streams, or the stop

    async def release_held(self) -> None:
        """Run for as long as the source does, connected or not."""
        while await self._has_work.wait():
            await asyncio.sleep(_POLL_S)
            await self._hand_on()
            self._queue(self._sequencer.expire(time.monotonic()))
            if not (self._ready or self._sequencer.is_holding):
                self._has_work.clear()

    def _note_restart(self) -> None:
        self._sequencer.has_restarted = False
        self._passed_over.clear()
        self.logger.tell("life", "info", "the runtime has restarted", seen_at=self._heard)
        if self._sequencer.is_holding and self.may_ask_again:
            self.may_ask_again = False
            self.wants_replay.set()

    def _is_own_stream(self, frame: RuntimeFrame, stream: int) -> bool:
        """An event with no key is taken from one stream only, should the server not filter."""
        homes = (index for index, names in enumerate(self._streams) if frame.category in names)
        return stream == next(homes, 0)

    def _queue(self, released: Iterable[tuple[RuntimeFrame, int]]) -> None:
        for frame, missing in released:
            position = self._sequencer.position
            # The Rust spelling names no Golem, but the snapshot before it did. The name is taken
            # early, since a change waits until all is stored, which a full disk would prevent.
            if frame.golem is None or self._default_golem is None:
                self._default_golem = self._golem or position.golem
            golem = self._default_golem
            cursor = msgspec.json.encode(position).decode()
            tag = Tag(frame.key(golem or DEFAULT_GOLEM), cursor, missing)
            self._ready.append((frame.raw, tag, golem))
            if missing > 0:
                details = {"count": missing, "before_sequence": frame.sequence}
                self.logger.tell("loss", "warning", "events are missing", **details)
        self._has_work.set()

    async def _hand_on(self) -> None:
        while self._ready:
            if self._sender.offer(*self._ready[0]):
                self._ready.popleft()
            else:
                await asyncio.sleep(_POLL_S)
