"""The nine steps as stations on a braid. A thought travels it, and leaps those that it skips."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bardo_proto.atlas.thought import STEPS, Step, Thought
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.mechanisms import workspace
from bardo_viewer.mechanisms.filigree import (
    Dots,
    age_of,
    caption,
    clock_of,
    globe,
    in_turn,
    shine,
    smooth,
    spread,
)
from bardo_viewer.mechanisms.mechanism import Mechanism, Rank, explaining
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect

NO_STEPS = "No steps yet. The pipeline waits for mind.step or heartbeat.tick events."
_HOP_S, _FLARES_S = 0.085, 0.7
_INDEX = {name: index for index, name in enumerate(STEPS)}
_PRESENT, _PAST, _HEAD = range(3)
# A narrower station has no room for its name beside its neighbour's, nor for its words.
_ROOMY_FROM = 11.5


def draw_pipeline(canvas: Canvas, scene: Scene, area: Rect) -> None:
    thought = scene.panel(Thought) or Thought()
    pitch = area.width / len(STEPS)
    is_roomy = pitch >= _ROOMY_FROM
    text_rows = min(max((area.height - 3) // 2, 1), 3 if area.height > 12 else 2) if is_roomy else 1
    braid = Rect(
        area.x, area.y + (not is_roomy), area.width, area.height - text_rows - 2 + is_roomy
    )
    turns = in_turn([step.time for step in thought.steps], _HOP_S)
    ages = [age_of(scene, turn + _HOP_S) for turn in turns]
    reached = {
        _INDEX[step.step]: (step, age)
        for step, age in zip(thought.steps, ages, strict=True)
        if age >= 0
    }
    route = _route(thought.steps, ages)
    here = next((station for station, age in reversed(route) if age >= 0), None)
    if braid.height > 0:
        dots = Dots(scene, braid, (scene.tones.accent, DREAM_LIT, BONE))
        _add_past(dots, scene, braid, thought.past)
        _add_route(dots, scene, braid, route)
        _add_stations(canvas, dots, scene, braid, reached, here)
        dots.draw(canvas)
    for index, name in enumerate(STEPS):
        x, step = area.x + int((index + 0.5) * pitch), reached.get(index, (None, 0))[0]
        y = area.y if index % 2 and not is_roomy else max(braid.bottom, area.y)
        ink = scene.tones.light if index == here else scene.tones.label_accent if step else LABEL
        name = name.upper() if step else name
        name = name if pitch >= 4.5 else name[:3]
        caption(canvas, area, x, y, name, ink, URGENT | BOLD * (index == here))
        if step and step.text and is_roomy:
            for row, line in enumerate(fitted(step.text, int(pitch) - 1, text_rows), y + 1):
                caption(canvas, area, x, row, line, scene.tones.plain if index == here else LABEL)
        if step:
            spot = Rect(x - int(pitch / 2), area.y, int(pitch), area.height)
            canvas.hotspots.append((spot, f"explain event/{step.position}"))
    _draw_remarks(canvas, scene, area, thought, [] if is_roomy else [*reached.values()])


def _draw_remarks(
    canvas: Canvas, scene: Scene, area: Rect, thought: Thought, reached: list[tuple[Step, float]]
) -> None:
    centre, last = area.x + area.width // 2, area.bottom - 1
    if not thought.steps and not thought.past:
        caption(canvas, area, centre, last, NO_STEPS, scene.tones.text)
    elif said := [step for step, _ in reached if step.text]:
        caption(canvas, area, centre, last, f"{said[-1].step}: {said[-1].text}", scene.tones.text)
    if any(step.derived for step in thought.steps):
        caption(canvas, area, area.right, area.y, "derived", LABEL)


def _route(steps: list[Step], ages: list[float]) -> list[tuple[int, float]]:
    """Stations, and the seconds since each was reached. Only a reported step leads backward."""
    route: list[tuple[int, float]] = []
    for step, age in zip(steps, ages, strict=True):
        station = _INDEX[step.step]
        if not route or station > route[-1][0] or (station < route[-1][0] and not step.derived):
            route.append((station, age))
    return route


@lru_cache(maxsize=128)
def _leg(start: int, end: int, width: int, height: int) -> tuple[Floats, Floats, Floats, Floats]:
    """From one station to another: the share gone, the place, and how far a strand may stray."""
    pitch, half = 2 * width / len(STEPS), 2 * height - 0.5
    along = spread(int(abs(end - start) * pitch) + 1)
    swell = np.sin(along * np.float32(math.pi))
    # Forward leaps go over the stations between, and the way back goes under.
    leap = 0 if end == start + 1 else -0.85 if end > start else 0.85
    x, y = (start + 0.5 + (end - start) * along) * pitch, leap * half * swell**0.5
    # It leaves each station clear, and is tied in a knot where it meets one.
    beyond = np.hypot((0.5 - np.abs(along - 0.5)) * (end - start) * pitch, y)
    beyond -= _radius(width, height) + 1.5
    room = np.minimum(beyond * 0.55, half * (0.12 if leap else 0.42))
    return along[beyond > 0], x[beyond > 0], y[beyond > 0] + half + 0.5, room[beyond > 0]


def _radius(width: int, height: int) -> float:
    return max(min(height * 1.1, width * 0.04, 8), 1.6)


@lru_cache(maxsize=4)
def _threads(past: tuple[int, ...], width: int, height: int) -> Floats:
    """Each of the last rounds has left a thread, over the bare track that joins all nine."""
    parts = []
    for order, taken in enumerate([2 ** len(STEPS) - 1, *past[-(height // 2 + 1) :]]):
        stations = [index for index in range(len(STEPS)) if taken >> index & 1]
        for start, end in pairwise(stations):
            _, x, y, room = (part[order % 3 :: 3] for part in _leg(start, end, width, height))
            parts.append([x, y, room * (order > 0), 0 * x + order])
    return np.concatenate(parts, axis=1)


def _add_past(dots: Dots, scene: Scene, area: Rect, past: list[int]) -> None:
    x, y, room, order = _threads(tuple(past), area.width, area.height)
    y = y + room * np.sin(x * (11 / area.width) + order * 2.4 - clock_of(scene) * 0.4)
    dots.add(x, y, 0.3, _PAST)


def _add_route(dots: Dots, scene: Scene, area: Rect, route: list[tuple[int, float]]) -> None:
    strands, clock = spread(2 + (area.height > 5))[:, None], clock_of(scene)
    legs = []
    for (start, left_s), (end, arrived_s) in pairwise(route[-10:]):
        along, x, y, room = _leg(start, end, area.width, area.height)
        # It sets out no sooner than it arrived, nor than it is known where it is going.
        legs.append([x, y, room, arrived_s + (1 - along) * min(left_s - arrived_s, _HOP_S)])
    if legs:
        x, y, room, passed_s = np.concatenate(legs, axis=1)
        turn = x * (20 / area.width) + strands * math.tau - clock * 1.5
        light = (0.5 + 0.13 * np.cos(turn) + 0.5 / (1 + np.abs(passed_s) * 7)) * (passed_s >= 0)
        dots.add(x + 0 * strands, y + room * np.sin(turn), light, (passed_s < 0.1) * _HEAD)


def _add_stations(
    canvas: Canvas,
    dots: Dots,
    scene: Scene,
    area: Rect,
    reached: dict[int, tuple[Step, float]],
    here: int | None,
) -> None:
    """One that was reached is a turning globe, and flares as it is. The others are bare rings."""
    pitch = 2 * area.width / len(STEPS)
    radius = _radius(area.width, area.height)
    flares = [
        1 - smooth(reached[index][1], 0, _FLARES_S) if index in reached else -1
        for index in range(len(STEPS))
    ]
    flare = np.array(flares, np.float32)[:, None]
    is_lit, x = flare >= 0, (spread(len(STEPS))[:, None] * len(STEPS) + 0.5) * pitch
    angle = spread(int(radius * 7)) * math.tau
    reach = radius * np.where(is_lit, 1 + 0.45 * flare, 0.7)
    light = np.where(is_lit, 0.66 + 0.3 * flare, 0.36)
    hue = np.where(is_lit, _PRESENT, _PAST).astype(np.float32)
    if here is not None:
        hue[here] = _HEAD
    dots.add(x + reach * np.cos(angle), area.height * 2 + reach * np.sin(angle), light, hue)
    across, up, front = globe(int(radius * radius * 1.3), clock_of(scene))
    light = is_lit * (0.55 + 0.25 * front + 0.4 * flare)
    dots.add(x + 0.8 * radius * across, area.height * 2 + 0.8 * radius * up, light, hue)
    around = area._replace(y=area.y - 1, height=area.height + 2)
    for index in reached:
        centre = area.x + int((index + 0.5) * pitch / 2), area.y + area.height // 2
        at = Rect(*centre, int(min(pitch * 0.33, radius * 2)) + 1, int(radius * 0.5) + 1)
        gain = 0.4 + 0.6 * max(flares[index], index == here)
        shine(canvas, scene, around, at, scene.tones.accent, gain)


# The Mind's own drawing places it. This fetches its panel, and answers the arrows and Enter.
MECHANISM = Mechanism(
    "pipeline",
    "The nine steps of a tick",
    Rank.AMBIENT,
    "over",
    ("mind",),
    needs=(Thought,),
    choices=lambda scene: workspace.choices(scene) * workspace.is_on_the_mind(scene),
    command=explaining("pipeline"),
)
