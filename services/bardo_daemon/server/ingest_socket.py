"""The ingest socket: a short turn of work at a time, shared fairly among the producers."""

import time
import uuid
from collections import OrderedDict, deque
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from bardo_daemon.ingest.batch_writer import fault_in
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.feed_socket import FeedSocket
from bardo_proto import wire
from bardo_proto.transport import sockets
from bardo_proto.wire.outage_previews import Answer, Preview, read_offer

# A turn comes between two frames. Its work is counted in events, and a long one counts as several.
TURN_WORK = 500
_SLICE_WORK = 100
_BYTES_PER_WORK = 1024
# Less is done where that much takes longer than this, not counting the wait for the disk.
_TURN_CPU_S = 0.008
# With no frame to hold up, a turn is so many times longer, since each commit has a fixed cost.
_UNWATCHED_TURNS = 6
# What even an empty slice costs.
_LEAST_WORK = 5
# Past either of these the socket is not read, and ZeroMQ's own queues push back on the senders.
MAX_HELD_BATCHES = 256
MAX_HELD_BYTES = 32 << 20
_IDLE_S = 0.25


@dataclass
class _Job:
    sender: bytes
    batch: wire.Batch
    size: int
    cut: int = 0
    stored_through: int = 0
    refused: list[tuple[int, str]] = field(default_factory=list)
    duplicates: int = 0

    def next_slice(self) -> tuple[wire.Batch, int]:
        batch = self.batch
        start = self.cut
        work = 0
        for _, raw in batch.events[start : start + _SLICE_WORK]:
            work += 1 + len(raw) // _BYTES_PER_WORK
            self.cut += 1
            if work >= _SLICE_WORK:
                break
        part = replace(batch, first=batch.first + start, events=batch.events[start : self.cut])
        if batch.origin:
            part.origin = replace(batch.origin, tags=batch.origin.tags[start : self.cut])
        if isinstance(part, Preview) and start:
            part.after = part.first - 1
        return part, max(work, _LEAST_WORK)

    def is_resent_as(self, other: wire.Batch) -> bool:
        return replace(self.batch, clock=other.clock, dropped=other.dropped) == other

    def note(self, answer: Answer) -> None:
        self.refused += answer.refused
        if isinstance(answer, wire.Ack):
            self.stored_through = answer.through
            self.duplicates = answer.duplicates = self.duplicates + answer.duplicates
        elif not isinstance(self.batch, Preview):
            # Were the disk to recover now, storing the rest would bury the slice that failed.
            self.batch = Preview(**asdict(self.batch), after=0)


class IngestSocket:
    """This reads producers' batches, and gives each producer its turn at the log."""

    def __init__(
        self, socket: sockets.Socket, ingest: Ingest, queries: QueryHandler, feed: FeedSocket
    ) -> None:
        self._socket = socket
        self._ingest = ingest
        self._queries = queries
        self._feed = feed
        self._queues: OrderedDict[bytes, deque[_Job]] = OrderedDict()
        # A resend that crossed its acknowledgement is read just after the turn that sent that.
        self._just_stored: dict[bytes, _Job] = {}
        self._held_batches = self._held_bytes = 0
        self._turn_work: float = TURN_WORK
        self._redatings = 0

    def turn(self) -> float:
        """Run as a chore, and also as soon as the socket can be read."""
        before = self._outline()
        self._read()
        if self._queues:
            self._work()
        self._ingest.tend(self._queries.clock())
        self._follow_ingest()
        if self._outline() != before:
            self._feed.pulse()
        return 0.0 if self._queues else _IDLE_S

    def _outline(self) -> tuple[str, bool, int]:
        """Give what viewers should not have to wait for the next pulse to learn."""
        return self._queries.run, self._ingest.recording, len(self._queries.archive.heads)

    def _read(self) -> None:
        read_bytes = 0
        while self._has_room() and read_bytes < wire.MAX_BATCH_BYTES:
            frames = next(sockets.drain(self._socket, 1), None)
            if frames is None:
                return
            # However small they are, and even if none is held, a turn reads only so many.
            read_bytes += max(len(frames[-1]), wire.MAX_BATCH_BYTES // 64)
            try:
                self._hold(_Job(frames[0], read_offer(frames[-1]), len(frames[-1])))
            except wire.BadMessage as error:
                self._socket.send_multipart([frames[0], wire.pack(wire.Failure(str(error)))])

    def _has_room(self) -> bool:
        return self._held_batches < MAX_HELD_BATCHES and self._held_bytes < MAX_HELD_BYTES

    def _hold(self, job: _Job) -> None:
        if fault := fault_in(job.batch):
            raise wire.BadMessage(fault)
        queue = self._queues.setdefault(job.sender, deque())
        # A producer that has waited long sends again, which must not add to the wait.
        if queue and (held := queue[-1]).is_resent_as(job.batch):
            held.batch.dropped = max(held.batch.dropped, job.batch.dropped)
            if held.stored_through:  # or a slow disk would pass for a dead daemon
                so_far = wire.Ack(held.batch.run, held.stored_through, held.refused)
                self._socket.send_multipart([job.sender, wire.pack(so_far)])
            return
        if (done := self._just_stored.get(job.sender)) and done.is_resent_as(job.batch):
            job.cut = done.cut
            job.refused = done.refused
            job.duplicates = done.duplicates
        queue.append(job)
        self._held_batches += 1
        self._held_bytes += job.size

    def _work(self) -> None:
        parts = []
        jobs = []
        work = 0
        turns = 1 if self._feed.is_watched else _UNWATCHED_TURNS
        while self._queues and work < self._turn_work * turns:
            sender, queue = self._queues.popitem(last=False)
            part, cost = (job := queue[0]).next_slice()
            is_last = job.cut == len(job.batch.events)
            parts.append(part)
            jobs.append((job, is_last))
            work += cost
            if is_last:
                queue.popleft()
                self._held_batches -= 1
                self._held_bytes -= job.size
            if queue:
                self._queues[sender] = queue
        began = time.thread_time()
        answers, cues = self._ingest.accept(parts, self._queries.clock())
        self._follow_ingest()
        self._feed.announce_live(cues)
        if work >= self._turn_work:
            affordable = work * _TURN_CPU_S / max(time.thread_time() - began, 1e-6)
            self._turn_work = min(max(affordable, _SLICE_WORK), TURN_WORK)
        self._just_stored.clear()
        for (job, is_last), answer in zip(jobs, answers, strict=True):
            job.note(answer)
            if is_last:
                if isinstance(answer, wire.Ack):
                    self._just_stored[job.sender] = job
                answer.refused = [each for each in job.refused if each[0] <= answer.through]
                self._socket.send_multipart([job.sender, wire.pack(answer)])

    def _follow_ingest(self) -> None:
        queries = self._queries
        shown = self._ingest.archive
        # An overlay carries on from the log, but the log does not carry on from an overlay. A new
        # run makes viewers list what it holds, and perform only what comes after.
        if queries.archive is not shown and shown is self._ingest.recorder.archive:
            queries.run = uuid.uuid4().hex[:12]
        queries.archive = shown
        # What viewers have listed bears the old times.
        if self._redatings != self._ingest.recorder.redatings:
            self._redatings = self._ingest.recorder.redatings
            queries.run = uuid.uuid4().hex[:12]
