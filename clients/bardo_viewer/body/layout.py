"""Where the five zones lie at a given size. A zone with no room is empty."""

from functools import lru_cache
from typing import NamedTuple

from bardo_viewer.paint.canvas import Rect

_NOWHERE = Rect(0, 0, 0, 0)


class Zones(NamedTuple):
    limbs: Rect
    head: Rect
    spectre: Rect
    chest: Rect
    history: Rect
    gut: Rect
    ground: Rect


@lru_cache(maxsize=8)
def zones_for(width: int, height: int) -> Zones:
    if width < 30 or height < 12:
        ground = Rect(0, height - 1, width, 1)
        gut = Rect(0, height - 2, width, 1) if height >= 3 else _NOWHERE
        head = Rect(0, 0, width, min(height - 1 - gut.height, 3))
        return Zones(_NOWHERE, head, _NOWHERE, _NOWHERE, _NOWHERE, gut, ground)
    limbs = Rect(1, 0, width - 2, height - 2)
    head = Rect(5, 1 + (height >= 32), width - 10, 2)
    gut_rows = min(max(height // 8, 3), 7)
    gut = Rect(2, limbs.bottom - 1 - gut_rows, width - 4, gut_rows)
    top = head.bottom + (height >= 32)
    side = min(max(width * 2 // 5, 32), 68) if width >= 70 else 0
    chest = Rect(width - 5 - side, top, side, min(max(height // 9, 2), 6))
    history = Rect(chest.x, chest.bottom + 1, side, gut.y - chest.bottom - 1)
    spectre = Rect(
        3, head.bottom, (chest.x - 1 if side else width - 3) - 3, gut.y + 1 - head.bottom
    )
    return Zones(limbs, head, spectre, chest, history, gut, Rect(2, height - 2, width - 4, 2))
