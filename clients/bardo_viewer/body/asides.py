"""The MAGI's asides: remarks that climb both margins, and the overruled, who haunt the top."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bardo_viewer.body.scene import Scene
from bardo_viewer.body.voices import CAST, STAYS_S, ghost_ink, heard_remarks, words_of
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, URGENT, Canvas, Rect
from bardo_viewer.paint.claims import GAP, Claims, claims_around
from bardo_viewer.paint.typeset import width_of, wrap

_FEWEST_ROWS = 12
_WIDEST = 34
_MOST_LINES = 4
_MOST_GHOSTS = 2
_FIRST_SENTENCE = re.compile(r"\w.*?[.!?](?=\s)")


class _Aside(NamedTuple):
    position: int
    voice: str
    words: str
    prefers_right: bool
    is_ghost: bool


class _Block(NamedTuple):
    aside: _Aside
    box: Rect
    lines: tuple[str, ...]
    is_right: bool


def draw_asides(canvas: Canvas, scene: Scene, area: Rect) -> None:
    if (council := scene.council) is None or area.height < _FEWEST_ROWS:
        return
    inks = {
        _Aside(vote.position, vote.voice, words_of(vote), index % 2 == 1, False): (
            CAST[vote.voice].colour
        )
        for index, (vote, age_s) in reversed([*enumerate(heard_remarks(scene))])
        if age_s < STAYS_S
    }
    for index, ghost in enumerate(sorted(council.ghosts, key=lambda one: -one.glow)):
        vote = ghost.vote
        aside = _Aside(vote.position, vote.voice, words_of(vote), index % 2 == 1, True)
        inks[aside] = ghost_ink(scene, vote.voice, ghost.glow)
    if inks:
        blocks = _arranged(claims_around(canvas, area), area, tuple(inks))
        _draw_blocks(canvas, blocks, tuple(inks[block.aside] for block in blocks))


@cached(4)
def _arranged(claims: Claims, area: Rect, asides: tuple[_Aside, ...]) -> tuple[_Block, ...]:
    """Each takes the best place that those before it have left. A voice has one at a time."""
    blocks: dict[str, _Block] = {}
    for aside in asides:
        ghosts = sum(block.aside.is_ghost for block in blocks.values())
        if aside.voice in blocks or ghosts == _MOST_GHOSTS:
            continue
        if block := next((one for one in _places(area, aside) if claims.allow(one.box)), None):
            blocks[aside.voice] = block
            # Blocks of several lines need a wider gap, and a row between them, to be told apart.
            x, y, width, height = block.box
            claims = claims.including(Rect(x - GAP, y - 1, width + 2 * GAP, height + 2))
    return tuple(blocks.values())


def _places(area: Rect, aside: _Aside) -> Iterator[_Block]:
    """A narrow block leaves the tendrils in view. A long remark keeps its first sentence."""
    wordings = [aside.words]
    if first := _FIRST_SENTENCE.search(aside.words):
        wordings.append(f"{aside.words[: first.end()]} …")
    widths = dict.fromkeys(min(width, _WIDEST) for width in (area.width // 2 - 4, area.width - 4))
    for words in wordings:
        for width in widths:
            lines = wrap(words, max(width, 1))
            splits_a_word = any(one.isascii() and len(one) > width for one in words.split())
            if len(lines) <= _MOST_LINES and not splits_a_word:
                yield from _along_margins(area, aside, (aside.voice.upper(), *lines))


def _along_margins(area: Rect, aside: _Aside, lines: tuple[str, ...]) -> Iterator[_Block]:
    width = max(map(width_of, lines))
    lowest = area.bottom - 1 - len(lines)
    middle = area.y + area.height // 2
    rows = range(lowest, min(middle, lowest) - 1, -1)
    if aside.is_ghost:
        rows = range(area.y, middle - len(lines))
    for is_right in (aside.prefers_right, not aside.prefers_right):
        x = area.right - 1 - width if is_right else area.x + 2
        for y in rows:
            yield _Block(aside, Rect(x, y, width, len(lines)), lines, is_right)


@layer
def _draw_blocks(canvas: Canvas, blocks: tuple[_Block, ...], inks: tuple[int, ...]) -> None:
    for (aside, box, lines, is_right), ink in zip(blocks, inks, strict=True):
        # A ghost stays as faint as the air, but no dust may settle among its letters.
        rank = BONE if aside.is_ghost else URGENT
        for row, line in enumerate(lines):
            x = box.right - width_of(line) if is_right else box.x
            style = (CAST[aside.voice].style if row else BOLD) | rank
            canvas.write(x - 1, box.y + row, f" {line} ", ink, style)
