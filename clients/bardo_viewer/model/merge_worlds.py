"""Several daemons' worlds as one panel: an island each, with nothing from one to another."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from bardo_proto.model.atlas.world import LINK, LIVES, NODE, PULSE, Murmuration, Quorum, World
from bardo_viewer.model.daemons import Daemon, full_name, split_name
from bardo_viewer.paint.easing import smooth

# Of its share of the map; the rest is water, and room for its name.
_LAND = 0.8
_IN_A_ROW = 3
# Ids are log positions, so each daemon's are moved out of the others' way.
_ID_BITS = 48
_MOST_NODES = np.iinfo(np.int16).max
_ALIVE, _DYING, _SILENT = map(LIVES.index, ("alive", "dying", "silent"))


class Island(NamedTuple):
    """An island is one daemon's world among several."""

    daemon: Daemon
    world: World | None
    # From its panel's times to the viewer's.
    shift_s: float


class IslandBounds(NamedTuple):
    """These are the middle and the half sizes of an island's share of the map, which is -1..1."""

    x: float
    y: float
    half_width: float
    half_height: float

    def landed(self, places: Any) -> Any:
        return places * (_LAND * self.half_width, _LAND * self.half_height) + (self.x, self.y)


def shores(count: int) -> list[IslandBounds]:
    columns = count if count <= _IN_A_ROW else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    cells = (divmod(index, columns) for index in range(count))
    return [
        IslandBounds((2 * x + 1) / columns - 1, (2 * y + 1) / rows - 1, 1 / columns, 1 / rows)
        for y, x in cells
    ]


def merge_worlds(islands: Sequence[Island], golem: str, time: float) -> World | None:
    """Join the worlds. The shown daemon's nodes come first, and keep their names and ids.

    Nothing is known of the Golems of a daemon that is out of reach, so its island is bare.
    """
    labels = [island.daemon.label for island in islands]
    parts = []
    for number, (island, shore) in enumerate(zip(islands, shores(len(islands)), strict=True)):
        if island.world:
            parts.append(_Part(island, island.world, number, shore))
    if not parts:
        return None
    parts.sort(key=lambda part: not part.daemon.is_shown)
    names: list[str] = []
    words = {"": 0}
    placed = []
    for part in parts:
        if len(names) + len(part.world.names) <= _MOST_NODES:
            part.first = len(names)
            names += [part.name(name, labels) for name in part.world.names]
            placed.append(part)
    nodes = np.concatenate([part.nodes(words, time) for part in placed])
    home = placed[0]
    is_home = home.daemon.is_shown and golem in home.world.names
    flocks = (part.flock(flock) for part in placed if (flock := part.world.murmuration))
    stirred = (part.world.stirred + part.shift_s for part in placed if part.world.stirred)
    return replace(
        home.world,
        time=time,
        own=home.world.names.index(golem) if is_home else -1,
        names=names,
        words=list(words),
        nodes=nodes.tobytes(),
        links=b"".join(part.traffic(part.world.links, LINK, "last") for part in placed),
        pulses=b"".join(part.traffic(part.world.pulses, PULSE, "time") for part in placed),
        fleet=_by_trouble(nodes),
        field=[
            replace(scent, domain=part.own(scent.domain), deposited=scent.deposited + part.shift_s)
            for part in placed
            for scent in part.world.field
        ],
        quorums=[part.quorum(quorum) for part in placed for quorum in part.world.quorums],
        murmuration=next(flocks, None),
        deaths=sum(part.world.deaths for part in placed),
        stirred=max(stirred, default=None),
    )


class _Part:
    """One world, as it lies in the whole."""

    def __init__(self, island: Island, world: World, number: int, shore: IslandBounds) -> None:
        self.daemon = island.daemon
        self.shift_s = island.shift_s
        self.world = world
        self._number = number
        self._shore = shore
        # The index of its first node.
        self.first = 0

    def own(self, word: str) -> str:
        """A clade or a domain ends at the shore, even if another daemon has one of its name."""
        return full_name(word, self.daemon.label) if word and not self.daemon.is_shown else word

    def name(self, golem: str, labels: list[str]) -> str:
        is_plain = self.daemon.is_shown and split_name(golem, labels)[1] is None
        return golem if is_plain else full_name(golem, self.daemon.label)

    def nodes(self, words: dict[str, int], time: float) -> Any:
        world = self.world
        nodes = np.frombuffer(self.world.nodes, NODE).copy()
        for column in ("clade", "domain", "archetype", "emotion", "phase"):
            used, places = np.unique(nodes[column], return_inverse=True)
            spelt = (world.words[index] for index in used)
            said = map(self.own, spelt) if column in ("clade", "domain") else spelt
            nodes[column] = np.array([words.setdefault(word, len(words)) for word in said])[places]
        nodes["id"] += 0 if self.daemon.is_shown else (self._number + 1) << _ID_BITS
        nodes["born"] += self.shift_s
        nodes["died"] += self.shift_s
        nodes["flash"] += nodes["flash_rate"] * (time - world.time - self.shift_s)
        # Each world has keyframes of its own, so the whole holds only where they stand now.
        (began, ends), start, end = world.keyframes, nodes["place"][:, :1], nodes["place"][:, 1:]
        share = smooth((time - self.shift_s - began) / (ends - began))
        nodes["place"] = self._shore.landed(start + (end - start) * share)
        return nodes

    def traffic(self, packed: bytes, layout: list[Any], time: str) -> bytes:
        records = np.frombuffer(packed, layout).copy()
        for end in ("source", "target"):
            records[end][records[end] >= 0] += self.first
        records[time] += self.shift_s
        return records.tobytes()

    def quorum(self, quorum: Quorum) -> Quorum:
        return replace(
            quorum,
            domain=self.own(quorum.domain),
            formed=quorum.formed and quorum.formed + self.shift_s,
            aligned=[node + self.first for node in quorum.aligned],
            since=[time + self.shift_s for time in quorum.since],
            unaligned=[node + self.first for node in quorum.unaligned],
        )

    def flock(self, flock: Murmuration) -> Murmuration:
        places = self._shore.landed(np.frombuffer(flock.frames, "<f2").reshape(-1, 2))
        return replace(
            flock,
            began=flock.began + self.shift_s,
            start=flock.start + self.shift_s,
            birds=[node + self.first for node in flock.birds],
            frames=places.astype("<f2").tobytes(),
        )


def _by_trouble(nodes: Any) -> list[int]:
    """Order Golems as one daemon orders its own."""
    life = nodes["life"]
    vitality = nodes["vitality"]
    ranks = [
        life == _DYING,
        (life == _ALIVE) & ~np.isnan(vitality),
        life == _ALIVE,
        life == _SILENT,
    ]
    order: list[int] = np.lexsort((vitality, np.select(ranks, range(4), 4))).tolist()
    return order
