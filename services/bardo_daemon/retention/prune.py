"""Replacing a log's oldest rows with a base state, so that the rest still replays."""

import math
from typing import NamedTuple

from msgspec.structs import astuple, replace

from bardo_daemon.ingest import cache_writer
from bardo_daemon.store.base_state import freeze, history_of, thaw
from bardo_daemon.store.database import ADVICE
from bardo_daemon.store.history_reader import Archive, fold_row
from bardo_daemon.store.world_checkpoints import keep_before_pruning
from bardo_proto.errors import BardoError
from bardo_proto.wire import BaseState, Bookmark, Row

_ENTRIES_WITHIN_A_MOMENT = 300


class PruneResult(NamedTuple):
    """This says how many rows one slice of pruning removed, and whose bookmarks."""

    rows: int
    # They stay in the log, but their events have gone.
    bookmarks: list[Bookmark]


def cut_oldest(archive: Archive, through: int, limit: int) -> PruneResult | None:
    """Cut up to `limit` rows of the Golem with the oldest row, if that is not after `through`.

    Call it in a transaction, and have the archive forget its bounds if that is rolled back.
    """
    log = archive.log
    found = log.database.execute(
        """SELECT position, golem, name FROM rows LEFT JOIN golems ON id = golem
           WHERE position <= ? ORDER BY position LIMIT 1""",
        [through],
    ).fetchall()
    if not found:
        return None
    [(oldest, golem_id, golem)] = found
    rows = [row for row in log.page(golem, 0, limit) if row.position <= through]
    if golem is None or not rows:
        raise BardoError(f"the row at position {oldest} is damaged: {ADVICE}")
    keep_before_pruning(log, through)
    last = rows[-1]
    following = log.page(golem, rows[-1].position, 1)
    just_after = math.nextafter(last.time, math.inf)
    if not following:
        base = replace(archive.opening(golem, just_after), time=last.time)
    elif following[0].time > last.time:
        base = archive.opening(golem, following[0].time)
    else:
        base = _within_a_moment(archive.opening(golem, last.time), rows)
    base = replace(base, until=next((old.until for old in log.bases(golem)), None))
    log.database.execute(
        "DELETE FROM rows WHERE golem = ? AND position <= ?", (golem_id, last.position)
    )
    # A checkpoint from the last row's very time may still lie before that row.
    cache_writer.forget_before(log, golem_id, replace(base, time=max(base.time, just_after)))
    # Last, so that it takes pages which were just freed.
    log.database.execute(
        "INSERT OR REPLACE INTO base_states VALUES (?, ?, ?, ?, ?, ?, ?)",
        (golem_id, *astuple(base)[1:]),
    )
    archive.forget_bounds()
    marked = [b for b in log.bookmarks(golem) if rows[0].position <= b.position <= last.position]
    return PruneResult(len(rows), marked)


def _within_a_moment(opening: BaseState, rows: list[Row]) -> BaseState:
    """Any number of rows can share one time, so a limit must be able to cut among them."""
    state = thaw(opening)
    history = {cue.entry: cue for cue in history_of(opening)}
    for row in rows:
        if row.position > state.position and (cue := fold_row(state, row)):
            history[cue.entry] = cue
    return freeze(state, [history[entry] for entry in sorted(history)[-_ENTRIES_WITHIN_A_MOMENT:]])
