"""The `world` panel as arrays, and where its parts go on the screen."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import LINK, LIVES, NODE, PULSE, World
from bardo_proto.noise import seed_of
from bardo_viewer.atlas.world.colours import CORALS, FIRST_CORAL, HUE_OF_EMOTION, NO_HUE
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes, Indices
from bardo_viewer.draw.panel_cache_keys import per_panel
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect
from bardo_viewer.paint.easing import smooth

ALIVE, DYING, DEAD, SILENT = map(LIVES.index, ("alive", "dying", "dead", "silent"))
TROUBLE_BELOW = 0.3
CROWD = 200
# The share of the sea that the map's -1..1 covers.
REACH = 0.9
_GLYPHS = np.array([*map(ord, "∙•●◉◌†○")], np.uint32)


class WorldArrays:
    """These are the `world` panel as arrays to draw from."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.count = len(world.names)
        self.nodes = np.frombuffer(world.nodes, NODE)
        self.links = np.frombuffer(world.links, LINK)
        self.pulses = np.frombuffer(world.pulses, PULSE)
        self.bleach = coarse(world.reef.bleach, 16)

    @cached_property
    def places(self) -> Floats:
        """These have the shape (2, nodes), and lie in -1..1."""
        (began, ends), place = self.world.keyframes, self.nodes["place"]
        # A crowd's drift is less than a cell, and not worth drawing again for.
        share = 1 if self.count > CROWD else smooth((self.world.time - began) / (ends - began or 1))
        return np.asarray((place[:, 0] * (1 - share) + place[:, 1] * share).T)

    @cached_property
    def corals(self) -> Indices:
        """These are the nodes' hues, by clade. Few clades have one each."""
        words = self.world.words
        clades = self.nodes["clade"]
        hues = np.full(len(words), FIRST_CORAL)
        named = np.bincount(clades).nonzero()[0].tolist()
        if len(named) <= len(CORALS):
            hues[sorted(named, key=words.__getitem__)] += np.arange(len(named))
        else:
            hues[named] += [_seed(words[word]) % len(CORALS) for word in named]
        return hues.take(clades)

    @cached_property
    def moods(self) -> Indices:
        hues = np.array([HUE_OF_EMOTION.get(word, NO_HUE) for word in self.world.words])
        return np.where(self.nodes["life"] >= DEAD, NO_HUE, hues.take(self.nodes["emotion"]))

    @cached_property
    def vigour(self) -> Floats:
        return np.asarray(np.fmax(self.nodes["vitality"], 0))

    @cached_property
    def glyphs(self) -> Codes:
        """A node's glyph grows with its vitality. One of whom that is unknown is hollow."""
        life = self.nodes["life"]
        sizes = 2 if self.count > CROWD else 3.99
        kinds = np.where(np.isnan(self.nodes["vitality"]), 6, (self.vigour * sizes).astype(int))
        kinds[life == SILENT] = 4
        kinds[life == DEAD] = 5
        return _GLYPHS.take(kinds, mode="clip")

    @cached_property
    def troubled(self) -> set[int]:
        life = self.nodes["life"]
        is_low = self.nodes["vitality"] < TROUBLE_BELOW
        return {*((life == DYING) | ((life == ALIVE) & is_low)).nonzero()[0].tolist()}

    def key(self, node: int) -> str:
        return str(self.nodes["id"][node])

    def picked(self, scene: Scene) -> int:
        """Give the selected node, or -1."""
        pick = scene.view.pick or ""
        found = (self.nodes["id"] == int(pick)).nonzero()[0].tolist() if pick.isdecimal() else []
        return next(iter(found), -1)


_seed = cached(1024)(seed_of)


_chart = per_panel(WorldArrays)


def chart_of(scene: Scene) -> WorldArrays | None:
    world = scene.panel(World)
    return _chart(world) if world and world.names else None


def in_dots(places: Floats, area: Rect) -> Floats:
    half = np.array([area.width, area.height * 2], np.float32).reshape(2, *[1] * (places.ndim - 1))
    return np.asarray((places * np.float32(REACH) + 1) * half)


class WorldLayout(NamedTuple):
    """The layout says where the World's parts go on the screen."""

    heading: Rect
    sea: Rect
    river: Rect
    field: Rect
    fleet: Rect


@cached(8)
def plan_of(area: Rect) -> WorldLayout:
    """The map keeps what room there is: the field goes first, and then the list."""
    x, y, width, height = area
    side = 34 if width >= 130 else 27 if width >= 96 else 21 if width >= 56 else 0
    wide = width - side - (2 if side else 0)
    field = 4 * (height >= 11 and wide >= 30)
    river = 2 if height >= 26 else int(height >= 11)
    sea = Rect(x, y + 1, wide, height - 1 - field - river)
    return WorldLayout(
        Rect(x, y, wide, 1),
        sea,
        Rect(x, sea.bottom, wide, river),
        Rect(x, sea.bottom + river, wide, field),
        Rect(area.right - side, y, side, height),
    )
