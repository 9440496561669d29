"""What the Clade's views share: who is shown, their names, and the light that passes between."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import LINK, LIVES, NODE, PULSE, TRAFFIC, Clade, Succession
from bardo_viewer.atlas.mechanism import (
    Choice,
    Draw,
    Mechanism,
    Placement,
    Rank,
    account_on_enter,
    draw_waiting,
)
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH, BONE, EMOTION_COLOURS, LABEL, MARKER_COLOURS, ROSE, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.captions import letters_in, padded_caption
from bardo_viewer.draw.curves import Sketch
from bardo_viewer.draw.panel_cache_keys import per_panel
from bardo_viewer.model.commands import Inspect, Pick, Scroll, Visit
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.canvas import BOLD, KEPT, REVERSE, Canvas, Rect
from bardo_viewer.paint.claims import Claims
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.typeset import shorten_between_words, width_of

TRAVELS_S = 2.5
CAPGRAS_S = 3.0
LIGHTS = dict(zip(TRAFFIC, (0x70C8E8, 0x88E0A0, 0xF0C860, 0xB890E8, 0xFFF4E0, BONE), strict=True))
_MOST = 14
_COLUMNS_EACH = 7
_MOST_PULSES = 32
_LABEL_ROOM = 26
_TAIL = np.linspace(0, 1, 22, dtype=np.float32)


class CladeMember(NamedTuple):
    """A member is one Golem as the Clade's views show it."""

    node: int
    id: int
    name: str
    seat: int
    face: str | None
    colour: int
    life: str
    is_offline: bool
    is_own: bool
    domain: str
    vitality: float | None
    entries: int
    sent: int
    received: int
    born: float
    died: float | None

    @property
    def key(self) -> str:
        return f"life/{self.id}"

    @property
    def state(self) -> str:
        return self.life if self.life != "alive" else ("offline" if self.is_offline else "")


class Label(NamedTuple):
    """A label is two rows about a column: its name, and a note."""

    member: CladeMember
    x: int
    y: int
    note: str
    body: Rect | None = None


class MemberExchange(NamedTuple):
    """An exchange's ends index the members, where None is no Golem of theirs."""

    source: int | None
    target: int | None
    kind: str
    time: float


class CladeMembers(NamedTuple):
    """These are the members that are shown, and what passes between them."""

    members: tuple[CladeMember, ...]
    # For each pair that has exchanged anything: the worth of it, in fifths of the best.
    bonds: tuple[tuple[int, int, int], ...]
    pulses: tuple[MemberExchange, ...]
    unshown: int

    def passing(self, time: float) -> Iterator[tuple[MemberExchange, float]]:
        """Give what is on its way, with the share of the way that each has come."""
        under_way = [one for one in self.pulses if 0 <= time - one.time < TRAVELS_S]
        return ((one, (time - one.time) / TRAVELS_S) for one in under_way[-_MOST_PULSES:])


_Drawing = Callable[[Canvas, Scene, Rect, CladeMembers], list[Label]]


def colour_of(face: str | None) -> int:
    return mix(ROSE, EMOTION_COLOURS[face], 0.8) if face in EMOTION_COLOURS else ASH


def _member(clade: Clade, node: int, one: np.void) -> CladeMember:
    life = LIVES[one["life"]]
    face = clade.words[one["emotion"]] or None
    vitality = float(one["vitality"])
    died = float(one["died"])
    is_present = life in ("alive", "dying")
    return CladeMember(
        node=node,
        id=int(one["id"]),
        name=clade.names[node],
        seat=clade.seats[node],
        face=face if is_present else None,
        colour=colour_of(face) if is_present else ASH,
        life=life,
        is_offline=bool(one["online"] == 0),
        is_own=node == clade.own,
        domain=clade.words[one["domain"]],
        vitality=None if math.isnan(vitality) or life == "dead" else round(vitality, 2),
        entries=int(one["entries"]),
        sent=int(one["sent"]),
        received=int(one["received"]),
        born=float(one["born"]),
        died=None if math.isnan(died) else died,
    )


@per_panel
def _members_to_show(clade: Clade, room: int) -> CladeMembers:
    """Choose the members.

    Where there is no room for all, the asker and those in most trouble stay.
    """
    nodes = np.frombuffer(clade.nodes, NODE)
    shown = sorted(clade.fleet, key=lambda node: node != clade.own)[:room]
    members = sorted((_member(clade, n, nodes[n]) for n in shown), key=lambda m: (m.seat, m.id))
    index = {member.node: at for at, member in enumerate(members)}
    worth: dict[tuple[int, int], float] = {}
    links = np.frombuffer(clade.links, LINK)
    among = links[np.isin(links["source"], shown) & np.isin(links["target"], shown)]
    for source, target, _, value, _ in among.tolist():
        low, high = sorted((index[source], index[target]))
        worth[low, high] = worth.get((low, high), 0) + value
    best = max([*worth.values(), 1e-9])
    bonds = tuple((*ends, math.ceil(5 * value / best)) for ends, value in sorted(worth.items()))
    pulses = tuple(
        MemberExchange(index.get(source), index.get(target), TRAFFIC[kind], time)
        for source, target, kind, _, time, _ in np.frombuffer(clade.pulses, PULSE).tolist()
        if source in index or target in index
    )
    return CladeMembers(tuple(members), bonds, pulses, len(nodes) - len(members))


