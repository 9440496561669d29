"""Timestamps as agents write them, to Unix seconds."""

import math
from datetime import UTC, datetime

from bardo_proto.errors import Refused

# Up to the year 5138 in seconds; in any finer unit it means 1973, so the units never overlap.
_LARGEST = 1e11


def to_seconds(stamp: float | str) -> float | None:
    """The unit follows from the size. None means that no date is meant: the value is out of range.

    Numbers too small to be a date in seconds are milliseconds, as the catalogue has it.
    """
    if isinstance(stamp, str):
        try:
            stamp = float(stamp)
        except ValueError:
            return _from_iso(str(stamp))
        if not math.isfinite(stamp):
            raise Refused("`timestamp` is not a finite number")
    if _LARGEST <= stamp < _LARGEST * 1e3 and not stamp % 1:
        return stamp / 1e3  # whole milliseconds, the usual case, need no rounding
    if stamp < 0:
        return None
    if stamp < 1e9:
        return round(stamp / 1e3, 6)
    for per_second in (1, 1e3, 1e6, 1e9):
        if stamp < _LARGEST * per_second:
            return round(stamp / per_second, 6)
    return None


def _from_iso(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise Refused(f"`timestamp` {text[:40]!r} is neither a number nor an ISO time") from None
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return seconds if 0 <= seconds < _LARGEST else None


def to_iso(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
