"""The Grimoire: its shelf, a list that can be filtered, and the page of the entry selected."""

from bardo_proto.model.atlas.knowledge import Knowledge, Lore
from bardo_viewer.atlas.grimoire.jamais_vu import covers_all, is_showing
from bardo_viewer.atlas.grimoire.list_row import line_of, text_of
from bardo_viewer.atlas.grimoire.seal import KINDS, draw_seal
from bardo_viewer.atlas.grimoire.shelf import Book, book_of, book_width, shelf
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, draw_waiting, explaining
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.captions import Lettering, caption, lettering_of
from bardo_viewer.draw.light import hue_unless_stale
from bardo_viewer.model.commands import Back, Explain, Nothing, Pick, Prompt, Scroll, Sift
from bardo_viewer.model.view_state import Modal, Row
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten, width_of

NO_ENTRIES = "No entries yet. This agent has not told of anything that it learnt."
_FILTER = "grimoire filter"
_PAGE_FROM = 100


@cached(2)
def _filtered_entries(panel: ByIdentity[Knowledge], wanted: str) -> list[Lore]:
    """Give those with every word that is wanted, the most trusted first."""
    entries = panel.value.by_confidence()
    for word in wanted.casefold().split():
        entries = [one for one in entries if word in _searched(one)]
    return entries


def _searched(entry: Lore) -> str:
    parts = entry.text, entry.id, entry.kind, entry.domain, entry.regime
    return " ".join(filter(None, parts)).casefold()


def _entries_by_age(panel: ByIdentity[Knowledge], wanted: str) -> tuple[Book, ...]:
    """List the entries in the order in which they were written."""
    found = {one.id for one in _filtered_entries(panel, wanted)}
    entries = sorted(panel.value.entries.values(), key=lambda one: one.position)
    return tuple(book_of(one, one.id in found) for one in entries)


def _typed(scene: Scene) -> str | None:
    return scene.view.typed_filter


def _wanted(scene: Scene) -> str:
    return _typed(scene) or scene.view.settings.get(_FILTER, "")


