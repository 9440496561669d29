"""The nine steps as stations on a braid. A thought travels it, and leaps those that it skips."""

import math
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.thought import STEPS, Step, Thought
from bardo_viewer.atlas.mechanism import Mechanism, Rank, explaining
from bardo_viewer.atlas.mind import workspace
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.animation_clocks import MotionInputs, motion_inputs, staggered, time_of
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.draw.captions import caption
from bardo_viewer.draw.geometry import circle, evenly_spaced, globe
from bardo_viewer.draw.panel_cache_keys import part_of
from bardo_viewer.draw.uncoloured_dots import DotCanvas, DotLayer, Lamp, draw_layers, lamp
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.easing import smooth

NO_STEPS = "No steps yet. This agent has not told of its thinking."
_HOP_S = 0.085
_FLARES_S = 0.7
_INDEX = {name: index for index, name in enumerate(STEPS)}
_PRESENT, _PAST, _HEAD = range(3)
# A narrower station has no room for its name beside its neighbour's, nor for its words.
_ROOMY_FROM = 11.5
_NO_THOUGHT = Thought()


class _Stations(NamedTuple):
    # How brightly each still flares, or None if it has not been reached.
    flares: tuple[float | None, ...]
    here: int | None


def draw_pipeline(canvas: Canvas, scene: Scene, area: Rect) -> None:
    thought = part_of(scene.panel(Thought) or _NO_THOUGHT, "steps", "past")
    tones = scene.tones
    arrivals, (braid, _) = _arrivals(thought), _strand_area(area)
    if braid.height > 0:
        moving = motion_inputs(scene, Turn.AIR, arrivals[-1] if arrivals else 0)
        clock, time = motion_inputs(scene, Turn.WATER)
        stations = _stations_at(thought, time)
        draw_layers(
            canvas,
            scene,
            braid,
            (tones.accent, DREAM_LIT, BONE),
            _stations(braid, stations, tuple(thought.value.past), clock),
            _strands(braid, thought, moving),
            lamps=_lamps(braid, stations),
            lit=Rect(braid.x, braid.y - 1, braid.width, braid.height + 2),
        )
    said = _said(thought, _arrived(thought, time_of(scene)))
    _draw_words(canvas, area, said, tones.light, tones.label_accent, tones.plain, tones.text)


