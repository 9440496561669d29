"""Signals: all fifteen in plain words, and the chosen one at length. Never distorted."""

from msgspec.structs import replace

from bardo_proto.model.explanation_pages import Plot, Series
from bardo_proto.model.signals import SIGNALS, Summary
from bardo_viewer.body.aura import add_aura
from bardo_viewer.body.fixed_colours import PLAIN
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL, SUCCESS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.spectre import draw_spectre
from bardo_viewer.model.commands import Explain, Inspect, PickSignal
from bardo_viewer.model.fetched_panels import SignalsContent
from bardo_viewer.model.view_state import View
from bardo_viewer.paint.ascii import spell
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.plots import AXIS, INKS, draw_bar, draw_plot, sparkline
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten, width_of, wrap
from bardo_viewer.screens.screen import Screen

NAMES = list(SIGNALS)
_FAMILIES = list(dict.fromkeys(signal.family for signal in SIGNALS.values()))
_LABEL_COLUMNS = 26
_VALUE_COLUMNS = 16
_ORIGIN_COLUMNS = 9
_SIDE_BY_SIDE_FROM = 104
_ORIGIN_INKS = {"reported": SUCCESS, "derived": DREAM_LIT}


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    tones = scene.tones
    board = scene.panels.signals
    if board is None:
        canvas.write(area.x, area.y, "Asking for the signals…", LABEL, KEPT, area.width)
        return
    drawing = _drawn(board, scene.view.signal, area.width, area.height, scene.view.in_ascii)
    paste(canvas, area, drawing)
    for spot, command in drawing.hotspots:
        spot = spot._replace(x=area.x + spot.x, y=area.y + spot.y)
        canvas.hotspots.append((spot, command))
        if isinstance(command, Explain) and spot.x == area.x and spot.height <= 2:
            canvas.paper[spot.cells] = mix(tones.void, tones.accent, 0.14)


