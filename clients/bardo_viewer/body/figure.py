"""The Spectre's build and its pose: all that its dots, its glow and its motes are drawn from."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.emotion_styles import EmotionStyle, blended
from bardo_viewer.body.metaphors import breath
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.phases import PhaseLook
from bardo_viewer.body.scene import CHEST_AT_S, GUT_AT_S, Scene
from bardo_viewer.body.slow_motion import MotionStep, Turn, health_of
from bardo_viewer.paint.canvas import Rect
from bardo_viewer.paint.easing import smooth

MOTES = 80
_GATHERS_FROM_S = 1.0
_GATHERED_S = 8.0
_SCATTERS_FROM_S = 5.0
_SCATTERED_S = 11.0
_FADED_S = 16.0
Points = tuple[Floats, Floats, Floats]


class Pose(NamedTuple):
    """A pose is the bell's centre and half-axes, in dots within its zone."""

    x: float
    y: float
    half_width: float
    half_height: float

    def across_and_down(self, area: Rect) -> tuple[Floats, Floats]:
        """Say where each column and each row of the zone lies, if -1..1 spans the bell."""
        across = np.arange(1 - self.x, 2 * area.width - self.x, 2, dtype=np.float32)
        down = np.arange(2 - self.y, 4 * area.height - self.y, 4, dtype=np.float32)
        return across / self.half_width, down[:, None] / self.half_height


class Figure(NamedTuple):
    """A figure holds what changes seldom.

    Its numbers are coarse, so that they often do not change.
    """

    golem: str
    area: Rect
    manner: EmotionStyle
    season: PhaseLook
    size: float
    health: float | None
    # The strengths of two metaphors, and how far a marker spreads the tendrils.
    loose: float
    gathered: float
    stirred: float
    # 1 at birth and after death, when the dots are dust; and how much of their light is left.
    dispersal: float
    presence: float

    @property
    def density(self) -> float:
        return 0.1 + 0.9 * self.season.motes / MOTES

    def pose(self, step: MotionStep) -> Pose:
        manner = self.manner
        area = self.area
        swell = step.swell
        throb = step.throb
        size = scale_of(area) * manner.size * self.size
        size *= 1 + 0.025 * breath(step.beats, self.health)
        sway = manner.sway
        wide = manner.squat**0.5
        return Pose(
            x=area.width // 2 * 2 + 1,
            y=height_of(area, manner.sink) - size * 0.03 * sway * swell,
            half_width=size * wide * (1.08 + sway * (0.025 * swell - 0.04 * throb)),
            half_height=size / wide * (0.92 + 0.03 * sway * throb),
        )

    def dispersed(self, x: Floats, y: Floats, light: Floats) -> Points:
        if self.dispersal == 0:
            return x, y, light
        dust = random_table(self.golem + "dust", 1 << len(x).bit_length())
        far_x, far_y, lateness, kept, _ = dust[:, : len(x)]
        share = np.minimum(self.dispersal * (0.6 + lateness), 1)
        return (
            x + (far_x * (self.area.width * 2) - x) * share,
            y + (far_y * (self.area.height * 4) - y) * share,
            light * self.presence * (kept < 1.02 - share * (1 - 0.5 * self.presence)),
        )


def scale_of(area: Rect) -> float:
    return min(area.width * 0.66, area.height * 1.34)


def is_cramped(area: Rect) -> bool:
    """Words must share such a zone with the bell, which stays up so that they miss its eyes."""
    return area.height < 6


def height_of(area: Rect, sink: float) -> float:
    """Say how many dots down its zone the bell's centre rests."""
    return area.height * 4 * (0.41 + (0 if is_cramped(area) else 0.15 * sink))


def figure_of(scene: Scene, seen: Snapshot, area: Rect, turn: Turn) -> Figure:
    is_own = turn == Turn.BODY or "manner" in scene.bearing.posture
    size = 1 + 0.04 * coarse(scene.mood.dominance, 4)
    size *= 1 - 0.24 * coarse(scene.shows("contraction"), 16)
    stirred = 0.0
    if scene.moves and scene.onsets:  # danger contracts the body, and hope opens it
        felt = partial(scene.reaction, ago_s=scene.into_step(turn))
        opened = 0.08 * felt("positive", CHEST_AT_S) - 0.14 * felt("negative", CHEST_AT_S)
        size *= 1 + coarse(opened, 80)
        stirred = 0.6 * felt("positive", GUT_AT_S) - 0.5 * felt("negative", GUT_AT_S)
    dispersal, presence, dissolution = *_in_life(scene, seen), scene.bearing.dissolution
    return Figure(
        seen.golem,
        area,
        scene.manner if is_own else blended(scene.faces_on(turn)),
        scene.season,
        size,
        health_of(scene),
        coarse(scene.shows("dispersal"), 32),
        coarse(scene.shows("convergence"), 16),
        coarse(stirred, 16),
        coarse(max(dispersal, dissolution), 256),
        coarse(presence * (1 - dissolution), 64),
    )


def _in_life(scene: Scene, seen: Snapshot) -> tuple[float, float]:
    if seen.dead_s is not None:
        dead_s = seen.dead_s if scene.moves else _FADED_S
        return smooth(dead_s, _SCATTERS_FROM_S, _SCATTERED_S), 1 - 0.8 * smooth(dead_s, 8, _FADED_S)
    if seen.age_s is not None and seen.age_s < _GATHERED_S and scene.moves:
        return (1 - smooth(seen.age_s, _GATHERS_FROM_S - 3, _GATHERED_S)) ** 2, 1.0
    return 0.0, 1.0
