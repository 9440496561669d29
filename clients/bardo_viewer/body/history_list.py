"""The history beside the body: decisions and turning points, newest first."""

from itertools import islice
from typing import NamedTuple

from bardo_proto.model.cues import Notice
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.head import fits_in_head
from bardo_viewer.body.palette import DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import footnote, rough_duration
from bardo_viewer.body.typography import (
    TextDistortion,
    diction_of,
    draw_lines,
    fitted,
    spoken_share,
    style_of,
)
from bardo_viewer.model.commands import ReadEntry
from bardo_viewer.model.history import HistoryEntry
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, shorten_between_words

_AGE_COLUMNS = 8


class _Item(NamedTuple):
    entry: HistoryEntry
    y: int
    lines: list[str]
    note: str


class _Page:
    """Entries as they are laid out. It is kept, and known by its identity."""

    def __init__(self, area: Rect, items: list[_Item]) -> None:
        self.area = area
        self.items = items


def draw_history(canvas: Canvas, scene: Scene, area: Rect) -> None:
    if scene.snapshot is None:
        return
    y = area.y
    top = scene.view.scrolled_to
    latest = scene.decision
    if top is not None:
        hint = shorten("↑ newer above · esc returns", area.width - _AGE_COLUMNS)
        canvas.write(area.x + _AGE_COLUMNS, y - 1, hint, LABEL)
    elif scene.distorts_words:  # a sad Golem's words slide toward the floor
        y += round(scene.feels("sadness") * area.height / 3)
    in_head = latest if fits_in_head(scene) else None
    listed = (
        entry
        for entry in reversed(scene.entries)
        if entry is not in_head and (top is None or entry.cue.entry <= top)
    )
    entries = tuple(islice(listed, area.height // (1 + (area.height >= 16)) + 1))
    unevenness = coarse(max(-scene.mood.dominance, 0) * 0.5 if scene.distorts_words else 0.0, 16)
    news = latest.cue.entry if latest and not in_head else None
    page = _laid_out(entries, news, area, y, diction_of(scene), scene.golem, unevenness)
    share = 1.0 if news is None else spoken_share(scene, news)
    tones = scene.tones
    _draw_texts(canvas, page, (tones.text, tones.plain), style_of(scene), news, share)
    _draw_ages(
        canvas, page, *[rough_duration(scene.time - item.entry.cue.began) for item in page.items]
    )


@cached(4)
def _laid_out(
    entries: tuple[HistoryEntry, ...],
    news: int | None,
    area: Rect,
    y: int,
    diction: TextDistortion,
    golem: str,
    unevenness: float,
) -> _Page:
    items = []
    width = area.width - _AGE_COLUMNS
    for entry in entries:
        cue = entry.cue
        if y >= area.bottom:
            break
        is_news = cue.entry == news or isinstance(cue, Notice)
        lines = fitted(cue.text if is_news else diction.set(cue.text), width, area.bottom - y)
        has_room = y + len(lines) < area.bottom
        note = shorten_between_words(footnote(diction, entry), width) if has_room else ""
        items.append(_Item(entry, y, lines, note))
        y += len(lines) + bool(note) + (area.height >= 16)
        y += unit_noise(seed_of(golem), cue.entry) < unevenness
    return _Page(area, items)


@layer
def _draw_texts(
    canvas: Canvas, page: _Page, inks: tuple[int, int], style: int, news: int | None, share: float
) -> None:
    area = page.area
    x = page.area.x + _AGE_COLUMNS
    for (cue, _), y, lines, note in page.items:
        newness = max(1 - 3 * (y - area.y) // area.height / 2, 0)
        ink = DREAM_LIT if isinstance(cue, Notice) else mix(*inks, 0.6 * newness)
        draw_lines(canvas, x, y, lines, ink, style, share if cue.entry == news else 1.0)
        canvas.hotspots.append((Rect(area.x, y, area.width, len(lines)), ReadEntry(cue.entry)))
        canvas.write(x, y + len(lines), note, LABEL)


@layer
def _draw_ages(canvas: Canvas, page: _Page, *ages: str) -> None:
    for item, age in zip(page.items, ages, strict=True):
        short = age.replace("days", "d")
        canvas.write(page.area.x + _AGE_COLUMNS - 2 - len(short), item.y, short, LABEL)
