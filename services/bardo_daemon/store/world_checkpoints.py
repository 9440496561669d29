"""The world in the log: checkpoints, which are a cache, and the base that pruning leaves."""

from collections.abc import Iterable, Iterator

import msgspec

from bardo_daemon.store.base_state import thaw
from bardo_daemon.store.history_reader import with_meanings
from bardo_daemon.store.log_reader import Log
from bardo_daemon.world.fold import fold, world_of
from bardo_daemon.world.state import WorldState
from bardo_proto.errors import BardoError
from bardo_proto.events import Decoded
from bardo_proto.wire import Row

VERSION = 1
LAST = 2**62
# Checkpoints are as far apart as they are large, so each event pays the same for them.
_LEAST_ROWS_APART = 2000
_BYTES_PER_ROW = 96
_PAGE = 128
_LEAST_WAITING = 128
_MOST_WAITING = 4096
_CHEAP_BYTES = 64 << 10
_pack = msgspec.msgpack.Encoder().encode
_read = msgspec.msgpack.Decoder(WorldState).decode
# Position, Golem, time, arrival and meaning, which a derived row lacks.
Chronicled = tuple[int, str, float, float, Decoded | None]


def base_position(log: Log) -> int:
    [(position,)] = log.database.execute("SELECT coalesce(max(position), 0) FROM world_base")
    return int(position)


def read_base(version: int, packed: bytes) -> WorldState:
    if version > VERSION:
        raise BardoError("the world's base state is from a newer Bardo: upgrade Bardo")
    try:
        return _read(packed)
    except (msgspec.DecodeError, TypeError) as error:
        raise BardoError(f"the world's base state is damaged: {error}") from None


def opening(log: Log) -> WorldState:
    for version, packed in log.database.execute("SELECT version, state FROM world_base").fetchall():
        return read_base(version, packed)
    return world_of(thaw(base, in_outline=True) for base in log.bases(None))


def latest_checkpoint(log: Log, through: int, time: float = LAST) -> int:
    """Give its position, or 0."""
    found = log.database.execute(
        """SELECT position FROM world_checkpoints WHERE position <= ? AND time <= ?
           AND position > (SELECT coalesce(max(position), 0) FROM world_base)
           ORDER BY position DESC LIMIT 1""",
        (through, time),
    ).fetchall()
    return int(found[0][0]) if found else 0


def load(log: Log, position: int) -> WorldState:
    query = "SELECT state FROM world_checkpoints WHERE position = ?"
    for (packed,) in log.database.execute(query, [position]).fetchall():
        try:
            return _read(packed)
        except (msgspec.DecodeError, TypeError):  # only a cache: the rows give the same
            return load(log, latest_checkpoint(log, position - 1))
    return opening(log)


def pages(log: Log, after: int, through: int) -> Iterator[list[tuple[Row, Decoded]]]:
    limit = 16
    while after < through and (rows := log.page(None, after, limit)):
        after = rows[-1].position
        limit = min(2 * limit, _PAGE)
        wanted = with_meanings(row for row in rows if row.position <= through)
        yield [(row, decoded) for row, decoded in wanted if decoded]


def refold(log: Log, through: int) -> WorldState:
    world = load(log, latest_checkpoint(log, through))
    for page in pages(log, world.position, through):
        for row, decoded in page:
            fold(world, row.position, row.golem, row.time, row.arrival, decoded)
    return world


class WorldCheckpointer:
    """This folds the world as rows are recorded, only to leave checkpoints.

    It lags by a transaction, so that a rollback seldom has anything to undo.
    """

    def __init__(self, log: Log) -> None:
        self._log = log
        self._world: WorldState | None = None
        self._waiting: list[Chronicled] = []
        self._due = 0

    def begin(self) -> None:
        """Call first in each transaction."""
        if len(self._waiting) >= _LEAST_WAITING:
            self._catch_up()

    def note(self, rows: Iterable[Chronicled]) -> None:
        self._waiting += rows
        if len(self._waiting) >= _MOST_WAITING:
            self._catch_up()

    def roll_back(self, committed: int) -> None:
        self._waiting = [row for row in self._waiting if row[0] <= committed]
        if self._world and self._world.position > committed:
            self._world = None

    def forget_from(self, position: int) -> None:
        """Forget the rows from `position` on, which have been re-dated in the log."""
        self._log.database.execute("DELETE FROM world_checkpoints WHERE position >= ?", [position])
        self._waiting = [row for row in self._waiting if row[0] < position]
        if self._world and self._world.position >= position:
            self._world = None
        if self._world:
            for page in pages(self._log, position - 1, LAST):
                self._waiting += [(r.position, r.golem, r.time, r.arrival, d) for r, d in page]
        else:  # the next rows that are noted have it folded anew, up to them
            self._waiting.clear()

    def reset(self) -> None:
        self._world = None
        self._waiting = []

    def _catch_up(self) -> None:
        waiting = self._waiting
        self._waiting = []
        # Until it is put back, an error leaves no world that is half folded.
        world = self._world
        self._world = None
        if world is None:
            world = refold(self._log, waiting[0][0] - 1)
            self._due = max(world.rows, _LEAST_ROWS_APART)
        for position, golem, time, arrival, decoded in waiting:
            if decoded and position > world.position:
                fold(world, position, golem, time, arrival, decoded)
        self._world = world
        if world.rows >= self._due:
            packed = _pack(world)
            self._due = world.rows + max(_LEAST_ROWS_APART, len(packed) // _BYTES_PER_ROW)
            self._log.database.execute(
                "INSERT OR REPLACE INTO world_checkpoints VALUES (?, ?, ?)",
                (world.position, world.clock, packed),
            )


def rebuild(log: Log) -> None:
    """Call in a transaction, with no checkpoints left."""
    checkpointer = WorldCheckpointer(log)
    for page in pages(log, base_position(log), LAST):
        checkpointer.note(
            (row.position, row.golem, row.time, row.arrival, decoded) for row, decoded in page
        )
        checkpointer.begin()


def keep_before_pruning(log: Log, through: int) -> None:
    """Call in the transaction that prunes any row up to `through`.

    A large world takes long to fold and pack, so its base leaps to the next checkpoint.
    """
    if (base := base_position(log)) >= through:
        return
    database = log.database
    later = database.execute(
        "SELECT position, state FROM world_checkpoints WHERE position >= ? ORDER BY 1 LIMIT 1",
        [through],
    ).fetchall()
    if later and len(later[0][1]) > _CHEAP_BYTES:
        world = load(log, later[0][0])
    else:
        world = refold(log, through)
        [(last,)] = database.execute("SELECT max(position) FROM rows")
        world.position = max(world.position, min(through, last or base))
    database.execute("DELETE FROM world_checkpoints WHERE position <= ?", [world.position])
    database.execute(
        "INSERT OR REPLACE INTO world_base VALUES (1, ?, ?, ?)",
        (world.position, VERSION, _pack(world)),
    )
