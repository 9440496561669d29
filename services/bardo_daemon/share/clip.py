"""A log of its own, made from the items of another."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store.database import CACHE_TABLES, open_scratch
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.log_reader import Log
from bardo_proto.wire import Item


@contextlib.contextmanager
def scratch_log(items: Iterable[Item]) -> Iterator[Archive]:
    with contextlib.closing(open_scratch()) as database:
        recorder = Recorder(Log(database, "clip"))
        with recorder.transaction():
            for item in items:
                recorder.restore(item)
        yield recorder.archive


def write_clip(items: Iterable[Item], file: BinaryIO) -> None:
    """Every item is folded on the way, so a clip that is written is one that opens."""
    with scratch_log(items) as archive, tempfile.TemporaryDirectory(prefix="bardo-") as folder:
        database = archive.log.database
        packed = Path(folder, "clip")
        for table in CACHE_TABLES:
            database.execute(f"DROP TABLE {table}")
        # A vacuumed copy has no free pages, and is not in WAL mode.
        database.execute("VACUUM INTO ?", [str(packed)])
        with packed.open("rb") as whole:
            shutil.copyfileobj(whole, file)
