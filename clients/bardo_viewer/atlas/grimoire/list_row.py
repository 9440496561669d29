"""One line of the Grimoire's list."""

from bardo_proto.model.atlas.knowledge import Lore
from bardo_viewer.atlas.grimoire.seal import KINDS
from bardo_viewer.body.palette import BONE, GHOST, LABEL, WARNING
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, UNDERLINE, URGENT, Canvas
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten_between_words

_BAR = 10
_BAR_FROM_WIDTH = 56
_CERTAIN = 0xE4D4DC


def text_of(entry: Lore) -> str:
    return entry.text or f"{entry.id} (no text was sent)"


@cached(128)
def line_of(entry: Lore, width: int, is_chosen: bool, wanted: str, hue: int) -> Canvas:
    line = Canvas(width, 1)
    confidence = entry.confidence
    has_bar = width >= _BAR_FROM_WIDTH
    room = max(width - 8 - (_BAR + 7 if has_bar else 0), 0)
    line.write(0, 0, "▸" if is_chosen else KINDS[entry.kind][0], hue)
    # The less it is believed, the fainter it is written.
    ink = mix(LABEL, _CERTAIN, round(confidence or 0, 1) ** 2 + is_chosen)
    text = shorten_between_words(text_of(entry), room)
    x = 2 + room
    end = line.write(2, 0, text, ink, URGENT | (BOLD if is_chosen else 0))
    line.glyph[0, end + 2 - end % 2 : x : 2], line.ink[0, end:x] = ord("·"), GHOST
    for word in wanted.lower().split() if text.isascii() else ():
        if (at := text.lower().find(word)) >= 0:
            line.write(2 + at, 0, text[at : at + len(word)], BONE, URGENT | UNDERLINE)
    if has_bar:
        uses = f"{entry.retrievals}×" if entry.retrievals < 10_000 else "many"
        line.write(x, 0, uses.rjust(6) if entry.retrievals else "", LABEL)
        halves = round((confidence or 0) * _BAR * 2)
        line.write(x + 7, 0, "·" * _BAR, GHOST, style=0)
        line.write(x + 7, 0, "━" * (halves // 2) + "╸" * (halves % 2), hue, style=0)
    figure = "   –" if confidence is None else f"{confidence:4.0%}"
    is_doubted = entry.contradictions > 0
    line.write(width - 5, 0, figure + "▾" * is_doubted, WARNING if is_doubted else ink)
    return line
