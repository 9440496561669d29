"""Jamais vu: a familiar entry fails, its letters come loose and turn strange, and it resettles."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.atlas.grimoire.seal import KINDS, draw_seal
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import Turn
from bardo_viewer.body.noise import random_table
from bardo_viewer.body.palette import DREAM_LIT, LABEL, WARNING
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.animation_clocks import LONG_AGO_S, age_of, clock_of, seconds_left, step_time
from bardo_viewer.draw.captions import caption
from bardo_viewer.draw.light import light_pool
from bardo_viewer.draw.uncoloured_dots import WHITE
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.typeset import typeset

_NAME = "jamais-vu"
# Seconds into it: the letters loosen, are at their strangest, begin to return, and are home.
_LOOSENS_S = 1.0
_ALIEN_S = 2.8
_RETURNS_S = 4.4
_HOME_S = 6.6
_FALLS_FROM_S = 2.6
_FALLS_S = 2.0
_OPENS_S = 0.45
_SHUFFLES_PER_S = 2.5
_TURNED = str.maketrans("acefghkmrtvwyAEMTV", "ɐɔǝɟɓɥʞɯɹʇʌʍʎ∀ƎW⊥Λ")


def _strangeness(age_s: float) -> float:
    return smooth(age_s, _LOOSENS_S, _ALIEN_S) - smooth(age_s, _RETURNS_S, _HOME_S)


@cached(32)
def _scrambled(text: str, tenths: int, spell: int, turns: bool) -> str:
    """Put each word's own letters in another order. Figures stay as they are."""

    def estranged(word: re.Match[str]) -> str:
        seed = seed_of(word[0]) + spell
        lot = unit_noise(seed_of(text), word.start()) * 7
        if lot >= tenths:
            return word[0]
        order = sorted(range(len(word[0])), key=lambda at: unit_noise(seed, at))
        letters = "".join(word[0][at] for at in order)
        return letters.translate(_TURNED) if turns and lot < tenths - 4 else letters

    return re.sub(r"\b[^\W\d_]+\b", estranged, text)


def _now(scene: Scene, episode: Episode) -> tuple[str, float | None]:
    age_s = age_of(scene, episode.since)
    tenths = round(_strangeness(age_s) * 10)
    spell = int(age_s * _SHUFFLES_PER_S) if tenths else 0
    text = _scrambled(episode.words[1], tenths, spell, not scene.view.in_ascii)
    after = episode.levels.get("confidence after")
    if after is None:
        return text, None
    before = episode.levels.get("confidence before", after)
    return text, before + (after - before) * min(max((age_s - _FALLS_FROM_S) / _FALLS_S, 0), 1)


def is_showing(scene: Scene) -> bool:
    """Say whether it shows. It never covers a filter that is being typed."""
    episode = scene.episode(_NAME)
    if episode is None or not episode.holds_at(scene.time) or not scene.distorts:
        return False
    is_typing = any(modal.kind == "sift" for modal in scene.view.modals)
    return not is_typing and scene.view.skipped.get(_NAME) != episode.since


def _opened(scene: Scene, episode: Episode) -> float:
    return smooth(min(age_of(scene, episode.since), seconds_left(scene, episode)), 0, _OPENS_S)


def covers_all(scene: Scene) -> bool:
    episode = scene.episode(_NAME)
    return episode is not None and is_showing(scene) and _opened(scene, episode) == 1


