"""The dead, the latest first, each in a niche that is lit by the last thing it felt."""

import numpy as np

from bardo_proto.model.atlas.world import Crypt, Tomb
from bardo_viewer.atlas.clade.shared_drawing import colour_of
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, account_on_enter, draw_waiting
from bardo_viewer.body.palette import ASH, BONE, BONE_DIM, LABEL, TEXT, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.light import fade_ramp, lighten
from bardo_viewer.draw.panel_cache_keys import per_panel
from bardo_viewer.draw.small_golems import figure
from bardo_viewer.draw.stipple import dot_offsets, glyphs_of_dots
from bardo_viewer.model.commands import Flip, Inspect, Pick, Scroll, Visit
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, REVERSE, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick
from bardo_viewer.paint.hotspots import Command

NOBODY = "Nobody has died, so the Crypt is empty."


def title_of(tomb: Tomb) -> str:
    return tomb.name if tomb.generation is None else f"Gen {tomb.generation}: {tomb.name}"


@per_panel
def _choices_of(crypt: Crypt) -> list[Choice]:
    return [Choice(f"life/{one.id}", Visit(one.name, one.replay[0])) for one in crypt.graves]


def _choices(scene: Scene) -> list[Choice]:
    crypt = scene.panel(Crypt)
    return _choices_of(crypt) if crypt else []


def _chosen(scene: Scene) -> int | None:
    pick = scene.view.pick
    return next((at for at, one in enumerate(_choices(scene)) if one.key == pick), None)


@cached(32)
def _niche(width: int, height: int, face: str | None, is_chosen: bool) -> Canvas:
    """Draw a round arch of stones. The chosen one opens its eyes."""
    niche = Canvas(width, height)
    colour = colour_of(face)
    across, down = dot_offsets(width, height)
    radius = width - 1.5
    above = np.minimum(down + height * 2 - radius - 1, 0)
    out = np.hypot(across, above) - radius
    course = np.where(above < 0, np.arctan2(-above, abs(across)) * radius, down) % 7 > 1.4
    stone = (out < 0) & (out > -2.2) & course | (down > height * 2 - 1) & (out < 0)
    niche.glyph[:] = glyphs_of_dots(stone)
    rise = np.linspace(0.25, 1, height, dtype=np.float32)[:, None]
    niche.ink[:] = pick(fade_ramp(VOID, BONE if is_chosen else BONE_DIM), 0.4 + 0.5 * rise)
    within = np.clip(-out / radius * 2, 0, 1).mean(axis=2) * rise**1.5
    niche.paper[:] = pick(fade_ramp(VOID, colour, 0.42 if is_chosen else 0.22), within)
    rows = max(min(height - 2, width // 2 - 1), 2)
    shade = colour if is_chosen else mix(ASH, colour, 0.5)
    body = figure(rows, face if is_chosen else None, shade, 1.0 if is_chosen else 0.4)
    body.draw(niche, width // 2, height - rows - 1, Rect(0, 0, width, height))
    return niche


@per_panel
def _wall(crypt: Crypt, width: int, height: int, chosen: int | None) -> Canvas:
    """Give the page that holds the chosen one."""
    wall = Canvas(width, height)
    tall = max(min(height, max(height // 3, 11)), 3)
    tiers = max(min(height // tall, -(-len(crypt.graves) * 2 * tall // width)), 1)
    tall = max(min(height // tiers, 18), 3)
    wide = min(max(min(tall * 2 - 5, width // 4 - 1), 13) | 1, width)
    columns = min(width // wide, len(crypt.graves))
    first = (chosen or 0) // (columns * tiers) * columns * tiers
    pitch = width // columns
    for place, tomb in enumerate(crypt.graves[first : first + columns * tiers]):
        x = (width - pitch * columns + pitch - wide) // 2 + place % columns * pitch
        y = (height - tall * tiers) // 2 + place // columns * tall
        is_chosen = first + place == chosen
        if wall.holds(box := Rect(x, y, wide, tall)):
            niche = _niche(wide, tall - 2, tomb.emotion, is_chosen)
            wall.planes[:, y : y + tall - 2, x : x + wide] = niche.planes
            middle = x + wide // 2
            ink = BONE if tomb.lineage == crypt.lineage else TEXT
            style = KEPT | (REVERSE if is_chosen else 0)
            padded_caption(wall, middle, box.bottom - 2, tomb.name, ink, pitch, style)
            padded_caption(wall, middle, box.bottom - 1, tomb.cause or "", LABEL, pitch)
            wall.hotspots.append((box, Pick(f"life/{tomb.id}")))
    return wall


def _epitaph(tomb: Tomb, now: float) -> str:
    died = now if tomb.died is None else tomb.died
    facts = [
        title_of(tomb),
        f"lived {rough_duration(died - tomb.born)}",
        f"died {rough_duration(now - died)} ago",
    ]
    facts += [f"{tomb.fates[fate]:,} {fate}" for fate in ("passed", "lost") if fate in tomb.fates]
    return " · ".join([*facts, *filter(None, [tomb.emotion, tomb.archetype, tomb.clade])])


def lay(canvas: Canvas, picture: Canvas, x: int, y: int) -> None:
    """Draw it, with its words and its hotspots. Its paper is light on what is there."""
    under = canvas.planes[:, y : y + picture.height, x : x + picture.width]
    under[:2], under[3] = picture.planes[:2], picture.style
    lighten(under[2], picture.paper)
    canvas.clusters.update(picture.clusters)
    canvas.wide_codes.update(picture.wide_codes)
    canvas.hotspots += [
        (Rect(box.x + x, box.y + y, box.width, box.height), does) for box, does in picture.hotspots
    ]


def _draw(canvas: Canvas, scene: Scene, _: object) -> None:
    area = scene.zones.content
    crypt = scene.panel(Crypt)
    chosen = _chosen(scene)
    if crypt is None:
        return
    if not crypt.graves:
        draw_waiting(canvas, scene, area, NOBODY)
        return
    lay(canvas, _wall(crypt, area.width, area.height - 1, chosen), area.x, area.y)
    words = f"{crypt.deaths:,} dead · each opens its own replay"
    if chosen is not None:
        words = f"{chosen + 1:,} of {len(crypt.graves):,} · "
        words += _epitaph(crypt.graves[chosen], scene.time)
    padded_caption(canvas, area.x + area.width // 2, area.bottom - 1, words, TEXT, area.width)


def _intercept(scene: Scene, command: Command) -> Command | None:
    crypt = scene.panel(Crypt)
    chosen = _chosen(scene)
    if command == Flip():  # the Spiral opens on the chosen one's lineage
        lineage = crypt.graves[chosen].lineage if crypt and chosen is not None else ""
        scene.view.settings["lineage"] = str(lineage)
    is_enter = command == Inspect()
    return account_on_enter(scene, command, "crypt", _choices(scene)) if is_enter else None


MECHANISM = Mechanism(
    "crypt",
    "The dead",
    Rank.AMBIENT,
    "content",
    ("crypt",),
    _draw,
    needs=(Crypt,),
    choices=_choices,
    intercept=_intercept,
    hints=(Row("↑↓", "choose", Scroll(1)), Row("enter", "replay", Inspect())),
)
