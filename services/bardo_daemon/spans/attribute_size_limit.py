"""A span's attributes are cut to a size. The small ones are kept whole."""

import math
from typing import Any

import msgspec

from bardo_daemon.content.event_size import CUT, short, without_middle

MOST_CHARS = 16_000
_KEY_CHARS = 200
_MOST_DEPTH = 32


def fitted(value: dict[str, Any] | list[Any], size_bytes: int) -> Any:
    value = _storable(value, 0)
    if _size(value) <= size_bytes:
        return value
    items: dict[Any, Any] = dict(enumerate(value)) if isinstance(value, list) else value
    kept = set()
    left = size_bytes - _size({CUT: f"{len(items)} more"})
    for size, key in sorted((_size({str(key): item}), key) for key, item in items.items()):
        if (left := left - size) < 0:
            break
        kept.add(key)
    if isinstance(value, list):
        return [item for key, item in items.items() if key in kept] + [CUT]
    more = f"{len(items) - len(kept)} more"
    return {key: item for key, item in items.items() if key in kept} | {CUT: more}


def _storable(value: Any, depth: int) -> Any:
    if depth > _MOST_DEPTH:
        return CUT
    if isinstance(value, str):
        return short(without_middle(value, MOST_CHARS), MOST_CHARS)
    if isinstance(value, list):
        return [_storable(inner, depth + 1) for inner in value]
    if isinstance(value, dict):
        return {short(key, _KEY_CHARS): _storable(v, depth + 1) for key, v in value.items()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))