@cached(4)
def _strand_area(area: Rect) -> tuple[Rect, int]:
    """Give its place, and the rows for a station's words."""
    is_roomy = area.width / len(STEPS) >= _ROOMY_FROM
    text_rows = min(max((area.height - 3) // 2, 1), 3 if area.height > 12 else 2) if is_roomy else 1
    height = area.height - text_rows - 2 + is_roomy
    return Rect(area.x, area.y + (not is_roomy), area.width, height), text_rows


@cached(2)
def _arrivals(thought: ByIdentity[Thought]) -> list[float]:
    return [
        turn + _HOP_S for turn in staggered([step.time for step in thought.value.steps], _HOP_S)
    ]


def _arrived(thought: ByIdentity[Thought], time: float | None) -> int:
    arrivals = _arrivals(thought)
    return len(arrivals) if time is None else bisect_right(arrivals, time)


@cached(4)
def _progress(thought: ByIdentity[Thought], arrived: int) -> tuple[dict[int, int], int | None]:
    """Say which step last reached each station, and the station where the thought is."""
    steps = thought.value.steps[:arrived]
    route = _route(thought)
    reached = {_INDEX[step.step]: order for order, step in enumerate(steps)}
    return reached, next((at for at, order in reversed(route) if order < arrived), None)


class _Said(NamedTuple):
    steps: tuple[tuple[int, Step], ...]
    here: int | None
    is_waiting: bool
    is_derived: bool


@cached(2)
def _said(panel: ByIdentity[Thought], arrived: int) -> _Said:
    thought, (reached, here) = panel.value, _progress(panel, arrived)
    steps = tuple((station, thought.steps[order]) for station, order in reached.items())
    is_derived = any(step.derived for step in thought.steps)
    return _Said(steps, here, not thought.steps and not thought.past, is_derived)


@layer
def _draw_words(
    canvas: Canvas, area: Rect, said: _Said, light: int, accent: int, plain: int, text: int
) -> None:
    pitch, (braid, text_rows), reached = (
        area.width / len(STEPS),
        _strand_area(area),
        dict(said.steps),
    )
    is_roomy = pitch >= _ROOMY_FROM
    for index, name in enumerate(STEPS):
        x = area.x + int((index + 0.5) * pitch)
        step = reached.get(index)
        is_here = index == said.here
        y = area.y if index % 2 and not is_roomy else max(braid.bottom, area.y)
        ink = light if is_here else accent if step else LABEL
        name = name.upper() if step else name
        caption(
            canvas,
            area,
            x,
            y,
            name if pitch >= 4.5 else name[:3],
            ink,
            URGENT | (BOLD if is_here else 0),
        )
        if step and step.text and is_roomy:
            for row, line in enumerate(fitted(step.text, int(pitch) - 1, text_rows), y + 1):
                caption(canvas, area, x, row, line, plain if is_here else LABEL)
        if step:
            spot = Rect(x - int(pitch / 2), area.y, int(pitch), area.height)
            canvas.hotspots.append((spot, Explain(f"event/{step.position}")))
    centre = area.x + area.width // 2
    last = area.bottom - 1
    if said.is_waiting:
        caption(canvas, area, centre, last, NO_STEPS, text)
    elif not is_roomy and (worded := [step for step in reached.values() if step.text]):
        caption(canvas, area, centre, last, f"{worded[-1].step}: {worded[-1].text}", text)
    if said.is_derived:
        caption(canvas, area, area.right, area.y, "derived", LABEL)


@cached(2)
def _route(thought: ByIdentity[Thought]) -> list[tuple[int, int]]:
    """Give stations, and the step that reached each. Only a reported step leads backward."""
    route: list[tuple[int, int]] = []
    for order, step in enumerate(thought.value.steps):
        station = _INDEX[step.step]
        if not route or station > route[-1][0] or (station < route[-1][0] and not step.derived):
            route.append((station, order))
    return route


@cached(128)
def _leg(start: int, end: int, width: int, height: int) -> Floats:
    """Give, between two stations, the share gone, the place, and how far a strand may stray."""
    pitch = 2 * width / len(STEPS)
    half = 2 * height - 0.5
    along = evenly_spaced(int(abs(end - start) * pitch) + 1)
    swell = np.sin(along * np.float32(math.pi))
    # Forward leaps go over the stations between, and the way back goes under.
    leap = 0 if end == start + 1 else -0.85 if end > start else 0.85
    x, y = (start + 0.5 + (end - start) * along) * pitch, leap * half * swell**0.5
    # It leaves each station clear, and is tied in a knot where it meets one.
    beyond = np.hypot((0.5 - np.abs(along - 0.5)) * (end - start) * pitch, y)
    beyond -= _radius(width, height) + 1.5
    room = np.minimum(beyond * 0.55, half * (0.12 if leap else 0.42))
    return np.array([along, x, y + half + 0.5, room]).compress(beyond > 0, axis=1)


def _radius(width: int, height: int) -> float:
    return max(min(height * 1.1, width * 0.04, 8), 1.6)


@cached(32)
def _thread(taken: int, order: int, width: int, height: int) -> Floats:
    """Give a round's place, its room and its phase, as rows."""
    stations = [index for index in range(len(STEPS)) if taken >> index & 1]
    legs = [
        _leg(start, end, width, height)[1:, order % 3 :: 3] for start, end in pairwise(stations)
    ]
    x, y, room = np.concatenate(legs or [np.zeros((3, 0), np.float32)], axis=1)
    return np.array([x, y, room * (order > 0), x * (11 / width) + order * 2.4])


@cached(2)
def _threads(past: tuple[int, ...], width: int, height: int) -> tuple[Floats, ...]:
    """Each of the last rounds has left a thread, over the bare track that joins all nine."""
    rounds = enumerate([2 ** len(STEPS) - 1, *past[-(height // 2 + 1) :]])
    return (*np.concatenate([_thread(taken, order, width, height) for order, taken in rounds], 1),)


@cached(2)
def _strands(area: Rect, thought: ByIdentity[Thought], moment: MotionInputs) -> DotLayer:
    dots = DotCanvas(area)
    route = _route(thought)[-10:]
    arrivals = _arrivals(thought)
    # The legs that it has yet to set out on are dark.
    route = route[: 1 + sum(moment.age_of(arrivals[order]) >= 0 for _, order in route)]
    if len(route) > 1:
        stations, ages = zip(*[(at, moment.age_of(arrivals[n])) for at, n in route], strict=True)
        x, y, light = _strand_points(stations, area.width, area.height, moment.clock)
        *_, left, leg = _way(stations, area.width, area.height)
        # It sets out no sooner than it arrived, nor than it is known where it is going.
        times = [(after, min(before - after, _HOP_S)) for before, after in pairwise(ages)]
        arrived_s, lasts_s = np.array(times, np.float32).T.take(leg, axis=1)
        passed_s = arrived_s + left * lasts_s
        flare = np.where(passed_s >= 0, 0.5 / (1 + np.abs(passed_s) * 7), -1)
        dots.add(x, y, light + flare, (passed_s < 0.1) * _HEAD)
    return dots.layer()


@cached(2)
def _strand_points(
    stations: tuple[int, ...], width: int, height: int, clock: float
) -> tuple[Floats, Floats, Floats]:
    """Give each strand's place and light."""
    x, y, room, turn, *_ = _way(stations, width, height)
    turn = turn - clock * 1.5
    return x, y + room * np.sin(turn), 0.5 + 0.13 * np.cos(turn)


class _Way(NamedTuple):
    """Its legs end to end. `x` and `turn` have a row for each strand."""

    x: Floats
    y: Floats
    room: Floats
    turn: Floats
    # The share of the leg still to go, and which leg it is.
    left: Floats
    leg: Indices


@cached(12)
def _way(stations: tuple[int, ...], width: int, height: int) -> _Way:
    legs = [_leg(start, end, width, height) for start, end in pairwise(stations)]
    along, x, y, room = np.concatenate(legs, axis=1)
    leg = np.arange(len(legs)).repeat([one.shape[1] for one in legs])
    turn = x * (20 / width) + evenly_spaced(2 + (height > 5))[:, None] * math.tau
    return _Way(x[None].repeat(len(turn), axis=0), y, room, turn, 1 - along, leg)


@cached(2)
def _stations_at(thought: ByIdentity[Thought], time: float | None) -> _Stations:
    (reached, here), arrivals = _progress(thought, _arrived(thought, time)), _arrivals(thought)
    flares: list[float | None] = [None] * len(STEPS)
    for station, order in reached.items():
        flares[station] = 0.0 if time is None else 1 - smooth(time - arrivals[order], 0, _FLARES_S)
    return _Stations(tuple(flares), here)


@cached(2)
def _stations(area: Rect, stations: _Stations, past: tuple[int, ...], clock: float) -> DotLayer:
    """Give one that was reached is a turning globe, and flares as it is.

    The others are bare rings.
    """
    dots = DotCanvas(area)
    pitch = 2 * area.width / len(STEPS)
    middle = area.height * 2
    x, y, room, phase = _threads(past, area.width, area.height)
    dots.add(x, y + room * np.sin(phase - clock * 0.4), 0.3, _PAST)
    # For each: its centre, its ring's reach and light, what its globe's light gains, and its hue.
    radius = _radius(area.width, area.height)
    rings = []
    for index, flare in enumerate(stations.flares):
        centre = (index + 0.5) * pitch
        hue = _HEAD if index == stations.here else _PRESENT
        if flare is None:
            rings.append((centre, radius * 0.7, 0.36, -1.0, _PAST))
        else:
            rings.append(
                (centre, radius * (1 + 0.45 * flare), 0.66 + 0.3 * flare, 0.4 * flare, hue)
            )
    x, reach, light, blaze, hues = np.array(rings, np.float32).T[:, :, None]
    cosine, sine = circle(int(radius * 7))
    dots.add(x + reach * cosine, middle + reach * sine, light, hues)
    across, up, front = globe(int(radius * radius * 1.3), clock)
    light = 0.55 + 0.25 * front + blaze
    dots.add(x + 0.8 * radius * across, middle + 0.8 * radius * up, light, hues)
    return dots.layer()


@cached(2)
def _lamps(area: Rect, stations: _Stations) -> tuple[Lamp, ...]:
    return tuple(
        lamp(at, _PRESENT, 0.4 + 0.6 * max(flare, index == stations.here))
        for index, (at, flare) in enumerate(zip(_pools(area), stations.flares, strict=True))
        if flare is not None
    )


@cached(2)
def _pools(area: Rect) -> list[Rect]:
    pitch = 2 * area.width / len(STEPS)
    radius = _radius(area.width, area.height)
    y = area.y + area.height // 2
    size = (int(min(pitch * 0.33, radius * 2)) + 1, int(radius / 2) + 1)
    return [Rect(area.x + int((index + 0.5) * pitch / 2), y, *size) for index in range(len(STEPS))]


# The Mind's own drawing places it. This fetches its panel, and answers the arrows and Enter.
MECHANISM = Mechanism(
    "pipeline",
    "The nine steps of a tick",
    Rank.AMBIENT,
    "over",
    ("mind",),
    needs=(Thought,),
    choices=lambda scene: workspace.choices(scene) if workspace.is_on_the_mind(scene) else [],
    intercept=explaining("pipeline"),
)