def draw_overview(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    """Draw the same signals as metaphors alone."""
    draw_spectre(canvas, scene, scene.picture, particles)
    add_aura(particles, scene, scene.picture)
    canvas.hotspots.append((scene.picture, Inspect("spectre")))


@cached(2)
def _drawn(board: SignalsContent, chosen: str, width: int, height: int, in_ascii: bool) -> Canvas:
    if in_ascii:  # or 2.4 σ would read as seconds
        spelt = {
            name: replace(one, shown=spell(one.shown), note=spell(one.note))
            for name, one in board.summaries.items()
        }
        board = SignalsContent(spelt, board.behind)
    canvas = Canvas(width, height)
    canvas.style[:] = KEPT
    if width >= _SIDE_BY_SIDE_FROM:
        listed = Rect(0, 0, min(max(width * 11 // 20, 66), 104), height)
        detail = Rect(listed.right + 4, 0, width - listed.right - 4, height)
        for y in range(height):
            canvas.write(listed.right + 1, y, "│", AXIS, KEPT)
    else:
        rows = max(height - len(NAMES) - 1, 5) if height >= 10 else 0
        listed = Rect(0, 0, width, height - rows - bool(rows))
        detail = Rect(0, height - rows, width, rows)
        canvas.write(0, listed.bottom, "─" * width, AXIS, KEPT)
    _draw_list(canvas, listed, board, chosen)
    if not detail.empty:
        _draw_detail(canvas, detail, board, chosen)
    return canvas


def _ink_of(name: str) -> int:
    return INKS[_FAMILIES.index(SIGNALS[name].family) % len(INKS)]


def _origin(board: SignalsContent, summary: Summary) -> str:
    if summary.signal not in board.behind:
        return summary.provenance
    return "deriving" if summary.value is None else f"{summary.provenance}…"


def _draw_list(canvas: Canvas, area: Rect, board: SignalsContent, chosen: str) -> None:
    gaps = len(_FAMILIES) - 1
    rows = 1 + (area.height >= 2 * len(NAMES) + gaps)
    is_airy = area.height >= rows * len(NAMES) + gaps
    first = max(min(NAMES.index(chosen) - area.height // 2, len(NAMES) - area.height), 0)
    y = area.y + is_airy * ((area.height - rows * len(NAMES) - gaps) // 3)
    family = None
    for name in NAMES[first : first + area.height]:
        y += is_airy and family not in (None, SIGNALS[name].family)
        family = SIGNALS[name].family
        box = Rect(area.x, y, area.width, rows)
        _draw_row(canvas, box, board, name, name == chosen)
        canvas.hotspots.append((box, Explain(name) if name == chosen else PickSignal(name)))
        y += rows
    if area.height < len(NAMES):
        place = f" {NAMES.index(chosen) + 1}/{len(NAMES)} "
        canvas.write(area.right - len(place) - 1, area.bottom, place, LABEL, KEPT)


def _draw_row(canvas: Canvas, box: Rect, board: SignalsContent, name: str, is_chosen: bool) -> None:
    summary = board.summaries[name]
    ink = _ink_of(name)
    is_known = summary.value is not None
    origin = _origin(board, summary)
    labels = min(_LABEL_COLUMNS, box.width // 2)
    for y in range(box.y, box.bottom):
        canvas.write(box.x, y, "▸" if is_chosen and y == box.y else "▏", ink, KEPT)
    label = shorten(SIGNALS[name].label, labels - 1)
    canvas.write(
        box.x + 2, box.y, label, PLAIN if is_known else LABEL, KEPT | (BOLD if is_chosen else 0)
    )
    x = box.x + 2 + labels
    right = box.right - _ORIGIN_COLUMNS * (box.width >= 50)
    if right < box.right:
        canvas.write(right + 1, box.y, origin, _ORIGIN_INKS.get(summary.provenance, LABEL), KEPT)
    if is_known:
        value = shorten(summary.shown, min(_VALUE_COLUMNS - 1, right - x))
        canvas.write(x, box.y, value, BONE, KEPT | BOLD)
        spark = sparkline(summary.trail, right - x - _VALUE_COLUMNS)
        canvas.write(right - len(spark), box.y, spark, mix(AXIS, ink, 0.6), KEPT)
        canvas.write(right - 1, box.y, spark[-1:], ink, KEPT)
    else:
        canvas.write(x, box.y, "–", LABEL, KEPT)
    if box.height > 1:
        canvas.write(box.x + 2, box.y + 1, shorten(summary.note, box.width - 2), LABEL, KEPT)


def _draw_detail(canvas: Canvas, area: Rect, board: SignalsContent, name: str) -> None:
    summary = board.summaries[name]
    ink = _ink_of(name)
    is_tall = area.height >= 16
    y = area.y
    bottom = area.bottom - (2 if is_tall else 0)
    lines = []
    if is_tall:
        value = f"{summary.shown} · " * (summary.value is not None) + _origin(board, summary)
        lines += [(SIGNALS[name].label, ink, BOLD), (value, BONE, BOLD), ("", 0, 0)]
        canvas.write(area.x, area.bottom - 1, "enter: the mathematics", LABEL, KEPT, area.width)
    lines += [(line, PLAIN, 0) for line in wrap(summary.note, area.width)]
    if _origin(board, summary) == "absent" and "send" not in summary.note.lower():
        lines += [(line, PLAIN, 0) for line in wrap(f"Send {SIGNALS[name].send}.", area.width)]
    for text, colour, style in lines[: area.height]:
        canvas.write(area.x, y, shorten(text, area.width), colour, KEPT | style)
        y += 1
    canvas.hotspots.append((area._replace(height=max(area.height, 3)), Explain(name)))
    y += is_tall
    known = [(at, v) for at, v in enumerate(summary.trail, 1 - len(summary.trail)) if v is not None]
    rows = min(bottom - y - len(summary.parts) - bool(summary.parts), 36)
    if len(known) > 1 and rows >= 4:
        course = Series("", [at for at, _ in known], [value for _, value in known])
        plot = Plot("", "line", [course], "earlier values")
        draw_plot(canvas, Rect(area.x, y - 1, area.width, rows + 1), plot, ink)
        y += rows + 1
    _draw_parts(canvas, Rect(area.x, y, area.width, bottom - y), summary.parts, ink)


def _draw_parts(canvas: Canvas, area: Rect, parts: list[tuple[str, float]], ink: int) -> None:
    """Draw the parts in two columns, where one would not hold them."""
    if not parts or area.empty or area.width < 20:
        return
    columns = 1 + (len(parts) > area.height and area.width >= 60)
    width = area.width // columns - 2 * (columns - 1)
    rows = min(-(-len(parts) // columns), area.height)
    labels = min(max(width_of(label) for label, _ in parts), width // 2) + 1
    signed = any(value < 0 for _, value in parts)
    for index, (label, value) in enumerate(parts[: rows * columns]):
        x, y = area.x + index // rows * (width + 3), area.y + index % rows
        canvas.write(x, y, shorten(label, labels - 1), PLAIN, KEPT)
        draw_bar(canvas, Rect(x + labels, y, width - labels - 6, 1), value, signed, ink)
        canvas.write(x + width - 5, y, f"{value:5.2f}", LABEL, KEPT, 5)


def _scroll(scene: Scene, steps: int) -> None:
    view = scene.view
    if view.lists_signals:
        view.signal = NAMES[min(max(NAMES.index(view.signal) + steps, 0), len(NAMES) - 1)]


def _key_bar(view: View) -> dict[str, str] | None:
    usual = dict.fromkeys(("palette", "pause", "mind", "log", "portal", "hearth"), "")
    return usual | {"numbers": "explain"} if view.lists_signals else None


SCREEN = Screen(
    "s",
    "Signals: what it senses",
    draw,
    draw_overview,
    key_bar=_key_bar,
    scroll=_scroll,
    draws_spectre=True,
    lists_signals=True,
)