def _age_on(scene: Scene, episode: Episode, turn: Turn) -> float:
    then = step_time(scene, turn)
    return LONG_AGO_S if then is None else then - episode.since


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    if (episode := scene.episode(_NAME)) is None:
        return
    content = scene.zones.content
    age_s = age_of(scene, episode.since)
    opened = _opened(scene, episode)
    height = round(content.height * opened)
    area = Rect(content.x, content.y + (content.height - height) // 2, content.width, height)
    canvas.glyph[area.cells] = SPACE
    canvas.style[area.cells] = 0
    canvas.paper[area.cells] = scene.tones.void
    canvas.hotspots.append((area, Explain(_NAME)))
    (text, confidence), strangeness = _now(scene, episode), _strangeness(age_s)
    centre = area.x + area.width // 2
    foot = min(3 + (area.height > 20), area.height - 1)
    # Set wide where there is room, as if it were being stared at.
    gap = 2 if area.width >= 70 and episode.words[1].isascii() else 1
    lines = fitted(text, min(area.width // gap - 2, 64), max(min(area.height // 7, 4), 1))
    rows = len(lines) * gap + 2 * (area.height > 10)
    seal = area._replace(height=area.height - foot - rows)
    if opened == 1:
        knowledge = scene.panel(Knowledge)
        entry = knowledge.entries.get(episode.words[0]) if knowledge else None
        hue = KINDS[entry.kind if entry else "entry"][1]
        levels = episode.levels
        lost = (
            levels.get("confidence before", 0.0),
            _age_on(scene, episode, Turn.AIR) - _FALLS_FROM_S,
        )
        after = levels.get("confidence after")
        warp = _strangeness(_age_on(scene, episode, Turn.BODY))
        draw_seal(canvas, scene, seal, episode.words[0], hue, after, warp, lost)
        _draw_remarks(
            canvas, scene, area._replace(y=area.bottom - foot, height=foot), episode, confidence
        )
    y = max(seal.bottom, area.y) + (area.height > 10)
    light_pool(
        canvas, scene, area, Rect(centre, y, area.width // 2, 3), DREAM_LIT, 0.7 * strangeness
    )
    loose = _strangeness(_age_on(scene, episode, Turn.WATER))
    drift = loose, clock_of(scene, Turn.WATER) if loose else 0.0
    above = area._replace(height=area.height - max(foot, 0))
    _draw_lines(canvas, above, y, tuple(lines), gap, drift, scene.tones.speech)


@layer
def _draw_lines(
    canvas: Canvas,
    area: Rect,
    y: int,
    lines: tuple[str, ...],
    gap: int,
    drift: tuple[float, float],
    ink: int,
) -> None:
    """`drift` is how loose the letters are, and the clock that they sway by."""
    for row, line in enumerate(lines):
        _draw_letters(
            canvas, area, (area.x + area.width // 2, y + row * gap), line, gap, drift, ink
        )


def _draw_letters(
    canvas: Canvas,
    area: Rect,
    at: tuple[int, int],
    line: str,
    gap: int,
    drift: tuple[float, float],
    ink: int,
) -> None:
    run = typeset(line)
    if run.has_wide or run.clusters or area.height < 3 or not line:
        caption(canvas, area, *at, line, ink, URGENT | BOLD)
        return
    cells, codes, is_letter, order, phase, reach = _letters(area, canvas.width, at, line, gap)
    is_loose = is_letter * drift[0]
    clock = drift[1]
    wave = np.sin(order * 0.3 - clock * 1.1) * 0.6 + np.sin(phase + clock) * reach * 0.6
    rows = np.rint(is_loose * wave * min(area.height / 16, 2)).astype(np.intp)
    inks = pick(ramp([ink, mix(DREAM_LIT, WHITE, 0.45)], 6), is_loose * (0.6 + reach))
    cells = cells + rows.clip(area.y - at[1], area.bottom - 1 - at[1]) * canvas.width
    canvas.glyph.put(cells, codes)
    canvas.ink.put(cells, inks)
    canvas.style.put(cells, URGENT | BOLD)


@cached(4)
def _letters(
    area: Rect, width: int, at: tuple[int, int], line: str, gap: int
) -> tuple[NDArray[Any], ...]:
    """Give each one's cell at rest, its glyph, whether it can come loose, and its order and
    lots.
    """
    codes = typeset(line).codes
    x = at[0] + (np.arange(len(codes)) - len(codes) // 2) * gap
    order = ((codes != SPACE) & (x >= area.x) & (x < area.right)).nonzero()[0]
    codes, (phase, reach) = codes.take(order), random_table("letters", 256)[:2].take(order, axis=1)
    # Figures and punctuation hold their places.
    return x.take(order) + at[1] * width, codes, codes > 64, order, phase * math.tau, reach


def _draw_remarks(
    canvas: Canvas, scene: Scene, area: Rect, episode: Episode, confidence: float | None
) -> None:
    centre = area.x + area.width // 2
    before = episode.levels.get("confidence before")
    if confidence is not None:
        has_fallen = before is not None and confidence != before
        was = f"{before:.0%} → " if has_fallen else ""
        ink = WARNING if has_fallen else scene.tones.plain
        caption(
            canvas, area, centre, area.y, f"confidence {was}{confidence:.0%}", ink, URGENT | BOLD
        )
    count = episode.levels.get("retrievals")  # absent where it was redacted
    about = f"JAMAIS VU · retrieved {f'{count:,.0f}×' if count else 'often'}, now contradicted"
    about += " · derived"
    caption(canvas, area, centre, area.bottom - 1, about, LABEL)
    if len(episode.words) > 2 and area.height > 2:
        caption(canvas, area, centre, area.y + 1, f"“{episode.words[2]}”", scene.tones.text)


MECHANISM = Mechanism(
    _NAME,
    "Jamais vu: a familiar entry turns strange",
    Rank.TRIGGERED,
    "over",
    ("grimoire",),
    _draw,
    episode=_NAME,
    shows=is_showing,
    needs=(Knowledge,),
)
