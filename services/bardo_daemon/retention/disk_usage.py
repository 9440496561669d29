"""What a log takes on disk: its pages, its WAL, and a reserve for pruning on a full disk."""

import contextlib
import math
import os
import shutil
import sqlite3
from pathlib import Path

from bardo_daemon.store.database import pragma, sidecar

_MOST_WAL_BYTES = 8 << 20
_SHARED_MEMORY_BYTES = 32 << 10
# About this much of any log is its empty tables, which never change and so need no margin.
_EMPTY_TABLES_BYTES = 96 << 10
_PAGES_RETURNED_AT_ONCE = 256


class DiskSpace:
    """This measures what a log takes on disk, and gives free pages back."""

    def __init__(self, database: sqlite3.Connection, path: Path, limit_bytes: int | None) -> None:
        self._database = database
        self._page_bytes = pragma(database, "page_size")
        self._wal = sidecar(path, "wal")
        self._reserve = sidecar(path, "reserve")
        limit = limit_bytes or math.inf
        # The WAL, the reserve, and what arrives between two turns each get this much.
        self.margin = int(min((limit - _EMPTY_TABLES_BYTES) / 12, _MOST_WAL_BYTES))
        # The most that the main file may take.
        self.ceiling = limit - 3 * self.margin - _SHARED_MEMORY_BYTES
        self.can_shrink = pragma(database, "auto_vacuum") != 0
        database.executescript(
            f"""PRAGMA journal_size_limit = {self.margin};
                PRAGMA wal_autocheckpoint = {max(self.margin // 2 // self._page_bytes, 1)};"""
        )
        self.release_reserve()  # one that a killed daemon left may be of another size

    @property
    def file_bytes(self) -> int:
        return pragma(self._database, "page_count") * self._page_bytes

    @property
    def used_bytes(self) -> int:
        return self.file_bytes - pragma(self._database, "freelist_count") * self._page_bytes

    def shrink(self) -> bool:
        """Give some free pages back, unless new rows will soon fill them. Give True if it did."""
        file = self.file_bytes
        used = self.used_bytes
        spare = min(file - used, max(file - self.ceiling, file - used * 1.25 - self.margin))
        if spare <= 0 or not self.can_shrink:
            return False
        pages = min(math.ceil(spare / self._page_bytes), _PAGES_RETURNED_AT_ONCE)
        self._database.executescript(f"PRAGMA incremental_vacuum({pages})")
        if pages == math.ceil(spare / self._page_bytes):
            self.checkpoint("PASSIVE")  # only now does the file get shorter
        return True

    def trim_wal(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            if self._wal.stat().st_size > self.margin:
                self.checkpoint("TRUNCATE")

    def checkpoint(self, mode: str) -> None:
        """It never waits for a reader, since frames would wait too."""
        patience_ms = pragma(self._database, "busy_timeout")
        try:
            self._database.executescript(f"PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint({mode});")
        finally:
            self._database.executescript(f"PRAGMA busy_timeout = {patience_ms};")

    def keep_reserve(self) -> None:
        """Deleting rows is a write too. Recording has the first claim on what is free."""
        try:
            if self._reserve.exists() or shutil.disk_usage(self._wal.parent).free < 2 * self.margin:
                return
            with os.fdopen(os.open(self._reserve, os.O_CREAT | os.O_WRONLY, 0o600), "wb") as file:
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, self.margin)
                else:
                    file.write(bytes(self.margin))
        except OSError:
            self.release_reserve()

    def release_reserve(self) -> None:
        with contextlib.suppress(OSError):
            self._reserve.unlink()
