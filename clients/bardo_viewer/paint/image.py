"""A canvas as a picture."""

from PIL import Image, ImageDraw, ImageFont

from bardo_proto.errors import BardoError
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, REVERSE, UNDERLINE, Canvas
from bardo_viewer.paint.colour import channels

CELL_WIDTH = 9
CELL_HEIGHT = 18
_FONT_SIZE = 15
_MONOSPACED = ("DejaVuSansMono.ttf", "Menlo.ttc", "LiberationMono-Regular.ttf")
_FALLBACKS = ("DejaVuSans.ttf", "Apple Symbols.ttf", "NotoSansCJK-Regular.ttc")


@cached(None)
def _fonts(names: tuple[str, ...]) -> list[ImageFont.FreeTypeFont]:
    found = []
    for name in names:
        try:
            found.append(ImageFont.truetype(name, _FONT_SIZE))
        except OSError:
            continue
    return found


def _font_for(glyph: str) -> ImageFont.FreeTypeFont:
    monospaced = _fonts(_MONOSPACED)
    if not monospaced:
        raise BardoError("a picture needs a monospaced font: install DejaVu Sans Mono")
    for font in (*monospaced, *_fonts(_FALLBACKS)):
        if bytes(font.getmask(glyph)) != bytes(font.getmask("\U0010ffff")):
            return font
    return monospaced[0]


@cached(None)
def shape_of(glyph: str, bold: bool) -> Image.Image:
    """Say how much ink each pixel takes, over two cells."""
    shape = Image.new("L", (2 * CELL_WIDTH, CELL_HEIGHT))
    pen = ImageDraw.Draw(shape)
    dots = ord(glyph[0]) - braille.BLANK
    if 0 <= dots < 256:  # drawn here, as terminals do: fonts space these unevenly
        for row, bits in enumerate(braille.DOT_BITS.tolist()):
            for column, bit in enumerate(bits):
                if dots & bit:
                    x, y = 1 + int(4.5 * column), 1 + int(4.5 * row)
                    pen.rectangle((x, y, x + 1, y + 1), fill=255)
    else:
        pen.text((0, 0), glyph, 255, _font_for(glyph), stroke_width=0.3 if bold else 0.0)
    return shape


def to_image(canvas: Canvas) -> Image.Image:
    image = Image.new("RGB", (canvas.width * CELL_WIDTH, canvas.height * CELL_HEIGHT))
    cells = [
        (
            x * CELL_WIDTH,
            y * CELL_HEIGHT,
            code,
            *((paper, ink) if style & REVERSE else (ink, paper)),
            style,
        )
        for y, row in enumerate(canvas.planes.transpose(1, 2, 0).tolist())
        for x, (code, ink, paper, style) in enumerate(row)
    ]
    for left, top, _, _, paper, _ in cells:
        image.paste(channels(paper), (left, top, left + CELL_WIDTH, top + CELL_HEIGHT))
    for left, top, code, ink, _, style in cells:
        if (glyph := canvas.char(code)).strip():
            image.paste(channels(ink), (left, top), shape_of(glyph, bool(style & BOLD)))
        if style & UNDERLINE:
            base = top + CELL_HEIGHT - 2
            image.paste(channels(ink), (left, base, left + CELL_WIDTH, base + 1))
    return image
