"""Comparing the caches that a scratch copy came with, and those made anew from its rows."""

import sqlite3

import msgspec

from bardo_proto.events.timestamps import to_iso

OPENS_AT = "coalesce((SELECT position FROM base_states WHERE golem = kept.golem), 0)"
# A strip that began earlier also sums up rows that were pruned.
_IS_WHOLE = "start > coalesce((SELECT time FROM base_states WHERE golem = kept.golem), -1)"
_UNREADABLE = (msgspec.DecodeError, TypeError, ValueError, RecursionError)


def set_aside(copy: sqlite3.Connection) -> None:
    """Call before the caches are made anew."""
    for table in ("checkpoints", "heads", "summaries", "cues", "strips"):
        copy.execute(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}")


def positions(copy: sqlite3.Connection) -> list[object]:
    """Give the positions of wrong checkpoints and cues.

    A checkpoint may be absent, and a pruned cue may linger.
    """
    copy.create_function("same", 2, _same, deterministic=True)
    wrong = copy.execute(
        f"""SELECT position FROM kept_checkpoints AS kept
                LEFT JOIN checkpoints AS made USING (golem, time, position)
                WHERE position != {OPENS_AT} AND NOT same(kept.state, made.state)
            UNION SELECT position FROM kept_heads AS kept JOIN heads AS made USING (golem, position)
                WHERE position != {OPENS_AT} AND NOT same(kept.state, made.state)
            UNION SELECT position FROM kept_summaries AS kept
                JOIN summaries AS made USING (golem, position)
                WHERE position != {OPENS_AT} AND NOT same(kept.summary, made.summary)
            UNION SELECT entry FROM kept_cues AS kept
                LEFT JOIN cues AS made USING (golem, entry, position, kind)
                WHERE entry > {OPENS_AT}
                AND NOT (same(kept.cue, made.cue) AND kept.words IS made.words)
            UNION SELECT entry FROM (SELECT golem, entry FROM cues
                EXCEPT SELECT golem, entry FROM kept_cues) AS kept WHERE entry > {OPENS_AT}"""
    )
    return [position for (position,) in wrong]


def times(copy: sqlite3.Connection) -> list[object]:
    """Say when each strip begins that is wrong, absent or one too many."""
    copy.create_function("same", 2, _same, deterministic=True)
    wrong = copy.execute(
        f"""SELECT start FROM kept_strips AS kept
                LEFT JOIN strips AS made USING (golem, width, start)
                WHERE {_IS_WHOLE} AND NOT (
                    same(kept.strip, made.strip) AND kept.holds IS made.holds
                    AND kept.least_tick IS made.least_tick AND kept.most_tick IS made.most_tick)
            UNION SELECT start FROM (SELECT golem, width, start FROM strips
                EXCEPT SELECT golem, width, start FROM kept_strips) AS kept WHERE {_IS_WHOLE}"""
    )
    return [_when(start) for (start,) in wrong]


def _when(start: float) -> str:
    try:
        return to_iso(start)
    except (TypeError, ValueError, OverflowError, OSError):
        return repr(start)


def _same(kept: bytes, made: bytes | None) -> bool:
    """A state that has been through JSON may hold 1.0 where it held 1."""
    try:
        decode = msgspec.msgpack.decode
        return made is not None and (kept == made or decode(kept) == decode(made))
    except _UNREADABLE:
        return False
