"""Where the five zones lie. A zone with no room is empty, down to a terminal of one line."""

from typing import NamedTuple

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect

NOWHERE = Rect(0, 0, 0, 0)
_SMALLEST_BODY = 30, 12
_SIDE_BY_SIDE_FROM = 66
_TEXT_KEEPS_WATER_FROM = 50
# From this height, so many rows.
_TIMELINE_ROWS = ((38, 6), (32, 5), (22, 3), (13, 1), (0, 0))


class Zones(NamedTuple):
    """The zones are the areas that the parts of the body take."""

    head: Rect
    gut: Rect
    ground: Rect
    limbs: Rect = NOWHERE
    # Between head and gut: each screen's own.
    content: Rect = NOWHERE
    # How the Hearth divides that.
    spectre: Rect = NOWHERE
    chest: Rect = NOWHERE
    history: Rect = NOWHERE
    # Within the ground, between the clocks and the link's status.
    timeline: Rect = NOWHERE
    # On the Hearth, a run's sign and its evidence take the place of the chest.
    sign: Rect = NOWHERE
    evidence: Rect = NOWHERE


@cached(16)
def zones_for(
    width: int,
    height: int,
    margin: int = 1,
    squeeze: int = 0,
    drift: int = 0,
    has_timeline: bool = False,
) -> Zones:
    """A `squeeze` of 1 stacks the chest under the body, 2 the history too, and 3 drops both."""
    if width < _SMALLEST_BODY[0] or height < _SMALLEST_BODY[1]:
        return _bare_zones(width, height)
    tracks = next(rows for least, rows in _TIMELINE_ROWS if height >= least) if has_timeline else 0
    height -= tracks
    ground = Rect(2, height - 2, width - 4, 2 + tracks)
    timeline = Rect(ground.x + 7, ground.y + 1, ground.width - 7, tracks) if tracks else NOWHERE
    margin = min(margin, (width - _SMALLEST_BODY[0]) // 2 + 1)
    limbs = Rect(margin, 0, width - 2 * margin, height - 2)
    tall = height >= 32
    head = Rect(limbs.x + 4, 1 + tall, limbs.width - 8, 2)
    gut_rows = min(max(height // 8, 3), 7)
    gut = Rect(limbs.x + 1, limbs.bottom - 1 - gut_rows, limbs.width - 2, gut_rows)
    content = Rect(head.x, head.bottom + tall, head.width, gut.y - head.bottom - tall)
    body = Rect(limbs.x + 2, head.bottom, limbs.width - 4, gut.y + 1 - head.bottom)
    chest_rows = min(max(height // 9, 2), 6)
    chest = NOWHERE
    history = NOWHERE
    beside = limbs.width >= _SIDE_BY_SIDE_FROM and squeeze < 2
    if beside:
        side = min(max(limbs.width * 2 // 5, 32), 68)
        history = Rect(
            content.right - side + drift, content.y, side - max(drift, 0), content.height
        )
        body = body._replace(width=content.right - side - 1 - body.x)
    elif squeeze < 3 and content.height >= 14:
        history = Rect(content.x, content.bottom - 3, content.width, 3)
        body = body._replace(height=history.y - body.y)
    if beside and not (squeeze and tall):
        chest = history._replace(height=chest_rows)
        history = history._replace(y=chest.bottom + 1, height=gut.y - chest.bottom - 1)
    elif squeeze < 3 and body.height >= 20:
        body = body._replace(height=body.height - 3)
        chest = Rect(content.x, body.bottom, body.width - 4, 2)
    body = Rect(body.x + 2 * max(drift, 0), body.y, body.width - 2 * abs(drift), body.height)
    content = content._replace(x=content.x + drift)
    return Zones(head, gut, ground, limbs, content, body, chest, history, timeline)


@cached(4)
def with_evidence(zones: Zones) -> Zones:
    """Divide the Hearth anew for a run. Its evidence has room before the creature does."""
    limbs, head, gut = zones.limbs, zones.head, zones.gut
    if zones.content.empty:
        rows = head.height // 2
        above = head._replace(height=head.height - rows)
        return zones._replace(head=above, evidence=head._replace(y=above.bottom, height=rows))
    if limbs.width >= _SIDE_BY_SIDE_FROM and zones.content.height >= 8:
        side = min(max(limbs.width // 2, 36), 72)
        column = Rect(limbs.right - 3 - side, zones.content.y, side, gut.y - zones.content.y)
        rows = min(max(column.height // 3, 4), 9)
        evidence = column._replace(y=column.y + rows + 1, height=column.height - rows - 1)
        body = Rect(limbs.x + 2, head.bottom, column.x - limbs.x - 3, gut.y + 1 - head.bottom)
        sign = column._replace(width=2 * rows + 1, height=rows)
        return zones._replace(
            spectre=body, chest=NOWHERE, history=evidence, sign=sign, evidence=evidence
        )
    if limbs.height < 16:
        head = head._replace(x=limbs.x + 2, width=limbs.width - 4, height=1)
        gut = gut._replace(y=gut.bottom - 1, height=1)
    room = gut.y - head.bottom
    lines = min(max(room // 3, 2), 6)
    evidence = Rect(limbs.x + 2, gut.y - lines, limbs.width - 4, lines)
    rows = min(room - lines, 7, (limbs.width - 18) // 2)
    sign = Rect(
        limbs.right - 4 - (2 * rows + 1),
        head.bottom + (room - lines - rows) // 2,
        2 * rows + 1,
        rows,
    )
    body = Rect(evidence.x, head.bottom, sign.x - evidence.x - 1, room - lines)
    parts = {"spectre": body, "chest": NOWHERE, "history": NOWHERE, "sign": sign}
    return zones._replace(head=head, gut=gut, evidence=evidence, **parts)


@cached(4)
def for_text(zones: Zones) -> Zones:
    """Widen the content of a screen that is there to be read. In a small pane the gut shrinks."""
    limbs = zones.limbs
    if zones.content.empty:
        return zones
    is_tall = limbs.height >= 20
    head = Rect(limbs.x + 2, 1, limbs.width - 4, 1 + is_tall)
    has_water = is_tall and limbs.width >= _TEXT_KEEPS_WATER_FROM
    gut = zones.gut if has_water else zones.gut._replace(y=zones.gut.bottom - 1, height=1)
    content = Rect(limbs.x + 1, head.bottom, limbs.width - 3, gut.y - head.bottom)
    return zones._replace(head=head, gut=gut, content=content)


def _bare_zones(width: int, height: int) -> Zones:
    if height >= 3:
        head = Rect(0, 0, width, min(height - 2, 4))
        return Zones(head, Rect(0, height - 2, width, 1), Rect(0, height - 1, width, 1))
    ground = Rect(0, height - 1, min(15, width), 1)
    gut = Rect(ground.right, ground.y, min(9, width - ground.right), 1)
    head = Rect(0, 0, width, 1) if height == 2 else Rect(gut.right, 0, width - gut.right, 1)
    return Zones(head, gut, ground)
