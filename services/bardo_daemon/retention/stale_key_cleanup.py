"""Forgetting the keys and the producers' runs of rows that were pruned.

Neither has an index by position, which would slow recording. So each sweep reads a whole table,
and pauses after every page of it.
"""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from bardo_daemon.store.database import transaction
from bardo_daemon.store.log_reader import Log, Losses

# The runtime can replay this many of its latest events.
KEPT_KEYS = 10_000
KEPT_RUNS = 1000
PAGE = 1000

Key = tuple[str, str, int]


def key_pages(database: sqlite3.Connection) -> Iterator[list[Key]]:
    query = """SELECT kind, key, position FROM seen_keys WHERE (kind, key) {} (?, ?)
               ORDER BY kind, key LIMIT ?"""
    page = database.execute(query.format(">="), ("", "", PAGE)).fetchall()
    while page:
        yield page
        page = database.execute(query.format(">"), (*page[-1][:2], PAGE)).fetchall()


def sweep_keys(log: Log, before: int) -> Iterator[None]:
    """The newest keys of each Golem stay, since a quiet one's are as old as a busy one's oldest."""
    # A key that is a Golem's own begins with its name.
    names = set(log.golems())
    lengths = sorted({len(name) for name in names}, reverse=True)

    def owner(kind: str, key: str) -> tuple[str, str | None]:
        return kind, next((key[:length] for length in lengths if key[:length] in names), None)

    newest: defaultdict[tuple[str, str | None], list[int]] = defaultdict(list)
    for page in key_pages(log.database):
        for kind, key, position in page:
            heap = newest[owner(kind, key)]
            (heapq.heappush if len(heap) < KEPT_KEYS else heapq.heappushpop)(heap, position)
        yield
    kept_from = {who: min(heap[0], before) for who, heap in newest.items()}
    newest.clear()
    for page in key_pages(log.database):
        old = [(kind, key) for kind, key, at in page if at < kept_from.get(owner(kind, key), 0)]
        with transaction(log.database):
            log.database.executemany("DELETE FROM seen_keys WHERE kind = ? AND key = ?", old)
        yield


class RunSweeper:
    """The sweeper forgets a run that has no rows left and has sent nothing since the last sweep."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._watermarks: dict[int, int] = {}

    def sweep(self) -> Iterator[None]:
        earlier = self._watermarks
        self._watermarks = {}
        # A run reports its drops as a total, which would count twice if it came back.
        query = f"""SELECT id, watermark FROM sources
            WHERE id > ? AND id <= (SELECT max(id) - {KEPT_RUNS} FROM sources) AND +kind = 'emitter'
            AND watermark > 0 AND dropped = 0 AND cursor IS NULL ORDER BY id LIMIT {PAGE}"""
        after = 0
        while page := self._database.execute(query, [after]).fetchall():
            self._watermarks.update(page)
            after = page[-1][0]
            yield
        idle = {id for id, mark in self._watermarks.items() if earlier.get(id) == mark}
        after = 0
        query = f"SELECT position, source FROM rows WHERE position > ? ORDER BY 1 LIMIT {PAGE * 5}"
        while idle and (page := self._database.execute(query, [after]).fetchall()):
            idle -= {source for _, source in page}
            after = page[-1][0]
            if len(page) < PAGE * 5:  # a later row moves its run's watermark, which keeps the run
                break
            yield
        while idle:
            with transaction(self._database):
                for _ in range(min(len(idle), PAGE // 5)):
                    self._forget(idle.pop())
            yield

    def _forget(self, id: int) -> None:
        """Its counts go to the run with no name, which no producer can be."""
        counts = ", ".join(Losses._fields)
        run = (id, self._watermarks.pop(id))
        sums = ", ".join(f"{n} = min({n} + excluded.{n}, {2**62})" for n in Losses._fields)
        self._database.execute(
            f"""INSERT INTO sources (kind, name, {counts})
                SELECT kind, '', {counts} FROM sources WHERE id = ? AND watermark = ?
                ON CONFLICT (kind, name) DO UPDATE SET {sums}""",
            run,
        )
        self._database.execute("DELETE FROM sources WHERE id = ? AND watermark = ?", run)
