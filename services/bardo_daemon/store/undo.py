"""Putting heads back as they were when a transaction fails, from memory alone.

Packing a state costs as much as folding dozens of rows, so it is not done for each transaction.
A Golem's is packed once in a while, and the rows that it has taken since are kept with it.
"""

from dataclasses import dataclass, field

from bardo_daemon.core.state import GolemState
from bardo_daemon.store.archive import fold_row
from bardo_daemon.store.packing import pack_state, read_state
from bardo_proto.wire import Row

# Bounds both the memory for a Golem, and the rows that a rollback folds again: about 250.
MAX_TRAIL_BYTES = 80 << 10
_ROW_BYTES = 180


@dataclass(slots=True)
class _Trail:
    # None if there was no such Golem yet.
    packed: bytes | None
    rows: list[Row] = field(default_factory=list)
    size: int = 0


class Undo:
    def __init__(self, heads: dict[str, GolemState]) -> None:
        self._heads = heads
        self._trails: dict[str, _Trail] = {}
        # For each Golem that this transaction has changed: how many of its rows came before.
        self._committed: dict[str, int] = {}

    def before(self, golem: str, row: Row | None = None) -> None:
        """Call before a head is made, or takes this row."""
        if golem not in self._committed:
            if golem not in self._trails:
                head = self._heads.get(golem)
                self._trails[golem] = _Trail(pack_state(head) if head else None)
            self._committed[golem] = len(self._trails[golem].rows)
        trail = self._trails[golem]
        if row and trail.size <= MAX_TRAIL_BYTES:
            trail.rows.append(row)
            trail.size += _ROW_BYTES + len(row.raw)

    def commit(self) -> None:
        for golem in self._committed:
            trail = self._trails[golem]
            if trail.packed is None or trail.size > MAX_TRAIL_BYTES:
                del self._trails[golem]
        self._committed.clear()

    def roll_back(self) -> list[str]:
        """Gives the Golems that are no more."""
        unborn = []
        for golem, committed in self._committed.items():
            trail = self._trails.pop(golem)
            if trail.packed is None:
                self._heads.pop(golem, None)
                unborn.append(golem)
            else:
                head = self._heads[golem] = read_state(trail.packed)
                for row in trail.rows[:committed]:
                    fold_row(head, row)
        self._committed.clear()
        return unborn
