"""Flow: a still body in an orrery. Overwhelmed, that flies apart; bored, it runs down."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import Turn, coarse
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import ASH, BONE, DREAM, DREAM_LIT, LABEL, MARKER_COLOURS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.draw.animation_clocks import motion_inputs
from bardo_viewer.draw.geometry import circle_in
from bardo_viewer.draw.posture import style_toward
from bardo_viewer.draw.stipple import draw_behind
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, Canvas, Rect
from bardo_viewer.paint.canvas import BONE as FIRM
from bardo_viewer.paint.colour import Colours, mix, ramp
from bardo_viewer.paint.easing import smooth

SETTLES_S = 2.0
SCATTERS_S = 2.5
HALTS_S = 3.0
_OUTRO_S = 8.0
# As shares of the largest circle that fits. The last is the decision ring.
_FIRST_ORBIT = 0.6
_SPACING = 0.085
_ORBITS = 5
_RADII = _FIRST_ORBIT + _SPACING * np.arange(_ORBITS, dtype=np.float32)
# In turns a second. They are in resonance, so the whole comes round every 40 s.
_RATES = np.array([6, 5, 4, 3, 8], np.float32) / 40
_CYCLE_S = 40.0
_COMETS = np.array([[3], [2], [3], [2], [1]], np.float32)
_STATIONS = ("observe", "retrieve", "analyze", "decide", "execute")
_SHADES = 10


class _Course(NamedTuple):
    # How far the body is stilled, and how much of the orrery is there.
    poise: float
    presence: float
    # Seconds that the orbits have run.
    run_s: float
    scatter: float = 0.0
    torpor: float = 0.0


def _course(scene: Scene) -> _Course:
    if (flow := scene.episode("flow")) is None:
        return _Course(0, 0, 0)
    then = motion_inputs(scene, Turn.AIR).time
    now = max(scene.time if then is None else then, flow.since)
    ended = now if flow.until is None else min(flow.until, now)
    run_s = max(ended - flow.since, 0)
    after_s = now - ended
    if not scene.moves:
        return _Course(1, 1, 0) if flow.holds_at(scene.time) else _Course(0, 0, 0)
    # One whose end alone was heard had long since settled.
    settled = 1.0 if flow.until == flow.since else smooth(run_s, 0, SETTLES_S)
    if flow.ending == "bored":
        left = settled * (1 - smooth(after_s, _OUTRO_S - 2, _OUTRO_S))
        coasted_s = HALTS_S / 3 * (1 - max(1 - after_s / HALTS_S, 0) ** 3)
        return _Course(left, left, run_s + coasted_s, torpor=smooth(after_s, 0, HALTS_S))
    left = settled * (1 - smooth(after_s, 0.3, SCATTERS_S))
    burst = (1 - math.exp(-1.6 * after_s)) * (flow.ending == "overwhelmed")
    return _Course(settled * (1 - smooth(after_s, 0, 0.6)), left, run_s + after_s, burst)


def bend(scene: Scene) -> None:
    course = _course(scene)
    flow = scene.episode("flow")
    area = scene.zones.spectre
    if flow is None or not course.presence:
        return
    poise = course.poise
    torpor = course.torpor * course.poise
    manner = style_toward(
        scene.manner, poise, size=0.64, squat=1, sink=0.6, sway=0, tremble=0, spikes=0
    )
    manner = style_toward(manner, poise, spread=0.75, bloom=0.6)
    posture = scene.bearing.posture
    posture["manner"] = style_toward(manner, torpor, squat=1.35, sink=1.1, bloom=0)
    scene.bearing.eye_scale = 1 - 0.25 * poise
    if scene.moves and (flow.until is None or (flow.ending == "bored" and poise > 0.5)):
        shimmer = flow.levels.get("shimmer", 0.0)
        posture["clock"] = lambda time: shimmer + _coasted_s(time - flow.since)
        posture["beats"] = None
        scene.bearing.may_blink = False
    scene.bearing.lids = 0.6 * torpor
    # Overwhelmed, the body itself is shaken loose for a moment.
    scene.bearing.dissolution = 0.9 * course.scatter * (1 - course.scatter) * course.presence
    scene.bearing.steer = _Gravity(area, course)


def _coasted_s(age_s: float) -> float:
    return SETTLES_S / 2 * (1 - max(1 - age_s / SETTLES_S, 0) ** 2)


@dataclass(frozen=True)
class _Gravity:
    area: Rect
    course: _Course

    def __call__(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return _steered(self.area, self.course, x, y)


def _steered(area: Rect, course: _Course, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each particle is drawn to the nearest orbit, and carried round it."""
    circle = circle_in(area)
    middle_x, middle_y = area.x + circle.x / 2, area.y + circle.y / 4
    across, down = (x - middle_x) * (2 / circle.radius), (y - middle_y) * (4 / circle.radius)
    distance = np.hypot(across, down)
    orbit = ((distance - _FIRST_ORBIT) / _SPACING + 0.5).astype(np.intp) % (_ORBITS - 1)
    angle = np.arctan2(across, -down) + _RATES.take(orbit) * (math.tau * (course.run_s % _CYCLE_S))
    reach = _RADII.take(orbit) * circle.radius
    if course.scatter:
        reach = reach * (1 + course.scatter * (distance * 97 % 1))
    to_x, to_y = middle_x + np.sin(angle) * reach / 2, middle_y - np.cos(angle) * reach / 4
    return x + (to_x - x) * course.presence, y + (to_y - y) * course.presence