def kin_of(scene: Scene) -> CladeMembers | None:
    clade = scene.panel(Clade)
    room = min(scene.zones.content.width // _COLUMNS_EACH, _MOST)
    return _members_to_show(clade, max(room, 1)) if clade and clade.names else None


def impostor(scene: Scene) -> Succession | None:
    clade = scene.panel(Clade)
    found = clade.succession if clade else None
    return found if found and found.capgras and 0 <= scene.time - found.time < CAPGRAS_S else None


def add_comet(sketch: Sketch, scene: Scene, way: Floats, share: float, colour: int) -> None:
    """A way is its x and its y. With less motion, all of it is lit for as long."""
    along = share * 1.2 - 0.2 * _TAIL if scene.moves else _TAIL
    x, y = way.take((along * way.shape[1]).astype(np.intp), axis=1, mode="clip")
    sketch.add(np.stack([x, x + 1, x]), np.stack([y, y, y + 1]), colour, 1 - 0.45 * _TAIL)


def _draw_labels(canvas: Canvas, scene: Scene, area: Rect, labels: list[Label]) -> None:
    """The chosen one has the first claim to room, and then the watched and the troubled."""

    def rank(label: Label) -> tuple[bool, bool, bool]:
        one = label.member
        return one.key != scene.view.pick, not one.is_own, not one.state

    ranked = sorted(labels, key=rank)
    chosen = [label for label in ranked if label.member.key == scene.view.pick]
    # Names go before notes, so that no note but the chosen one's takes the place of a name.
    for group in (chosen, ranked[len(chosen) :]):
        named = [_draw_name(canvas, area, label, group is chosen) for label in group]
        # A name may lie on a neighbour's head, but a note is not worth that.
        bodies = [] if group is chosen else [label.body for label in labels if label.body]
        claims = reduce(Claims.including, bodies, Claims(area, 0))
        for label in filter(None, named):
            _draw_note(canvas, area, label, claims)


def _draw_name(canvas: Canvas, area: Rect, label: Label, is_chosen: bool) -> Label | None:
    """Give the label as it was placed. A name that is crowded out tries the row below."""
    one, x, y, note, _ = label
    room = min(_LABEL_ROOM, area.width)
    name = "† " * (one.life == "dead") + one.name
    half = min(max(width_of(name), width_of(note)), room - 2) // 2
    x = min(max(x, area.x + half), area.right - half)
    y = max(min(y, area.bottom - 2), area.y + 1)
    ink = BONE if one.is_own else mix(TEXT, one.colour, 0.6)
    style = KEPT | (BOLD if one.is_own else 0) | (REVERSE if is_chosen else 0)
    for row in range(y, min(y + 2, area.bottom)):
        if not (box := padded_caption(canvas, x, row, name, ink, room, style)).empty:
            canvas.hotspots.append((box._replace(height=2), Pick(one.key)))
            return Label(one, x, row, note)
    return None


def _draw_note(canvas: Canvas, area: Rect, label: Label, bodies: Claims) -> None:
    one, x, y, note, _ = label
    room = min(_LABEL_ROOM, area.width)
    width = width_of(note)
    line = Rect(x - width // 2, y + 1, width, 1)
    if note and width <= room - 2 and line.y < area.bottom and bodies.allow(line):
        is_grave = one.life == "dying" or one.is_offline
        ink = MARKER_COLOURS["negative"] if is_grave else LABEL
        padded_caption(canvas, x, line.y, note, ink, room)


def _choices(scene: Scene) -> list[Choice]:
    kin = kin_of(scene)
    return [Choice(one.key, Visit(one.name)) for one in kin.members] if kin else []


def clade_view(name: str, summary: str, placement: Placement, draw: _Drawing) -> Mechanism:
    def intercept(scene: Scene, command: Command) -> Command | None:
        subject = "capgras" if placement == "content" and impostor(scene) else name
        is_enter = command == Inspect()
        return account_on_enter(scene, command, subject, _choices(scene)) if is_enter else None

    return Mechanism(
        name,
        summary,
        Rank.AMBIENT,
        placement,
        ("clade",),
        _framed(draw),
        needs=(Clade,),
        choices=_choices,
        intercept=intercept,
        hints=(Row("↑↓", "choose", Scroll(1)), Row("enter", "go in", Inspect())),
    )


def _framed(draw: _Drawing) -> Draw:
    def framed(canvas: Canvas, scene: Scene, _: object) -> None:
        area = scene.zones.content
        clade = scene.panel(Clade)
        kin = kin_of(scene)
        if clade and kin:
            _draw_labels(canvas, scene, area, draw(canvas, scene, area, kin))
            title = clade.clade or "it has named no clade"
            more = f" · {kin.unshown:,} more: enter lists them" * bool(kin.unshown)
            taken = letters_in(canvas, area._replace(height=1))
            room = int(taken.argmax()) - 2 if taken.any() else area.width
            canvas.write(area.x, area.y, shorten_between_words(title + more, room), LABEL, KEPT)
        elif clade:
            why = "Pruning has taken this moment's world."
            draw_waiting(canvas, scene, area, why if clade.expired else "None of its clade lives.")

    return framed
