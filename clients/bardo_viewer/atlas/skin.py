"""Chromatophores: the Spectre's dots wear a pattern, cell by cell, as a cuttlefish does."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.atlas.mechanism_levels import PATTERNS
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import Turn, coarse
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.light import edge_fade, packed, unpacked
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.colour import Colours, graded, mix, ramp
from bardo_viewer.paint.easing import within
from bardo_viewer.paint.luminance import LUMINANCE_WEIGHTS

_HUES = 20
_LIGHTS = 10
_SHEENS = 5
_LIT = np.linspace(0.3, 1.45, _LIGHTS, dtype=np.float32)[:, None]
_SHEEN = np.arange(_LIGHTS, dtype=np.float32)[:, None] / (_SHEENS - 1)
_FAINTEST = 0.03
_OFF_THE_BEAT = 0.21


class _Pattern(NamedTuple):
    # Its colours, from the emotion's. Each keeps some of that, so emotions stay apart.
    colours: Callable[[int], list[int]]
    # From a cell's place and the time, to its place along those colours. That wraps.
    along: Callable[[Floats, Floats, float], Floats]
    sheen: float
    steps_per_s: int


def _gradient(across: Floats, down: Floats, time: float) -> Floats:
    return within(0.42 * (down + 1) + 0.07 * np.sin(2 * across + 0.3 * time), 0, 0.999)


def _passing_clouds(across: Floats, down: Floats, time: float) -> Floats:
    """Two dark bands to a cycle, so a cell flashes twice a second."""
    return np.asarray(
        0.45 * (np.sin(4.5 * across + time) * np.cos(4 * down) + np.abs(across)) - time
    )


def _diagonals(across: Floats, down: Floats, time: float) -> Floats:
    """Give the diagonals over the bell. The tendrils keep the emotion's colour."""
    along = 1.1 * (down + 0.8 * across) - 0.2 * time
    return np.asarray((0.051 + 0.948 * (along - np.floor(along))) * (down < 0.85))


def _waves(across: Floats, down: Floats, time: float) -> Floats:
    return np.asarray(0.5 * down + 0.14 * np.sin(3 * across + 0.4 * time) - 0.1 * time)


def _mottle(across: Floats, down: Floats, time: float) -> Floats:
    return np.asarray(0.5 + 0.49 * np.sin(7 * across + 0.1 * time) * np.sin(7 * down))


def _strobe(own: int) -> list[int]:
    dark = graded(own, 0.12)
    hot = mix(0xFF30C8, own, 0.12)
    cold = mix(0x30E8FF, own, 0.12)
    return [own, own, hot, hot, dark, dark, dark, cold, cold, own, own, dark, dark, dark]


def _stripes(own: int) -> list[int]:
    return [own, *[mix(0xFFD810, own, 0.08)] * 9, *[graded(own, 0.1)] * (_HUES - 10)]


_SKINS = {
    "calm": _Pattern(
        lambda own: [own, own, mix(own, 0x58C8A0, 0.75), 0x40B4B8, 0x4880D8], _gradient, 0.17, 2
    ),
    "volatile": _Pattern(_strobe, _passing_clouds, 0.27, 10),
    "danger": _Pattern(_stripes, _diagonals, 0.38, 5),
    "dream": _Pattern(
        lambda own: [0x5050D8, 0xB860D8, own, own, own, 0x50B8C8, 0x5050D8], _waves, 0.22, 5
    ),
    "plain": _Pattern(lambda own: [graded(own, 0.6), own, own], _mottle, 0.0, 1),
}


def _shows(scene: Scene) -> bool:
    if scene.snapshot is None or scene.is_stale:
        return False
    return scene.snapshot.tenor.fading + sum(scene.snapshot.tenor.skin.values()) > _FAINTEST


class _Grid(NamedTuple):
    """The places that the Spectre asks about, coarse enough to stay the same as it breathes."""

    columns: int
    left: float
    right: float
    rows: int
    top: float
    bottom: float

    @classmethod
    def of(cls, across: Floats, down: Floats) -> "_Grid":
        left, right, top, bottom = (
            coarse(float(end), 10) for end in (across[0], across[-1], down[0, 0], down[-1, 0])
        )
        return cls(len(across), left, right, len(down), top, bottom)


@cached(32)
def _spaced(first: float, last: float, count: int) -> Floats:
    return np.linspace(first, last, count, dtype=np.float32)


@cached(6)
def _places(grid: _Grid) -> tuple[Floats, Floats, Floats]:
    """Give each place across and down, and how much of the mantle is there.

    The face stays hollow.
    """
    across = _spaced(grid.left, grid.right, grid.columns)
    down = _spaced(grid.top, grid.bottom, grid.rows)[:, None]
    reach = across * across + down * down
    mantle = np.minimum((1.2 - reach) * 3, 0.42 + reach) * within((0.95 - down) * 4, 0, 1)
    return across, down, within(mantle * edge_fade(grid.columns, grid.rows), 0, 0.99) * _SHEENS


