"""The nine steps as stations on a braid. A thought travels it, and leaps those that it skips."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bardo_proto.atlas.thought import STEPS, Step, Thought
from bardo_viewer.body.keeping import Same, Turn
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL, Tones
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.mechanisms import workspace
from bardo_viewer.mechanisms.etching import Etching, Plate, imprint
from bardo_viewer.mechanisms.filigree import (
    Moment,
    age_of,
    caption,
    circle,
    globe,
    in_turn,
    moment_of,
    part_of,
    spread,
)
from bardo_viewer.mechanisms.mechanism import Mechanism, Rank, explaining
from bardo_viewer.mechanisms.radiance import Indices
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.layers import layer

NO_STEPS = "No steps yet. The pipeline waits for mind.step or heartbeat.tick events."
_HOP_S, _FLARES_S = 0.085, 0.7
_INDEX = {name: index for index, name in enumerate(STEPS)}
_PRESENT, _PAST, _HEAD = range(3)
# A narrower station has no room for its name beside its neighbour's, nor for its words.
_ROOMY_FROM = 11.5
_NO_THOUGHT = Thought()


def draw_pipeline(canvas: Canvas, scene: Scene, area: Rect) -> None:
    thought = part_of(scene.panel(Thought) or _NO_THOUGHT, "steps", "past")
    arrivals, (braid, _) = _arrivals(thought), _braid(area)
    if braid.height > 0:
        moving = moment_of(scene, Turn.AIR, arrivals[-1] if arrivals else 0)
        stations = _stations(braid, thought, moment_of(scene, Turn.WATER))
        hues, around = (
            (scene.tones.accent, DREAM_LIT, BONE),
            braid._replace(y=braid.y - 1, height=braid.height + 2),
        )
        imprint(canvas, scene, braid, hues, stations, _strands(braid, thought, moving), lit=around)
    _draw_words(canvas, area, thought, sum(age_of(scene, at) >= 0 for at in arrivals), scene.tones)


@lru_cache(maxsize=4)
def _braid(area: Rect) -> tuple[Rect, int]:
    """Its place, and the rows for a station's words."""
    is_roomy = area.width / len(STEPS) >= _ROOMY_FROM
    text_rows = min(max((area.height - 3) // 2, 1), 3 if area.height > 12 else 2) if is_roomy else 1
    height = area.height - text_rows - 2 + is_roomy
    return Rect(area.x, area.y + (not is_roomy), area.width, height), text_rows


@lru_cache(maxsize=2)
def _arrivals(thought: Same[Thought]) -> list[float]:
    return [turn + _HOP_S for turn in in_turn([step.time for step in thought.value.steps], _HOP_S)]


def _progress(
    steps: list[Step], ages: list[float]
) -> tuple[dict[int, tuple[Step, float]], int | None]:
    """The stations that have been reached, and the one where the thought is."""
    pairs = zip(steps, ages, strict=True)
    reached = {_INDEX[step.step]: (step, age) for step, age in pairs if age >= 0}
    return reached, next((at for at, age in reversed(_route(steps, ages)) if age >= 0), None)


@layer
def _draw_words(
    canvas: Canvas, area: Rect, panel: Same[Thought], arrived: int, tones: Tones
) -> None:
    thought, pitch, (braid, text_rows) = panel.value, area.width / len(STEPS), _braid(area)
    reached, here = _progress(thought.steps[:arrived], [0.0] * arrived)
    is_roomy = pitch >= _ROOMY_FROM
    for index, name in enumerate(STEPS):
        x, step = area.x + int((index + 0.5) * pitch), reached.get(index, (None, 0))[0]
        y = area.y if index % 2 and not is_roomy else max(braid.bottom, area.y)
        ink = tones.light if index == here else tones.label_accent if step else LABEL
        name = name.upper() if step else name
        name = name if pitch >= 4.5 else name[:3]
        caption(canvas, area, x, y, name, ink, URGENT | BOLD * (index == here))
        if step and step.text and is_roomy:
            for row, line in enumerate(fitted(step.text, int(pitch) - 1, text_rows), y + 1):
                caption(canvas, area, x, row, line, tones.plain if index == here else LABEL)
        if step:
            spot = Rect(x - int(pitch / 2), area.y, int(pitch), area.height)
            canvas.hotspots.append((spot, f"explain event/{step.position}"))
    _draw_remarks(canvas, tones, area, thought, [] if is_roomy else [*reached.values()])


def _draw_remarks(
    canvas: Canvas, tones: Tones, area: Rect, thought: Thought, reached: list[tuple[Step, float]]
) -> None:
    centre, last = area.x + area.width // 2, area.bottom - 1
    if not thought.steps and not thought.past:
        caption(canvas, area, centre, last, NO_STEPS, tones.text)
    elif said := [step for step, _ in reached if step.text]:
        caption(canvas, area, centre, last, f"{said[-1].step}: {said[-1].text}", tones.text)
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


def _add_past(dots: Plate, clock: float, area: Rect, past: list[int]) -> None:
    x, y, room, order = _threads(tuple(past), area.width, area.height)
    y = y + room * np.sin(x * (11 / area.width) + order * 2.4 - clock * 0.4)
    dots.add(x, y, 0.3, _PAST)


@lru_cache(maxsize=2)
def _strands(area: Rect, thought: Same[Thought], moment: Moment) -> Etching:
    dots, strands, clock = Plate(area), spread(2 + (area.height > 5))[:, None], moment.clock
    route = _route(thought.value.steps, [*map(moment.age_of, _arrivals(thought))])
    if len(route := route[-10:]) > 1:
        stations, ages = zip(*route, strict=True)
        x, y, room, left, leg = _way(stations, area.width, area.height)
        # It sets out no sooner than it arrived, nor than it is known where it is going.
        times = [(after, min(before - after, _HOP_S)) for before, after in pairwise(ages)]
        arrived_s, lasts_s = np.array(times, np.float32).T.take(leg, axis=1)
        passed_s = arrived_s + left * lasts_s
        turn = x[0] * (20 / area.width) + strands * math.tau - clock * 1.5
        light = (0.5 + 0.13 * np.cos(turn) + 0.5 / (1 + np.abs(passed_s) * 7)) * (passed_s >= 0)
        dots.add(x[: len(strands)], y + room * np.sin(turn), light, (passed_s < 0.1) * _HEAD)
    return dots.etched()


@lru_cache(maxsize=8)
def _way(
    stations: tuple[int, ...], width: int, height: int
) -> tuple[Floats, Floats, Floats, Floats, Indices]:
    """Its legs end to end: the place, the room, the share of the leg still to go, and the leg."""
    legs = [_leg(start, end, width, height) for start, end in pairwise(stations)]
    along, x, y, room = np.concatenate(legs, axis=1)
    leg = np.repeat(np.arange(len(legs)), [len(one[0]) for one in legs])
    return np.tile(x, (3, 1)), y, room, 1 - along, leg


@lru_cache(maxsize=2)
def _stations(area: Rect, thought: Same[Thought], moment: Moment) -> Etching:
    """One that was reached is a turning globe, and flares as it is. The others are bare rings."""
    dots, pitch = Plate(area), 2 * area.width / len(STEPS)
    reached, here = _progress(thought.value.steps, [*map(moment.age_of, _arrivals(thought))])
    _add_past(dots, moment.clock, area, thought.value.past)
    radius = _radius(area.width, area.height)
    flares = [
        1 - smooth(reached[index][1], 0, _FLARES_S) if index in reached else -1
        for index in range(len(STEPS))
    ]
    flare = np.array(flares, np.float32)[:, None]
    is_lit, x = flare >= 0, (spread(len(STEPS))[:, None] * len(STEPS) + 0.5) * pitch
    cosine, sine = circle(int(radius * 7))
    reach = radius * np.where(is_lit, 1 + 0.45 * flare, 0.7)
    light = np.where(is_lit, 0.66 + 0.3 * flare, 0.36)
    hue = np.where(is_lit, _PRESENT, _PAST).astype(np.float32)
    if here is not None:
        hue[here] = _HEAD
    dots.add(x + reach * cosine, area.height * 2 + reach * sine, light, hue)
    across, up, front = globe(int(radius * radius * 1.3), moment.clock)
    light = is_lit * (0.55 + 0.25 * front + 0.4 * flare)
    dots.add(x + 0.8 * radius * across, area.height * 2 + 0.8 * radius * up, light, hue)
    for index in reached:
        centre = area.x + int((index + 0.5) * pitch / 2), area.y + area.height // 2
        at = Rect(*centre, int(min(pitch * 0.33, radius * 2)) + 1, int(radius * 0.5) + 1)
        gain = 0.4 + 0.6 * max(flares[index], index == here)
        dots.shine(at, _PRESENT, gain)
    return dots.etched()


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
