"""Text to cells. All text on screen passes through here, and so through the sanitiser."""

import re
import unicodedata
import zlib
from dataclasses import dataclass

import numpy as np
import wcwidth
from numpy.typing import NDArray

from bardo_proto.text import safe_text
from bardo_viewer.paint.caching import cached

# The right half of a wide glyph.
TAIL = 0
# A glyph of several code points has a code from here on, and its text in a side table.
FIRST_CLUSTER = 0x200000
_MAX_CLUSTER_CHARS = 12
# Each of these is one cell and joins no neighbour, so text made of them needs no slow parsing.
_PLAIN = re.compile("[ -~·×°–—‘’“”†…Φ←↑→↓≠⌈⌋─━╌╸▸▴▾○●◆◇◦⚠✓✗✦]*")
_OPENING = re.compile(r" *(?:(?:[-*+]|[0-9]{1,3}[.)]) +)?")


@dataclass(frozen=True)
class TextRun:
    """A run is some text as the codes of its cells."""

    codes: NDArray[np.uint32]
    clusters: dict[int, str]
    has_wide: bool


def _glyphs(text: str) -> list[tuple[str, int]]:
    # ∿ says that a negative marker is starting, and no text may say that.
    text = unicodedata.normalize("NFC", safe_text(text)).replace("∿", "~")
    if _PLAIN.fullmatch(text):
        return [(char, 1) for char in text]
    sized = ((glyph, wcwidth.wcswidth(glyph)) for glyph in wcwidth.iter_graphemes(text))
    return [(glyph[:_MAX_CLUSTER_CHARS], min(size, 2)) for glyph, size in sized if size > 0]


@cached(512)
def typeset(text: str) -> TextRun:
    if _PLAIN.fullmatch(text):
        return TextRun(np.frombuffer(text.encode("utf-32-le"), np.uint32).copy(), {}, False)
    codes = []
    clusters = {}
    for glyph, size in _glyphs(text):
        if len(glyph) == 1:
            codes.append(ord(glyph))
        else:
            codes.append(FIRST_CLUSTER + (zlib.crc32(glyph.encode()) >> 1))
            clusters[codes[-1]] = glyph
        codes += [TAIL] * (size - 1)
    return TextRun(np.array(codes, np.uint32), clusters, TAIL in codes)


@cached(64)
def sign(glyphs: str) -> TextRun:
    """Set narrow glyphs of our own, exactly as given."""
    return TextRun(np.array([ord(glyph) for glyph in glyphs], np.uint32), {}, False)


def width_of(text: str) -> int:
    return len(typeset(text).codes)


@cached(256)
def wrap(text: str, width: int) -> tuple[str, ...]:
    """Give lines that break between words where they can."""
    if width > 0 and _PLAIN.fullmatch(text):
        return _wrap_plain(text, width)
    lines: list[str] = []
    line: list[tuple[str, int]] = []
    used = 0
    for glyph, size in _glyphs(text):
        if used + size > width and line:
            spaces = [at for at, (char, _) in enumerate(line) if char == " "]
            cut = len(line) if glyph == " " or not spaces else spaces[-1] + 1
            lines.append("".join(char for char, _ in line[:cut]).rstrip())
            line = line[cut:]
            used = sum(size for _, size in line)
        if line or glyph != " ":
            line.append((glyph, size))
            used += size
    if line:
        lines.append("".join(char for char, _ in line).rstrip())
    return tuple(lines)


def wrap_lines(text: str, width: int) -> list[str]:
    """Wrap each line by itself. What runs over hangs under its indentation, or its list's mark."""
    rows = []
    for line in text.expandtabs(4).split("\n"):
        opening = _OPENING.match(line)
        mark = opening[0][: width // 2] if opening else ""
        first, *rest = wrap(line[len(mark) :].rstrip(), max(width - len(mark), 1)) or [""]
        rows += [(mark + first).rstrip(), *(" " * len(mark) + one for one in rest)]
    return rows


def _wrap_plain(text: str, width: int) -> tuple[str, ...]:
    lines = []
    while text := text.lstrip(" "):
        cut = text.rfind(" ", 0, width + 1) if len(text) > width else -1
        cut = width if cut < 0 else cut
        lines.append(text[:cut].rstrip())
        text = text[cut:]
    return tuple(lines)


@cached(256)
def shorten_between_words(text: str, width: int) -> str:
    """Cut after a whole word, unless the first is already too long."""
    cut = shorten(text, width)
    kept = cut.removesuffix("…")
    if cut == text or text[len(kept) : len(kept) + 1] == " " or " " not in kept.strip():
        return cut
    return kept.rpartition(" ")[0].rstrip(" ,;:·") + "…"


@cached(256)
def shorten(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    kept = ""
    used = 0
    for glyph, size in _glyphs(text):
        if (used := used + size) >= width:
            break
        kept += glyph
    if re.match(r"[.,]?\d", text[len(kept) :]):  # half a figure would read as another figure
        kept = kept.rstrip("0123456789.,")
    return kept.rstrip() + "…" if width > 0 else ""
