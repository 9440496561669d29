"""The numbers behind the body, each marked as reported, derived or absent."""

from bardo_proto.readings import READINGS, provenance_of, value_of, written
from bardo_proto.signals import SIGNALS
from bardo_proto.snapshot import Snapshot
from bardo_viewer.view import Row


def reading_rows(seen: Snapshot) -> list[Row]:
    return [_row(seen, name) for name in (*READINGS, *seen.signals)]


def _row(seen: Snapshot, name: str) -> Row:
    if name in READINGS:
        value, origin = value_of(seen, name), provenance_of(seen, name)
    else:
        level = seen.signals.get(name)
        value, origin = (level.value, level.provenance) if level else (None, "absent")
    label = SIGNALS[name].label if name in SIGNALS else name.replace("-", " ")
    return Row(label, f"{written(value):14} {origin}", f"explain {name}")
