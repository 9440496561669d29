"""Finding a log's records in the pages of a damaged file."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bardo_daemon.repair.new_file import Advance, insert
from bardo_daemon.repair.record_checks import TABLES, checked_record
from bardo_daemon.repair.sqlite_pages import TABLE_LEAF, DatabasePage, PageReader

_GOLEM_NAMES = "sqlite_autoindex_golems_1"
_SOURCE_NAMES = "sqlite_autoindex_sources_1"
_INDEX = "rows_by_golem"
# A new log lays their roots out in this order, which serves when its schema is gone.
_FIRST_MADE = (
    *("golems", _GOLEM_NAMES, "sources", _SOURCE_NAMES),
    *("rows", _INDEX, "seen_keys", "base_states"),
)


class Scavenger:
    """The scavenger copies every sound record to `copy`, and index entries to `temp.indexed`."""

    def __init__(self, path: Path, copy: sqlite3.Connection, advance: Advance) -> None:
        self._copy = copy
        self._advance = advance
        self._seen: set[int] = set()
        # A damaged pointer can lead to another table's page, which is then seen but not used.
        self._used: set[int] = set()
        # The tables of which some part could not be reached or read.
        self.broken: set[str] = set()
        self.reached_last_row = False
        copy.execute("CREATE TEMP TABLE indexed (position INTEGER PRIMARY KEY, golem INTEGER)")
        with contextlib.ExitStack() as files:
            self._pages = PageReader(path, files)
            self._roots = self._find_roots()
            for table in TABLES:
                for page in self._walk(table):
                    kept = self._keep(table, page.records)
                    if kept:
                        self._used.add(page.number)
                    else:
                        self.broken.add(table)
                    if table == "rows":
                        self.reached_last_row = kept and page.is_whole
            self._read_indexes()
            if self.broken & TABLES.keys():
                self._read_orphans()
            for table, records in self._named.items():
                self._keep(table, records)

    @property
    def has_whole_index(self) -> bool:
        return _INDEX not in self.broken

    def _find_roots(self) -> dict[str, int]:
        roots = {name: at for at, name in enumerate(_FIRST_MADE, 2 + self._pages.is_mapped)}
        schema = list(self._pages.walk(1, self._seen))
        for record in (record for page in schema for record in page.records):
            match record:
                case (str(), str(name), str(), int(root), _):
                    roots[name] = root
        if "bookmarks" not in roots and not all(page.is_whole for page in schema):
            self.broken.add("bookmarks")
        return roots

    def _walk(self, name: str) -> Iterator[DatabasePage]:
        for page in self._pages.walk(self._roots[name], self._seen) if name in self._roots else []:
            if not page.is_whole:
                self.broken.add(name)
            self._advance(min(len(self._seen) / max(self._pages.count, 1), 1))
            yield page

    def _keep(self, table: str, records: list[tuple[Any, ...]]) -> bool:
        """Give True if all were sound."""
        kept = [found for record in records if (found := checked_record(table, record))]
        insert(self._copy, table, kept, "IGNORE")
        return len(kept) == len(records)

    def _read_indexes(self) -> None:
        """They repeat each name, and list every row that there should be."""
        sources = list(self._walk(_SOURCE_NAMES))
        self._used.update(page.number for page in sources if page.kind != TABLE_LEAF)
        self._named = {
            "golems": [(*r[1:], r[0], None) for p in self._walk(_GOLEM_NAMES) for r in p.records],
            "sources": [(r[-1], *r[:-1], 0, 0, 0) for p in sources for r in p.records],
        }
        for page in self._walk(_INDEX):
            entries = [r[::-1] for r in page.records if list(map(type, r)) == [int, int]]
            insert(self._copy, "indexed", entries, "IGNORE")
            if len(entries) < len(page.records):
                self.broken.add(_INDEX)

    def _read_orphans(self) -> None:
        """Read pages that are in use, but that no pointer leads to.

        Their shape tells their table.
        """
        skipped = self._used | self._pages.free()
        for number in range(2, self._pages.count + 1):
            if number not in skipped:
                page = self._pages.read(number)
                for table in self.broken & TABLES.keys():
                    if (page.kind == TABLE_LEAF) != (table == "seen_keys"):
                        self._keep(table, page.records)
                self._seen.add(number)
                self._advance(min(len(self._seen) / self._pages.count, 1))