def _matching(scene: Scene) -> list[Lore]:
    knowledge = scene.panel(Knowledge)
    return _filtered_entries(ByIdentity(knowledge), _wanted(scene)) if knowledge else []


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    knowledge = scene.panel(Knowledge)
    if knowledge is None or not (knowledge.entries or _typed(scene) is not None):
        draw_waiting(canvas, scene, area, NO_ENTRIES if knowledge else "")
        return
    if covers_all(scene):
        return
    found = _matching(scene)
    pick = scene.view.pick
    at = next((index for index, one in enumerate(found) if one.id == pick), 0) if pick else 0
    if area.width >= _PAGE_FROM:
        width = area.width * 3 // 10
        area = area._replace(width=area.width - width - 3)
        if found:
            _draw_page(canvas, scene, Rect(area.right + 3, area.y, width, area.height), found[at])
    rows = min(area.height * 3 // 10, 12) if area.height >= 12 and knowledge.entries else 0
    if rows:
        chosen = found[at].id if found else ""
        _draw_shelf(canvas, scene, area._replace(height=rows), knowledge, chosen)
    _draw_heading(canvas, scene, Rect(area.x, area.y + rows, area.width, 1), knowledge, len(found))
    top = area.y + rows + 1 + (area.height > 20)
    listing = Rect(area.x, top, area.width, max(area.bottom - top, 0))
    _draw_list(canvas, listing, ByIdentity(knowledge), _wanted(scene), at, lettering_of(scene))
    if not found:
        draw_waiting(canvas, scene, listing, "No listed entry matches. Esc clears the filter.")


@layer
def _draw_list(
    canvas: Canvas,
    area: Rect,
    panel: ByIdentity[Knowledge],
    wanted: str,
    at: int,
    lettering: Lettering,
) -> None:
    found = _filtered_entries(panel, wanted)
    pick = lettering.pick
    pitch = 2 if len(panel.value.entries) * 2 <= area.height + 2 else 1
    shown = (area.height + pitch - 1) // pitch
    first = max(min(at - shown // 2, len(found) - shown), 0)
    for y, entry in zip(range(area.y, area.bottom, pitch), found[first:], strict=False):
        line = Rect(area.x, y, area.width, 1)
        hue = hue_unless_stale(lettering, KINDS[entry.kind][1])
        paste(canvas, line, line_of(entry, area.width, entry.id == pick, wanted, hue))
        canvas.hotspots.append((line, Pick(entry.id)))
        if entry.id == pick:
            canvas.paper[line.cells] = mix(lettering.void, hue, 0.18)


def _draw_shelf(
    canvas: Canvas, scene: Scene, area: Rect, knowledge: Knowledge, chosen: str
) -> None:
    drawing, spots = _shelved(area, ByIdentity(knowledge), _wanted(scene), chosen, scene.tones.void)
    paste(canvas, area, drawing, paper=True)
    canvas.hotspots += spots


@cached(1)
def _shelved(
    area: Rect, panel: ByIdentity[Knowledge], wanted: str, chosen: str, void: int
) -> tuple[Canvas, list[tuple[Rect, Command]]]:
    books = _entries_by_age(panel, wanted)
    if len(books) > area.width:  # the stretch around the one selected
        at = next((index for index, book in enumerate(books) if book[0] == chosen), 0)
        first = min(max(at - area.width // 2, 0), len(books) - area.width)
        books = books[first : first + area.width]
    pitch = book_width(len(books), area.width)
    left = area.x + (area.width - pitch * len(books)) // 2
    spots: list[tuple[Rect, Command]] = [
        (Rect(left + index * pitch, area.y, pitch, area.height), Pick(name))
        for index, (name, *_, matches) in enumerate(books)
        if matches and pitch > 1
    ]
    return shelf(books, chosen, area.width, area.height, void), spots


def _draw_heading(
    canvas: Canvas, scene: Scene, area: Rect, knowledge: Knowledge, found: int
) -> None:
    count = len(knowledge.entries)
    wanted = _wanted(scene)
    is_typing = _typed(scene) is not None
    tally = f"{found} of {count}" if wanted else f"{count} entr{'y' if count == 1 else 'ies'}"
    if knowledge.unlisted:
        tally += f" · up to {knowledge.unlisted:,} older unlisted"
    tally = shorten(tally, area.width * 2 // 3)
    room = max(area.width - width_of(tally) - 1, 0)
    canvas.write(area.right - width_of(tally), area.y, tally, LABEL, KEPT)
    end = wanted[-max(room - 3, 1) :]
    while len(end) > 1 and width_of(end) > room - 3:
        end = end[1:]
    prompt = f"/ {end}{'▏' if is_typing else ''}" if wanted or is_typing else "/ filter"
    ink = scene.tones.speech if wanted or is_typing else LABEL
    canvas.write(area.x, area.y, prompt, ink, KEPT, room)
    canvas.hotspots.append((area, Prompt("search")))


def _draw_page(canvas: Canvas, scene: Scene, area: Rect, entry: Lore) -> None:
    seal = Rect(area.x, area.y, area.width, min(area.height * 11 // 20, area.width // 2 + 1))
    hue = KINDS[entry.kind][1]
    age = rough_duration(scene.time - entry.time)
    draw_seal(canvas, scene, seal, entry.id, hue, entry.confidence)
    _draw_entry(canvas, area, seal, entry, age, hue_unless_stale(scene, hue), scene.tones.speech)


@layer
def _draw_entry(
    canvas: Canvas, area: Rect, seal: Rect, entry: Lore, age: str, hue: int, speech: int
) -> None:
    text = text_of(entry)
    confidence = entry.confidence
    about = " · ".join(filter(None, [entry.kind, entry.domain, entry.regime]))
    facts = [
        "no confidence given" if confidence is None else f"confidence {confidence:.0%}",
        f"retrieved {entry.retrievals:,}×" if entry.retrievals else "never retrieved",
        f"contradicted {entry.contradictions:,}×" * bool(entry.contradictions),
        f"{entry.id} · written {age} ago",
    ]
    words = fitted(text, area.width - 2, max(area.height - seal.height - 8, 1))
    lines = [(about.upper(), hue, BOLD), ("", 0, 0)]
    lines += [(line, speech, ITALIC) for line in [*words, ""]]
    lines += [(fact, LABEL, 0) for fact in facts if fact]
    for y, (line, ink, style) in enumerate(lines, seal.bottom + 1):
        caption(canvas, area, area.x + area.width // 2, y, line, ink, URGENT | style)
    canvas.hotspots.append((area, Explain(f"grimoire/{entry.id}")))


def _intercept(scene: Scene, command: Command) -> Command | None:
    view = scene.view
    if command == Prompt("search"):
        view.pick = None
        view.open(Modal("sift", view.settings.pop(_FILTER, ""), command=Sift()))
    elif isinstance(command, Sift):
        view.settings[_FILTER] = command.text
        view.pick = next((entry.id for entry in _matching(scene)), None)
    elif command == Back() and _FILTER in view.settings and not is_showing(scene):
        del view.settings[_FILTER]
        view.pick = None
    else:
        return explaining("jamais-vu" if is_showing(scene) else "grimoire")(scene, command)
    return Nothing()


MECHANISM = Mechanism(
    "grimoire",
    "Its entries, and its confidence in each",
    Rank.AMBIENT,
    "content",
    ("grimoire",),
    _draw,
    needs=(Knowledge,),
    choices=lambda scene: [
        Choice(one.id, Explain(f"grimoire/{one.id}")) for one in _matching(scene)
    ],
    intercept=_intercept,
    hints=(Row("↑↓", "entry", Scroll(1)),),
)
