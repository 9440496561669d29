"""The life review: its own moments pass in ten seconds, in grey but for those that it felt."""

import math

import numpy as np

from bardo_proto.model.atlas.life_review import Memory, Review
from bardo_viewer.atlas.near_death import styx
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import BONE, EMOTION_COLOURS, ROSE_BRIGHT, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import last_row
from bardo_viewer.draw.small_golems import SmallGolem, figure
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix
from bardo_viewer.paint.easing import smooth

LASTS_S = 10.0
_GREY = 0x9A9A9A
# By how many places a moment is from the one that is passing: its size, and its light.
_SIZES = (1.0, 0.62, 0.4, 0.26)
_LIGHTS = (1.0, 0.62, 0.42, 0.3)
_BACK_TO_FRONT = -3, 3, -2, 2, -1, 1, 0


def _colour(memory: Memory) -> int:
    return EMOTION_COLOURS.get(memory.face or "", ROSE_BRIGHT) if memory.emotional else _GREY


def passing(scene: Scene, share: float) -> Memory | None:
    review = scene.panel(Review)
    memories = review.memories if review and 0 <= share < 1 else []
    return memories[int(share * len(memories))] if memories else None


def _words_top(scene: Scene, area: Rect) -> int:
    return min(area.height * 3 // 4, last_row(scene) - 2)


def ribbon_of(scene: Scene, area: Rect) -> Rect:
    """Give the place of the pleasure curve, which leaves a free row under a memory's words."""
    rows = min(max(area.bottom - _words_top(scene, area) - 4, 0), 5)
    return Rect(4, area.bottom - rows, area.width - 8, rows)


def draw(canvas: Canvas, scene: Scene, area: Rect, share: float) -> None:
    review = scene.panel(Review)
    memory = passing(scene, share)
    middle = area.width // 2
    colour = _colour(memory) if memory else _GREY
    styx.draw_shaft(
        canvas, area, mix(VOID, colour, 0.42), share * 14 if scene.moves else 0.0, 1.2, 0.4
    )
    if review is None or memory is None:
        words = "Its log holds nothing from before this." if review else ""
        padded_caption(canvas, middle, area.height // 2, words, _GREY, area.width)
        return
    index, within = divmod(share * len(review.memories), 1)
    # Each glides in, stays for most of its turn, and glides on.
    glide = smooth((within - 0.75) * 2) + smooth((within + 0.25) * 2) - 1
    _draw_procession(canvas, area, review.memories, int(index), glide if scene.moves else 0.0)
    _prepare_next(area, review.memories, int(index), within)
    top = _words_top(scene, area)
    room = min(area.width - 4, 76)
    feeling = f" · {memory.face}" * bool(memory.face)
    lines = [f"{rough_duration(memory.time - review.began)} into its life{feeling}"]
    lines += fitted(memory.text or "", room - 2, 2)
    ink = mix(colour, BONE, 0.4) if memory.emotional else 0xB8B8B8
    for row, line in enumerate(lines):
        if top + row < area.bottom:
            style = KEPT | BOLD * (row > 0 and memory.emotional)
            padded_caption(canvas, middle, top + row, line, ink if row else colour, room, style)
    if (ribbon := ribbon_of(scene, area)).height:
        glyphs, inks = _pleasure_curve(ByIdentity(review), ribbon.width, ribbon.height)
        lived = (
            np.arange(ribbon.width)
            <= (share if scene.moves else (index + 1) / len(review.memories)) * ribbon.width
        )
        canvas.glyph[ribbon.y :][: ribbon.height] = SPACE
        canvas.stamp(ribbon, glyphs, np.where(lived, inks, 0x303030)[None, :])


def _draw_procession(
    canvas: Canvas, area: Rect, memories: list[Memory], index: int, glide: float
) -> None:
    for step in _BACK_TO_FRONT:
        if 0 <= index + step < len(memories):
            body = _figure_at(area, memories[index + step], step)
            x = area.width * (0.5 + 0.5 * math.tanh((step - glide) * 0.52))
            body.draw(canvas, round(x), round(area.height * 0.46 - body.picture.height / 2), area)


def _prepare_next(area: Rect, memories: list[Memory], index: int, within: float) -> None:
    """Prepare one figure of the next procession, or a single frame would pay for them all."""
    step = _BACK_TO_FRONT[int(within * len(_BACK_TO_FRONT))]
    if 0 <= index + 1 + step < len(memories):
        _figure_at(area, memories[index + 1 + step], step)


def _figure_at(area: Rect, memory: Memory, step: int) -> SmallGolem:
    rows = max(round(min(area.height * 0.5, area.width * 0.17) * _SIZES[abs(step)]), 3) | 1
    substance = 1.0 if memory.vitality is None else round(memory.vitality, 1)
    return figure(rows, memory.face, mix(VOID, _colour(memory), _LIGHTS[abs(step)]), substance)


@cached(1)
def _pleasure_curve(review: ByIdentity[Review], width: int, rows: int) -> tuple[Codes, Colours]:
    """Give the life's pleasure, from its beginning to now."""
    memories = review.value.memories
    along = (np.arange(width * 2) + 0.5) / (width * 2) * len(memories)
    pleasure = np.interp(along - 0.5, range(len(memories)), [m.pleasure or 0 for m in memories])
    felt = np.array([memory.pleasure is not None for memory in memories])
    owners = along[::2].astype(np.intp)
    glyphs = braille.curve((1 - pleasure) * (rows * 2 - 0.5), rows) * felt.take(owners)
    return glyphs, np.array([*map(_colour, memories)], np.uint32).take(owners)
