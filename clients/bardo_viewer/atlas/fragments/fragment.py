"""Fragments run along the bottom bone, but for the longer ones, which are cards in a free corner.

Each bears Bardo's name, so that it is not taken for the Golem's own words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.palette import LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.fragments import BYLINE, HEADING
from bardo_viewer.fragments.pages import pages_of, parts_of
from bardo_viewer.fragments.timing import ShownFragment, remark_on, shown
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, ITALIC, SPARED, Canvas, Rect
from bardo_viewer.paint.claims import Claims, claims_around, is_free
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import width_of, wrap

_LINE_WIDTHS = (52, 40, 30, 24)
# A card's border and the space within it take this many columns.
_EDGES = 4
# Beside a line are the byline, three spaces and the frame's corners.
_BESIDE_A_LINE = len(BYLINE) + 5


class _Card(NamedTuple):
    box: Rect
    lines: tuple[str, ...]
    credit: str


def _has_frame(canvas: Canvas, scene: Scene) -> bool:
    return bool(np.count_nonzero(canvas.style[scene.frame.bottom - 1] & BONE))


def _write(canvas: Canvas, scene: Scene) -> None:
    found = shown(scene)
    # Where there is no frame, something else has the whole screen.
    if found is None or not _has_frame(canvas, scene):
        return
    if found.tier not in ("whisper", "remark") and (card := _card_for(canvas, scene, found.text)):
        _draw_card(canvas, card, scene.tones.void, found.light)
    else:
        _along_the_bottom(canvas, scene.frame, found)


def write_remark(canvas: Canvas, scene: Scene, mechanism: str, above: int | None = None) -> None:
    """Write the remark on a mechanism's episode along the bottom, or just above a given row."""
    if found := remark_on(scene, mechanism):
        area = scene.frame
        if above or not _has_frame(canvas, scene):
            area = Rect(0, 0, scene.width, above or area.bottom)
        _along_the_bottom(canvas, area, found)


def _along_the_bottom(canvas: Canvas, area: Rect, found: ShownFragment) -> None:
    if not (pages := pages_of(found.text, area.width - _BESIDE_A_LINE)):
        return
    page = pages[int(found.progress * len(pages))]
    width = len(BYLINE) + width_of(page) + 3
    line = Rect(area.x + (area.width - width) // 2, area.bottom - 1, width, 1)
    if is_free(canvas, line):
        ink = mix(int(canvas.paper[line.y, line.x]), TEXT, found.light)
        x = canvas.write(line.x, line.y, f" {BYLINE}", ink, BOLD | SPARED)
        canvas.write(x, line.y, f" {page} ", ink, ITALIC | SPARED)


def _card_for(canvas: Canvas, scene: Scene, text: str) -> _Card | None:
    content = scene.zones.content
    area = content._replace(height=scene.zones.gut.y - content.y)
    card = _placed(text, area, claims_around(canvas, area), scene.view.traits.keeps_top_left)
    return card if card and canvas.holds(card.box) else None


@cached(2)
def _placed(text: str, area: Rect, claims: Claims, keeps_top_left: bool) -> _Card | None:
    return next((one for one in _cards(text, area, keeps_top_left) if claims.allow(one.box)), None)


def _cards(text: str, area: Rect, keeps_top_left: bool) -> Iterator[_Card]:
    """Give each way to set a text in a corner. The top right is kept for the heart."""
    parts, credit = parts_of(text)
    for room in _LINE_WIDTHS:
        is_verse = all(width_of(part) <= room for part in parts)
        lines = parts if is_verse else wrap(" ".join(parts), room)
        width = max(*map(width_of, lines), len(HEADING) + 2, len(credit) + 2) + _EDGES
        height = len(lines) + 2
        if width > area.width or height > area.height:
            continue
        low = area.bottom - height
        corners = [(area.x, low), (area.x, area.y), (area.right - width, low)]
        if keeps_top_left:
            del corners[1]
        for x, y in corners:
            yield _Card(Rect(x, y, width, height), lines, credit)


@layer
def _draw_card(canvas: Canvas, card: _Card, void: int, light: float) -> None:
    box = card.box
    inner = box.width - 2
    edge = mix(void, LABEL, light)
    credit = f" {card.credit} ─" if card.credit else ""
    canvas.paper[box.cells] = void
    canvas.write(box.x, box.y, f"╭{f'─ {HEADING} ':─<{inner}}╮", edge, SPARED)
    for y, line in enumerate(card.lines, box.y + 1):
        canvas.write(box.x, y, f"│{' ' * inner}│", edge, SPARED)
        canvas.write(box.x + 2, y, line, mix(void, TEXT, light), ITALIC | SPARED)
    canvas.write(box.x, box.bottom - 1, f"╰{credit:─>{inner}}╯", edge, SPARED)


MECHANISM = Mechanism(
    "fragment",
    "Bardo's own words",
    Rank.BACKGROUND,
    "over",
    None,
    shows=lambda scene: shown(scene) is not None,
    distort=_write,
)
