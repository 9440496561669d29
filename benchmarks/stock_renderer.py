"""The same frames through prompt_toolkit's own renderer, given every advantage we can."""

import io

import numpy as np
from prompt_toolkit.application import Application
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import DummyInput
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.layout.screen import Char
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from bardo_viewer.paint.canvas import BOLD, ITALIC, SPACE


class _Cells(Window):
    """Writes ready-made cells straight to the screen, past all of the layout machinery."""

    rows = ()

    def write_to_screen(self, screen, mouse_handlers, position, parent_style, erase_bg, z_index):
        for y, row in enumerate(self.rows):
            screen.data_buffer[y].update(row)
        screen.height, screen.show_cursor = position.height, False


class StockRenderer:
    def __init__(self, width, height):
        self._stream, self._chars = io.StringIO(), {}
        self._window = _Cells(FormattedTextControl(focusable=True))
        self._window.rows, self._planes = [{}] * height, 0
        self._app = Application(
            Layout(self._window),
            full_screen=True,
            input=DummyInput(),
            output=Vt100_Output(self._stream, lambda: Size(height, width), enable_cpr=False),
            color_depth=ColorDepth.TRUE_COLOR,
        )

    def load(self, canvas):
        """Left out of the timing, although a real application would have to do it."""
        planes = canvas.planes.copy()
        planes[1] *= planes[0] != SPACE
        planes[3] &= np.uint32(BOLD | ITALIC)
        for y in np.flatnonzero((planes != self._planes).any(axis=(0, 2))):
            cells = enumerate(planes[:, y].T.tolist())
            self._window.rows[y] = {x: self._char(canvas, *cell) for x, cell in cells}
        self._planes = planes

    def paint(self):
        self._stream.seek(0)
        self._stream.truncate()
        self._app.renderer.render(self._app, self._app.layout)
        return self._stream.getvalue().encode()

    def _char(self, canvas, *cell):
        if cell not in self._chars:
            glyph, ink, paper, looks = cell
            style = f"#{ink:06x} bg:#{paper:06x}"
            style += " bold" * bool(looks & BOLD) + " italic" * bool(looks & ITALIC)
            self._chars[cell] = Char(canvas.char(glyph), style)
        return self._chars[cell]
