"""Writing many rows, in the way that costs least."""

import sqlite3
from itertools import chain

# A bytearray is bound at once, while for bytes sqlite3 first looks long for an adapter.
StoredRow = tuple[int, int, float, float, int, bytearray]

_AT_ONCE = 32
# FAIL spares a statement's own journal: any error rolls the whole transaction back anyway.
_ONE = "INSERT OR FAIL INTO rows VALUES (?, ?, ?, ?, ?, ?)"
_MANY = _ONE + ", (?, ?, ?, ?, ?, ?)" * (_AT_ONCE - 1)


def insert_rows(database: sqlite3.Connection, rows: list[StoredRow]) -> None:
    whole = len(rows) - len(rows) % _AT_ONCE
    for start in range(0, whole, _AT_ONCE):
        database.execute(_MANY, [*chain.from_iterable(rows[start : start + _AT_ONCE])])
    database.executemany(_ONE, rows[whole:])
