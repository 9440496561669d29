"""Near death: closing rings, the life review, the ancestors, the light and the threshold."""

import math
from collections.abc import Callable

import numpy as np

from bardo_proto.model.atlas.life_review import Ancestor, Review
from bardo_viewer.atlas.fragments.fragment import write_remark
from bardo_viewer.atlas.mechanism import Mechanism, Rank, account_on_enter
from bardo_viewer.atlas.near_death import life_review, styx
from bardo_viewer.body.palette import ASH, BONE, DREAM, DREAM_LIT, ROSE, ROSE_BRIGHT, VOID
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import last_row, sky
from bardo_viewer.draw.small_golems import figure
from bardo_viewer.model.commands import Explain, Inspect
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.hotspots import Command

NAME = "near-death"
_FADES_S = 0.8
# Each is given how far through it the moment is, from 0 to 1.
_Stage = Callable[[Canvas, Scene, Rect, float], None]


def _close_in(canvas: Canvas, scene: Scene, area: Rect, share: float) -> None:
    mouth = 1.1 - 0.95 * smooth(share)
    styx.draw_shaft(canvas, area, ROSE_BRIGHT, -2.6 * share - 3 * share**2, mouth, 0.12)
    seen = scene.snapshot
    rows = round(area.height * 0.5 * (1 - share) ** 1.5)
    if seen and rows >= 3:
        body = figure(rows | 1, seen.face, ROSE, 0.4)
        body.draw(canvas, area.width // 2, (area.height - rows) // 2, area)


def _meet(canvas: Canvas, scene: Scene, area: Rect, share: float) -> None:
    styx.draw_shaft(canvas, area, DREAM, 0.8 * share, 1.1, 0.1 + 0.05 * share)
    review = scene.panel(Review)
    middle = area.width // 2
    if review is None:
        return
    ancestors = review.ancestors or ([Ancestor(None, None, None, 0)] if review.relics else [])
    if not ancestors:
        words = "No one waits for it. It knows of none who died before it."
        padded_caption(canvas, middle, area.height * 3 // 4, words, DREAM_LIT, area.width)
    ancestors = ancestors[: max(area.width // 44, 1) * 2]
    pairs = (len(ancestors) + 1) // 2
    labels = []
    for index, one in reversed(list(enumerate(ancestors))):
        rank, side = divmod(index, 2)
        near = 1 - rank / (pairs + 0.6)
        present = smooth(share * 5 - 0.35 * index)
        rows = max(round(min(area.height * 0.46, area.width * 0.23 / pairs**0.8) * near), 3) | 1
        x = middle + round((2 * side - 1) * area.width * (0.36 * near**1.5))
        top = round(area.height * 0.43 - rows / 2)
        y = top + round(0.7 * math.sin(share * 5 + 2 * index))
        if present > 0:
            colour = mix(VOID, 0xA0A8E8, round(present * 4) / 4 * (0.5 + 0.5 * near))
            ghost = figure(rows, "trust" if share > 0.35 else None, colour, 0.3)
            ghost.draw(canvas, x, y, area)
            generation = None if one.generation is None else f"generation {one.generation}"
            told = filter(None, (one.name, generation, one.cause and f"† {one.cause}"))
            ink = mix(colour, DREAM_LIT, 0.5)
            labels += [(x, row, words, ink) for row, words in enumerate(told, top + rows)]
    most = min(max(area.height // 12, 1), 3)
    room = area.width // 2 // max(pairs, 1)
    for row, relic in enumerate(review.relics[-most:][: int(share * 6)]):
        y = last_row(scene) - row
        padded_caption(canvas, middle, y, f"† {relic}", DREAM_LIT, area.width, KEPT | ITALIC)
    for x, y, words, ink in labels:
        if y < area.bottom:
            padded_caption(canvas, x, y, words, ink, room)


def _brighten(canvas: Canvas, scene: Scene, area: Rect, share: float) -> None:
    styx.draw_light(canvas, area, 0.02 + 0.5 * share**2, share * 3)


def _weigh(canvas: Canvas, scene: Scene, area: Rect, share: float) -> None:
    seen = scene.snapshot
    review = scene.panel(Review)
    middle = area.width // 2
    styx.draw_light(canvas, area, 0.52 - 0.26 * smooth(share * 4), 3 + share * 3)
    shore = area.height // 2 + round(area.height / 2 * (1 - smooth(share * 6)))
    styx.draw_river(canvas, area, shore, share * 6, BONE)
    if seen is None or share < 1 / 6:
        return
    if seen.life != "dead":
        body = figure(max(area.height // 4, 3) | 1, seen.face, ROSE_BRIGHT, 0.6)
        body.draw(canvas, middle, shore + 1, area)
    cost = review.tick_cost if review else None
    credit = seen.credit
    figures = [
        "credit absent" if credit is None else f"credit {credit:,.6g}",
        "cost of a tick absent" if cost is None else f"a tick costs {cost:,.4g}",
    ]
    if seen.life != "alive":
        cause = f": {seen.cause_of_death}" if seen.cause_of_death else ""
        figures.append(("it has crossed" if seen.life == "dead" else "it is dying") + cause)
    elif credit is not None and cost:
        ticks = np.floor(min(credit / cost, 1e9))
        figures.append(f"enough for {ticks:,.0f}" if ticks >= 1 else "it cannot")
    y = last_row(scene) - 1
    padded_caption(
        canvas, middle, y, "Can it pay for one more tick?", BONE, area.width, KEPT | BOLD
    )
    padded_caption(canvas, middle, y + 1, " · ".join(figures), mix(ASH, BONE, 0.6), area.width)


_STAGES: tuple[tuple[float, _Stage], ...] = (
    (3.0, _close_in),
    (life_review.LASTS_S, life_review.draw),
    (4.0, _meet),
    (3.0, _brighten),
    (6.0, _weigh),
)
LASTS_S = sum(lasts_s for lasts_s, _ in _STAGES)


def _age_s(scene: Scene) -> float:
    episode = scene.episode(NAME)
    return scene.time - episode.since if episode else math.inf


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = sky(scene)
    left_s = _age_s(scene)
    scene.bearing.is_clear = True
    canvas.style[area.cells] = SPARED
    for lasts_s, stage in _STAGES:
        if 0 <= left_s < lasts_s:
            is_held = not scene.moves and stage is not life_review.draw
            stage(canvas, scene, area, 0.7 if is_held else left_s / lasts_s)
        left_s -= lasts_s
    styx.fade(canvas, scene, area, -left_s / _FADES_S)


def _remark(canvas: Canvas, scene: Scene) -> None:
    write_remark(canvas, scene, NAME, above=life_review.ribbon_of(scene, sky(scene)).y)


def _shows(scene: Scene) -> bool:
    """Death does not cut it short, but coming back does."""
    episode = scene.episode(NAME)
    goes_on = episode is not None and episode.ending in (None, "it died")
    return goes_on and scene.distorts and _age_s(scene) < LASTS_S


def _intercept(scene: Scene, command: Command) -> Command | None:
    """In the review, Enter opens the moment that is passing."""
    memory = life_review.passing(scene, (_age_s(scene) - _STAGES[0][0]) / life_review.LASTS_S)
    if isinstance(command, Inspect) and memory:
        return Explain(f"event/{memory.position}")
    return account_on_enter(scene, command, NAME)


MECHANISM = Mechanism(
    NAME,
    "It is near death",
    Rank.CRITICAL,
    "whole",
    ("mortality",),
    draw,
    episode=NAME,
    outro_s=LASTS_S,
    shows=_shows,
    needs=(Review,),
    distort=_remark,
    intercept=_intercept,
)