class _Dress(NamedTuple):
    worn: tuple[tuple[str, float], ...]
    fading: float
    time: float

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.worn)


def bend(scene: Scene) -> None:
    if (seen := scene.snapshot) is None:
        return
    skin = seen.tenor.skin
    worn = {name: share for name in PATTERNS if name in skin and (share := round(skin[name], 1))}
    if sum(worn.values()) < 0.95:
        worn["plain"] = 1 - sum(worn.values())
    # On the log's own clock, which arousal cannot hurry past three flashes a second.
    rate = max(_SKINS[name].steps_per_s for name in worn)
    # It changes as the dots do, so that they are coloured once for both.
    then = step_time(scene, Turn.BODY) or 0.0
    time = int(then % 10_000 * rate + _OFF_THE_BEAT) / rate if scene.moves else 0.0
    dress = _Dress(tuple(worn.items()), round(seen.tenor.fading, 1), time)
    own = scene.tones.accent
    pulse = round(0.85 + 0.15 * math.cos(4 * time), 1) if "danger" in worn else 1.0
    scene.bearing.skin = _Skin(dress, own, pulse)
    # A body that is still gathering from dust has no mantle yet, nor has one that is dissolving.
    formed = 1.0 if seen.age_s is None or not scene.moves else min(seen.age_s / 7, 1) ** 4
    if worn.keys() != {"plain"}:
        scene.bearing.sheen = _Mantle(dress, own, pulse * formed)


@dataclass(frozen=True)
class _Skin:
    dress: _Dress
    own: int
    pulse: float

    def __call__(
        self, across: Floats, down: Floats, cells: NDArray[np.intp], light: Floats
    ) -> Colours:
        level = np.minimum(light * (_LIGHTS * self.pulse), _LIGHTS - 1).astype(np.intp)
        level += _hues(self.dress, _Grid.of(across, down)).take(cells)
        return np.asarray(_tables(self.own, self.dress.fading, self.dress.names)[0].take(level))


@dataclass(frozen=True)
class _Mantle:
    dress: _Dress
    own: int
    strength: float

    def __call__(self, across: Floats, down: Floats, dissolution: float) -> Colours:
        strength = round(self.strength * max(1 - 2 * dissolution, 0), 1)
        return _sheen(self.dress, _Grid.of(across, down), self.own, strength)


@cached(2)
def _sheen(dress: _Dress, grid: _Grid, own: int, strength: float) -> Colours:
    level = (_places(grid)[2] * strength).astype(np.intp)
    return np.asarray(_tables(own, dress.fading, dress.names)[1].take(_hues(dress, grid) + level))


@cached(2)
def _hues(dress: _Dress, grid: _Grid) -> NDArray[np.intp]:
    """Give each cell's row in the tables.

    Between two patterns, each changes at a moment of its own.
    """
    # Toward death the pattern grows coarser, until one patch is the whole body.
    across, down = (places * (1 - 0.85 * dress.fading) for places in _places(grid)[:2])
    found = None
    taken = 0.0
    for index, (name, share) in enumerate(dress.worn):
        along = _SKINS[name].along(across, down, dress.time)
        hues = np.minimum((along - np.floor(along)) * _HUES, _HUES - 1).astype(np.uint8)
        hues += index * _HUES
        found = hues if found is None else np.where(_turns(*hues.shape) >= taken, hues, found)
        taken += share
    return np.asarray(found, np.intp) * _LIGHTS


@cached(4)
def _turns(rows: int, columns: int) -> Floats:
    return hashed("chromatophores", 0, np.arange(rows * columns)).reshape(rows, columns)


@cached(64)
def _tables(own: int, fading: float, names: tuple[str, ...]) -> tuple[Colours, Colours]:
    """Give ink by hue and light, and paper by hue and sheen, for each of these patterns in turn."""
    hues = unpacked(np.concatenate([ramp(_SKINS[name].colours(own), _HUES) for name in names]))
    strengths = np.array([_SKINS[name].sheen for name in names], np.float32).repeat(_HUES)[:, None]
    grey = (hues @ LUMINANCE_WEIGHTS)[:, None]
    hues += (grey + (140 - grey) * 0.6 * fading - hues) * fading
    inks = hues[:, None] * np.minimum(_LIT, 1.1) + 70 * np.maximum(_LIT - 1, 0)
    sheens = (hues * (strengths * (1 - 0.7 * fading)))[:, None] * _SHEEN
    return packed(inks).ravel(), packed(sheens).ravel()


MECHANISM = Mechanism(
    "skin",
    "The pattern that its dots wear",
    Rank.AMBIENT,
    "over",
    ("hearth", "dreams"),
    shows=_shows,
    bend=bend,
)
