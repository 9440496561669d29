"""Recognising an event that the log already holds, by its Golem, timestamp and sequence."""

from typing import Any

from bardo_daemon.store.log_reader import Log
from bardo_proto.events import Decoded
from bardo_proto.events.parse import parse

_Key = tuple[float, int]
_BEFORE_ALL: _Key = (-1.0, -1)
# A producer whose sequence is stuck must not make each event cost as much as all before it.
_MOST_COMPARED = 64


class DuplicateFinder:
    """The finder compares contents too: two events that share a key but differ are both new."""

    def __init__(self, log: Log) -> None:
        self._log = log
        # Nearly every event is past its Golem's greatest key, and so needs no search.
        self._greatest: dict[str, _Key] = {}
        self._unstored: dict[tuple[str, _Key], list[bytes]] = {}

    def __len__(self) -> int:
        return len(self._unstored)

    def claim(self, golem: str, decoded: Decoded, raw: bytes) -> bool:
        """Give False if the same event has been stored or claimed before."""
        if decoded.time is None or decoded.sequence is None:
            return True
        key = decoded.time, decoded.sequence
        greatest = self._greatest.get(golem) or self._greatest_stored(golem)
        self._greatest[golem] = key if key > greatest else greatest
        if key <= greatest:
            others = self._unstored.get((golem, key), [])[-_MOST_COMPARED:]
            others += self._stored(golem, key)
            if others and (raw in others or _content(raw) in map(_content, others)):
                return False
        self._unstored.setdefault((golem, key), []).append(raw)
        return True

    def settle(self) -> None:
        """Call this once all that was claimed is in the log's tables, or has been given up."""
        self._unstored.clear()

    def forget(self, golem: str) -> None:
        self._greatest.pop(golem, None)

    def _greatest_stored(self, golem: str) -> _Key:
        found = self._log.database.execute(
            """SELECT stamp, sequence FROM sequences WHERE golem = ?
               ORDER BY stamp DESC, sequence DESC LIMIT 1""",
            [self._log.id_of(golem)],
        ).fetchall()
        return found[0] if found else _BEFORE_ALL

    def _stored(self, golem: str, key: _Key) -> list[bytes]:
        found = self._log.database.execute(
            """SELECT raw FROM sequences CROSS JOIN rows USING (position)
               WHERE sequences.golem = (SELECT id FROM golems WHERE name = ?)
               AND stamp = ? AND sequence = ? ORDER BY sequences.position DESC LIMIT ?""",
            (golem, *key, _MOST_COMPARED),
        )
        return [raw for (raw,) in found]


def _content(raw: bytes) -> Any:
    """Give what an event says, however it is spaced or ordered. An export adds `golem_id`."""
    value = parse(raw)
    return value | {"golem_id": None} if isinstance(value, dict) else value
