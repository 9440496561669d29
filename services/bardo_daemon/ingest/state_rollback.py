"""Putting heads back as they were when a transaction fails, from memory alone.

Packing a state costs as much as folding dozens of rows, so it is not done for each transaction.
A Golem's is packed once in a while, and the rows that it has taken since are kept with it.
"""

import sys
from dataclasses import dataclass, field
from itertools import count
from operator import not_

from bardo_daemon.golem.fold import fold
from bardo_daemon.ingest.row_batch import RowBatch
from bardo_daemon.store.cache_encoding import pack_state, read_state
from bardo_daemon.store.history_reader import stored_meaning
from bardo_daemon.store.latest_states import Heads

# Bounds both the memory for a Golem, and the rows that a rollback folds again: about 250.
MAX_TRAIL_BYTES = 80 << 10
# Where Golems are few, they share out this many such trails, and are packed more seldom.
_SHARED_TRAILS = 8
_ROW_BYTES = 180


@dataclass(slots=True)
class _Trail:
    # None if there was no such Golem yet.
    packed: bytes | None
    # Position, time, whether it is derived, and raw bytes.
    rows: list[tuple[int, float, bool, bytes]] = field(default_factory=list)
    size: int = 0


class Undo:
    """This puts heads back as they were when a transaction fails, from memory alone."""

    def __init__(self, heads: Heads) -> None:
        self._heads = heads
        self._trails: dict[str, _Trail] = {}
        # For each Golem that this transaction has changed: how many of its rows came before.
        self._committed: dict[str, int] = {}
        self._most_bytes = MAX_TRAIL_BYTES

    def before(self, golem: str) -> None:
        """Call before a head is made or changed."""
        if golem not in self._committed:
            if golem not in self._trails:
                head = self._heads.get(golem)
                self._trails[golem] = _Trail(pack_state(head) if head else None)
            self._committed[golem] = len(self._trails[golem].rows)

    def note(self, row_batch: RowBatch, first: int) -> None:
        """Call before a head takes these rows, from the position `first` on."""
        self.before(row_batch.golem)
        trail = self._trails[row_batch.golem]
        raws = row_batch.raws
        if trail.size <= self._most_bytes:
            trail.rows += zip(count(first), row_batch.times, map(not_, row_batch.meanings), raws)
            trail.size += _ROW_BYTES * len(raws) + sum(map(len, raws))

    def before_redating(self, golem: str) -> None:
        """Call before a head is folded anew. Its trail has the old times, and ends with this."""
        self.before(golem)
        self._trails[golem].size = sys.maxsize

    def forget(self, golem: str) -> None:
        self._trails.pop(golem, None)

    def commit(self) -> None:
        for golem in self._committed:
            trail = self._trails[golem]
            if trail.packed is None or trail.size > self._most_bytes:
                del self._trails[golem]
        self._committed.clear()
        self._most_bytes = MAX_TRAIL_BYTES * max(_SHARED_TRAILS // (len(self._heads.awake) or 1), 1)

    def roll_back(self) -> list[str]:
        """Give the Golems that are no more."""
        unborn = []
        for golem, committed in self._committed.items():
            trail = self._trails.pop(golem)
            if trail.packed is None:
                self._heads.remove(golem)
                unborn.append(golem)
            else:
                self._heads.put(head := read_state(trail.packed))
                for position, time, is_derived, raw in trail.rows[:committed]:
                    fold(head, position, time, None if is_derived else stored_meaning(raw), raw)
        self._committed.clear()
        return unborn
