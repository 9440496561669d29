"""The three MAGI: who they are, what they have said, and their sigils."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.snapshot import Vote
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import DREAM_LIT, ROSE, WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import Turn, step_of
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import ITALIC, Canvas, Rect
from bardo_viewer.paint.colour import mix, ramp


class MagiStyle(NamedTuple):
    """A style is the role and the look of one of the MAGI."""

    role: str
    colour: int
    style: int
    # What its words open with.
    opening: str


CAST = {
    "melchior": MagiStyle("the analyst", DREAM_LIT, 0, ""),
    "balthasar": MagiStyle("the protector", WARNING, 0, "⚠ "),
    "casper": MagiStyle("the intuition", ROSE, ITALIC, "…"),
}
NO_VOTES = "No votes yet. This agent has not told of any inner debate."
# Remarks that arrive together take turns, and each stays this long.
_TURN_S = 0.45
STAYS_S = 5.0
_GHOSTLY = 0.34
_SIGIL_STEPS = 8
# How fast each of a sigil's three strokes turns.
_SPINS = dict(
    zip(CAST, np.array([[1, 1, 1], [1, -2, 3], [-3] * 3], np.float32)[..., None], strict=True)
)


def words_of(vote: Vote) -> str:
    text = vote.text or vote.verdict or ""
    opening = CAST[vote.voice].opening
    return text if text.startswith((opening, "...")) else opening + text


def ghost_ink(scene: Scene, voice: str, glow: float) -> int:
    return mix(scene.tones.void, CAST[voice].colour, _GHOSTLY + round((1 - _GHOSTLY) * glow, 1))


def heard_remarks(scene: Scene) -> list[tuple[Vote, float]]:
    """Give those whose turn has come, with the seconds since it did."""
    if scene.council is None or scene.snapshot is None:
        return []
    heard = []
    turn = -math.inf
    for vote in scene.council.remarks:
        turn = min(max(vote.time, turn + _TURN_S), vote.time + STAYS_S)
        if turn <= scene.snapshot.time:
            heard.append((vote, scene.snapshot.time - turn))
    return heard


def draw_sigil(canvas: Canvas, scene: Scene, area: Rect, voice: str, size: float, ink: int) -> None:
    """The analyst is a lattice, the protector a shield, and intuition a spiral of smoke."""
    radius = min(area.width, area.height * 2) * 0.95 * size
    if radius < 3 or not canvas.holds(area):
        return
    step = step_of(scene, Turn(list(CAST).index(voice)))
    # A step moves the rim by under half a dot, so a small sigil takes few.
    shimmer = coarse(step.shimmer, round(radius))
    swell = coarse(step.swell, round(radius / 4))
    marks = _sigil(
        area, canvas.width, voice, coarse(radius, 4), shimmer, swell * (voice == "balthasar")
    )
    marks.draw(canvas, ramp([scene.tones.void, ink], _SIGIL_STEPS))


@cached(6)
def _strokes(voice: str, radius: float) -> tuple[Floats, Floats, Floats]:
    """Give, for each dot of three strokes, its way along, its angle at rest and its reach."""
    along = np.linspace(0, 1, int(radius * 14), endpoint=False) + np.zeros((3, 1))
    if voice == "melchior":
        sides = np.array([[6], [3], [3]])
        reach = np.array([[1], [1], [0.5]]) * np.cos(math.pi / sides)
        reach = reach / np.cos((along * sides % 1 - 0.5) * math.tau / sides)
        angle = math.tau * along + np.array([[0], [0], [math.pi]])
    elif voice == "balthasar":
        angle = math.tau * (np.floor(along * 4) + along * 4 % 1 * 0.8) / 4
        reach = np.linspace(1, 0.3, 3)[:, None] + 0 * along
    else:
        angle = 7 * along + math.tau * np.arange(3)[:, None] / 3
        reach = along
    return along.astype(np.float32), angle.astype(np.float32), (radius * reach).astype(np.float32)


@cached(6)
def _sigil(
    area: Rect, width: int, voice: str, radius: float, shimmer: float, swell: float
) -> Marks:
    (along, angle, reach), turn = _strokes(voice, radius), shimmer * 0.12 % math.tau
    angle = angle + turn * _SPINS[voice]
    if voice == "balthasar":
        reach = reach * (1 + 0.03 * swell)
    elif voice == "casper":
        reach = reach * (1 + 0.07 * np.sin(17 * along + 8 * turn))
    x, y = area.width + reach * np.sin(angle), area.height * 2 - reach * np.cos(angle)
    light = 0.85 + 0.2 * np.sin(angle - 4 * turn)
    return marks_of(
        area, width, *braille.scatter(x, y, light, area.width, area.height), _SIGIL_STEPS
    )
