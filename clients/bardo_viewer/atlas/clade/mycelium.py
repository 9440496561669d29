"""The clade as a forest, cut through: a tree's height is its Grimoire, and roots are exchanges."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import Clade
from bardo_viewer.atlas.clade.shared_drawing import (
    LIGHTS,
    CladeMember,
    CladeMembers,
    Label,
    add_comet,
    clade_view,
)
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BONE, BONE_DIM, SUCCESS
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.draw.curves import GlyphLayer, Sketch
from bardo_viewer.draw.light import distances, fade_ramp, lighten, radial_light
from bardo_viewer.model.commands import Pick
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp

BURST_S = 6.0
_SEEDLING_BELOW = 0.1
_FLOOR = 0.52
_LEAF = 0x78C890
_ALONG = np.linspace(0, 1, 320, dtype=np.float32)


class _Tree(NamedTuple):
    # Of the tallest, in twelfths.
    size: int
    colour: int
    role: str
    # How much of its crown is left, in quarters.
    leaves: int


def _trees(members: tuple[CladeMember, ...], now: float) -> tuple[_Tree, ...]:
    eldest_s = max(now - one.born for one in members)
    most = max(one.entries for one in members)
    young = {one.id for one in members if now - one.born < _SEEDLING_BELOW * eldest_s}
    grown = [one.entries for one in members if one.id not in young and one.life != "dead"]
    trees = []
    for one in members:
        role = ""
        size = 4 + round(6 * one.entries / max(most, 1))
        if one.id in young:
            role = "seedling"
            size = 2
        elif len(members) > 1 and one.entries >= max([*grown, 1]):
            role = "mother tree"
            size = 12
        leaves = {"dead": 0, "dying": 1}.get(one.life, 4)
        trees.append(_Tree(size, one.colour, role, leaves))
    return tuple(trees)


def _trunk_base(width: int, height: int, count: int, at: int) -> tuple[int, int]:
    return int(width * 2 * (at + 0.5) / count), int(height * _FLOOR) * 4


@cached(256)
def _root(width: int, height: int, count: int, source: int | None, target: int | None) -> Floats:
    """The further it goes, the deeper. With no other end, it goes straight down and out."""
    if source is None or (target is not None and source > target):
        return _root(width, height, count, target, source)[:, ::-1]
    start, floor = _trunk_base(width, height, count, source)
    depth = height * 4 - floor - 2
    lot = random_table("root", 1, source * 64 + (target or 0))[:, 0]
    wander = np.sin(_ALONG * (9 + 8 * lot[:2, None]) + 6 * lot[2:4, None])
    wander += 0.35 * np.sin(_ALONG * (31 + 9 * lot[2:4, None]))
    wander *= np.sin(_ALONG * math.pi) * depth * 0.055
    if target is None:
        return np.asarray(np.stack([start + 0 * _ALONG, floor + depth * _ALONG]) + wander)
    end = _trunk_base(width, height, count, target)[0]
    depth *= 0.3 + 0.2 * lot[4] + 0.5 * ((target - source) / count) ** 0.7
    x = start + (end - start) * _ALONG**2 * (3 - 2 * _ALONG)
    return np.asarray(np.stack([x, floor + depth * np.sin(_ALONG * math.pi)]) + wander)


def _add_tree(sketch: Sketch, tree: _Tree, at: int, x: int, floor: int, room: float) -> None:
    tall = (floor - 3) * tree.size / 12
    girth = np.linspace(-1, 1, 5)[:, None] * tree.size / 6
    up = _ALONG[::2]
    bark = mix(BONE_DIM, tree.colour, 0.3 if tree.leaves else 1)
    sketch.add(x + girth * (1 - up) ** 2, floor - tall * up, bark, 0.75)
    # Boughs in tiers, which droop, and needles that hang from them.
    tiers = max(round(tall / 6.5), 2)
    wide = min(tall * 0.4 + 2, room * 0.72)
    tier, out, hang, _, shade = random_table("needles", int(tall * wide * 1.1) + 24, at)
    tier = (np.floor(np.sqrt(tier) * tiers) + 1) / tiers
    out = out * 2 - 1
    hang = hang**2 * (1.15 - abs(out)) * tall / tiers * 0.2 * tree.leaves
    y = floor - tall + tall * 0.7 * (tier - 1 / tiers) + abs(out) * tier * tall * 0.13 + hang
    leaf = mix(_LEAF, tree.colour, 0.55) if tree.leaves > 1 else bark
    sketch.add(x + out * tier * wide, y, leaf, 0.65 + 0.3 * shade - 0.3 * out)
    # Its own rootlets, which reach nobody.
    lean, long, bend, _, _ = random_table("rootlets", tree.size + 2, at)[:, :, None]
    down = _ALONG[::8] * (0.4 + long) * (tall * 0.3 + 3)
    across = down * (lean * 3 - 1.5) + np.sin(down * 0.4 + bend * 6) * 1.5
    sketch.add(x + across, floor + down, BONE_DIM, 0.45)


@cached(2)
def _soil(width: int, height: int) -> Codes:
    floor = int(height * _FLOOR)
    rows = (np.arange(height)[:, None] - floor) / max(floor, 1)
    edge = np.minimum(np.arange(width), np.arange(width)[::-1]).clip(0, 8) / 8
    air = pick(ramp([0, 0x0A1014, 0x121E20], 12), (1 + rows) * edge)
    return np.where(rows < 0, air, pick(ramp([0, 0x24160F], 12), (1 - rows) * edge))


def _strands(one: _Tree, other: _Tree, worth: int) -> int:
    roles = one.role, other.role
    return 1 if "seedling" in roles else 3 if "mother tree" in roles else 1 + (worth > 3)


@cached(2)
def _roots(
    width: int, height: int, count: int, roots: tuple[tuple[int, int, int], ...]
) -> GlyphLayer:
    sketch = Sketch(width, height)
    for strands in (1, 2, 3):
        if ways := [_root(width, height, count, a, b) for a, b, n in roots if n == strands]:
            x, y = np.concatenate(ways, axis=1)
            beside = np.arange(strands, dtype=np.float32)[:, None] * 0.75
            ink = mix(BONE_DIM, BONE, strands / 4)
            sketch.add(x + beside, y + beside, ink, 0.3 + 0.12 * strands)
    return sketch.layer()


@cached(32)
def _grown_roots(width: int, height: int, count: int, at: int, tree: _Tree) -> GlyphLayer:
    sketch = Sketch(width, height)
    _add_tree(sketch, tree, at, *_trunk_base(width, height, count, at), width * 2 / count)
    return sketch.layer()


@cached(2)
def _forest(width: int, height: int, trees: tuple[_Tree, ...]) -> tuple[GlyphLayer, Codes]:
    sketch = Sketch(width, height)
    count = len(trees)
    floor = int(height * _FLOOR) * 4
    x, blade, *_ = random_table("floor", width * 4)
    sketch.add(x * width * 2, floor - 1 - blade**5 * 4, SUCCESS, 0.65)
    forest = sketch.layer()
    paper = _soil(width, height).copy()
    for at, tree in enumerate(trees):
        grown = _grown_roots(width, height, count, at, tree)
        crown = floor * tree.size / 24
        np.bitwise_or(forest.glyphs, grown.glyphs, out=forest.glyphs)
        np.maximum(forest.ink, grown.ink, out=forest.ink)
        foot = _trunk_base(width, height, count, at)[0]
        lighten(paper, radial_light(width, height, foot, floor - crown, crown * 1.5, tree.colour))
    return forest, paper


def _add_burst(canvas: Canvas, scene: Scene, sketch: Sketch, kin: CladeMembers, at: int) -> None:
    """While it dies, light streams down all its roots. At its death, a wave goes out."""
    area = scene.zones.content
    one = kin.members[at]
    colour = LIGHTS["testament"]
    grove = area.width, area.height, len(kin.members)
    share = None if one.died is None else (scene.time - one.died) / BURST_S
    if one.life != "dying" and (share is None or not 0 <= share < 1):
        return
    for source, target, _ in kin.bonds:
        if at in (source, target):
            x, y = way = _root(*grove, at, source + target - at)
            if share is None:
                for lag in (0, 0.5):
                    add_comet(sketch, scene, way, (scene.time * 0.6 + lag) % 1, colour)
            else:
                lit = (share * 3 + (not scene.moves) > _ALONG) * (1.2 - share * 0.8)
                sketch.add(np.stack([x, x + 1]), np.stack([y, y + 1]), colour, lit)
    if share is not None:
        share = share if scene.moves else 0.15
        away = distances(area.width, area.height, *_trunk_base(*grove, at)) / area.width
        light = np.maximum(1 - abs(away - share * 1.3) * 5, 0) ** 2 * (1 - share)
        lighten(canvas.paper[area.cells], pick(fade_ramp(0, 0xF0C890, 0.4), light))


def _draw(canvas: Canvas, scene: Scene, area: Rect, kin: CladeMembers) -> list[Label]:
    size = (area.width, area.height)
    count = len(kin.members)
    clade = scene.panel(Clade)
    trees = _trees(kin.members, clade.time if clade else scene.time)
    forest, paper = _forest(*size, trees)
    lighten(canvas.paper[area.cells], paper)
    forest.draw(canvas, area)
    roots = tuple((a, b, _strands(trees[a], trees[b], worth)) for a, b, worth in kin.bonds)
    _roots(*size, count, roots).draw(canvas, area)
    sketch = Sketch(*size)
    for pulse, share in kin.passing(scene.time):
        way = _root(*size, count, pulse.source, pulse.target)
        add_comet(sketch, scene, way, share, LIGHTS[pulse.kind])
    for at in range(count):
        _add_burst(canvas, scene, sketch, kin, at)
    sketch.layer().draw(canvas, area)
    labels = []
    for at, (one, tree) in enumerate(zip(kin.members, trees, strict=True)):
        x, floor = _trunk_base(*size, count, at)
        room = area.width // count
        middle = area.x + x // 2
        whole = Rect(middle - room // 2, area.y, room, floor // 4)
        canvas.hotspots.append((whole, Pick(one.key)))
        note = one.state or tree.role or f"{one.entries:,} entries"
        if scene.view.pick == one.key:
            note = f"gave {one.sent:,} got {one.received:,}"
        labels.append(Label(one, middle, area.y + floor // 4, note))
    return labels


MECHANISM = clade_view("mycelium", "The clade as a forest and its roots", "view", _draw)
