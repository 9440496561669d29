"""Opening a LOG: one of our own recordings as it is, or JSON Lines through a scratch log."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bardo_daemon.sources.lines import Report
from bardo_daemon.sources.records import Records, read_records
from bardo_daemon.store import database, envelope
from bardo_daemon.store.archive import Archive
from bardo_daemon.store.log import Log
from bardo_daemon.store.recorder import Recorder
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events import Decoded, decode
from bardo_proto.events.timestamps import to_iso
from bardo_proto.text import safe_text
from bardo_proto.wire import DEFAULT_GOLEM, Item, Row

# How far to look for the first timestamp, which the untimed events before it share.
_LOOK_AHEAD_EVENTS = 1000
# Time never goes back, so one mistyped date would otherwise flatten a file in silence.
_FAR_BACK_S = 3600.0

_Item = tuple[int, tuple[bytes, Decoded] | Item]


class Recording:
    """Never changes its files. Events that name no Golem belong to `golem`."""

    def __init__(self, paths: Sequence[Path], golem: str | None, warn: Callable[[str], None]):
        [path] = paths
        path = Path("/dev/stdin") if str(path) == "-" else path
        self.archive = _open(path, golem, lambda line, cause: warn(f"line {line}: {cause}"))
        # Whether all is in the archive; and until then what share is, where the size is known.
        self.done = True
        self.path = path if path.is_file() else None
        self.share: float | None = None

    def index(self, for_s: float) -> bool:
        """Take more in, for about this long at most. True if more could be taken at once."""
        return False

    def close(self) -> None:
        self.archive.log.database.close()


def _open(path: Path, golem: str | None, report: Report) -> Archive:
    name = safe_text(str(path))
    if database.is_database(path):
        log = Log(database.open_for_reading(path), name)
        if log.has_current_cache():
            return Archive(log)
        return Recorder(Log(database.open_scratch(copy_of=log.database), name)).archive
    recorder = Recorder(Log(database.open_scratch(), name))
    with path.open("rb") as file, recorder.transaction():
        items = _read(read_records(file, report), report)
        _import(
            recorder,
            items,
            golem or DEFAULT_GOLEM,
            round(os.fstat(file.fileno()).st_mtime, 3),
            report,
        )
    if not recorder.archive.heads:
        raise BardoError(
            f"{path} holds no events: expected a Bardo log, or one JSON object a line, "
            'such as {"type":"decision.made","text":"Hold."}'
        )
    return recorder.archive


def _read(records: Records, report: Report) -> Iterator[_Item]:
    for number, raw in records:
        try:
            yield number, envelope.read(raw) if envelope.is_envelope(raw) else (raw, decode(raw))
        except Refused as refusal:
            report(number, str(refusal))


def _import(
    recorder: Recorder, items: Iterator[_Item], golem: str, saved_at: float, report: Report
) -> None:
    opening, time = [], saved_at
    for number, item in itertools.islice(items, _LOOK_AHEAD_EVENTS):
        opening.append((number, item))
        if (own := item[1].time if isinstance(item, tuple) else item.time) is not None:
            time = own
            break
    heads, warned = recorder.archive.heads, set()
    for number, item in itertools.chain(opening, items):
        if isinstance(item, tuple):
            raw, decoded = item
            time = time if decoded.time is None else decoded.time
            source = recorder.source("file", Path(recorder.archive.log.name).name)
            name = decoded.golem or golem
            if name in heads and time < heads[name].time - _FAR_BACK_S and name not in warned:
                warned.add(name)
                report(number, f"dated long before {to_iso(heads[name].time)}, and moved up to it")
            recorder.append(source, name, time, time, raw, decoded)
        else:
            time = item.time if isinstance(item, Row) else time
            try:
                recorder.restore(item)
            except Refused as refusal:
                report(number, str(refusal))