@cached(4)
def _orbits(count: int) -> tuple[Floats, Floats, Floats, Floats]:
    turn = np.linspace(0, 1, count, endpoint=False, dtype=np.float32)
    across, down = (_RADII[:, None] * part(math.tau * turn) for part in (np.sin, np.cos))
    return turn, across, -down, random_table("orbits", _ORBITS * count).reshape(5, _ORBITS, count)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    course = _course(scene)
    area = scene.zones.spectre
    if not course.presence or area.height < 6:
        return
    # It breathes at half the heart's pace.
    deep = 1 + 0.12 * coarse(math.cos(math.pi * (step_of(scene, Turn.AIR).beats or 0.0)), 2)
    draw_behind(
        canvas, *_orbit_picture(area, canvas.width, course, deep * (1 - 0.45 * course.torpor))
    )
    if course.presence > 0.5 and not course.scatter:
        _draw_stations(canvas, scene, area, float(_RATES[-1]) * course.run_s, course.torpor)


@cached(2)
def _orbit_picture(area: Rect, width: int, course: _Course, deep: float) -> tuple[Marks, Colours]:
    circle = circle_in(area)
    run_s = course.run_s % _CYCLE_S
    turn, across, down, (speed, swerve, weight, _, _) = _orbits(int(circle.radius * 6))
    behind = ((_RATES * run_s)[:, None] - turn) * _COMETS
    tail = 1 - (behind - np.floor(behind))
    light = tail * tail * tail * deep
    light[-1] += 0.2
    light = (light - 0.05) * course.presence
    if course.scatter:
        outward = 1 + 1.3 * course.scatter * speed
        aside = 0.7 * course.scatter * (swerve - 0.5)
        across, down = across * outward - down * aside, down * outward + across * aside
        light = light + 0.35 * course.scatter * course.presence
    if course.torpor:  # what has stopped sinks like silt
        down = down + (0.99 - down) * course.torpor**2 * weight**5 * 0.6
    x, y = circle.x + circle.radius * across, circle.y + circle.radius * down
    glyphs, lit = braille.scatter(x.ravel(), y.ravel(), light.ravel(), area.width, area.height)
    torpor = coarse(course.torpor, 5)
    alarm = coarse(course.scatter, 5)
    head = mix(mix(0xE8F4F0, ASH, torpor), MARKER_COLOURS["negative"], 3 * alarm)
    tint = mix(mix(0x68B8C0, 0x585460, torpor), head, alarm)
    inks = ramp([DREAM, mix(DREAM_LIT, tint, 0.6), tint, head], _SHADES)
    return marks_of(area, width, glyphs, lit, _SHADES), inks


def _draw_stations(canvas: Canvas, scene: Scene, area: Rect, lap: float, torpor: float) -> None:
    """Draw the decision ring's five, each kindled as the light passes. The notes name them."""
    circle = circle_in(area)
    reach = float(_RADII[-1]) * circle.radius
    for index, name in enumerate(_STATIONS):
        turn = index / len(_STATIONS)
        x = area.x + int((circle.x + reach * math.sin(math.tau * turn)) / 2)
        y = area.y + int((circle.y - reach * math.cos(math.tau * turn)) / 4)
        kindled = round(max(1 - 3 * ((lap - turn) % 1), 0) * (1 - torpor), 1)
        if not canvas.style[y, x]:
            ink = mix(DREAM_LIT, BONE, 2 * kindled)
            canvas.write(x, y, "◆" if kindled else "◇", ink, BOLD | FIRM)
        if scene.view.notes:
            canvas.write(x + 2, y, name, LABEL)


MECHANISM = Mechanism(
    "flow",
    "Its challenge matches its skill",
    Rank.TRIGGERED,
    "over",
    ("hearth",),
    draw,
    episode="flow",
    outro_s=_OUTRO_S,
    shows=lambda scene: not scene.is_stale and _course(scene).presence > 0,
    bend=bend,
)
