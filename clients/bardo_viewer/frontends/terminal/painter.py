"""One frame's way from the stage to the terminal."""

import base64
import math
import os
import time

from bardo_proto.wire import FRAME_S
from bardo_viewer.frontends.terminal.output_throttle import Pacer
from bardo_viewer.frontends.terminal.window import Window
from bardo_viewer.frontends.terminal.writer import Writer
from bardo_viewer.model.capabilities import detect
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.ansi_encoder import MAX_SIDE, Encoder
from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.paint.flash_limit import FlashLimit
from bardo_viewer.state import ViewerState

# Mode 2026 makes a frame appear at once where it is known, and is ignored elsewhere.
_BEGIN = b"\x1b[?2026h"
_END = b"\x1b[?2026l"
# OSC 52, which reaches the clipboard through ssh too.
_COPY = b"\x1b]52;c;%s\x07"
# Bytes a second. The rest of 10 kB is for the probes.
_LOW_BANDWIDTH = 9_500.0
_CATCH_UP_S = 1 / 30


class Painter:
    """The painter takes each frame from the viewer's state to the terminal."""

    def __init__(self, state: ViewerState, writer: Writer, preferences: Preferences) -> None:
        self.pacer = Pacer(_LOW_BANDWIDTH if preferences.low_bandwidth else math.inf)
        self._state = state
        self._writer = writer
        self._window = Window(preferences.notify, os.environ)
        self._rings = preferences.bell
        self._depth, self._glyphs = detect().under(preferences)
        self._flash_limit = FlashLimit() if preferences.flash_limit else None
        self._encoder: Encoder | None = None
        self._unwritten_frame: float | None = None
        # Builds the colour tables now, and not during the first frame.
        self._as_shown(Canvas(1, 1), 0.0)

    def leave_window(self) -> None:
        self._writer.send(self._window.restore())

    def forget_screen(self) -> None:
        self._encoder = None

    def tick(self, now: float, columns: int, rows: int) -> float:
        """Give the time at which the next frame is due, if nothing new comes.

        A frame is composed only when it can leave at once, so the lead's clock is true.
        """
        size = min(max(columns, 1), MAX_SIDE), min(max(rows, 1), MAX_SIDE)
        # A pty has room again long before it says so, and the pacer needs to see bytes move.
        self._writer.pump()
        self.note_written(now)
        if not self.pacer.may_send(now, self._writer.written, self._writer.backlog):
            if not self._writer.backlog:
                self._writer.send(self.pacer.nudge(now, size[0]))
            return now + FRAME_S
        if self._encoder is None or self._encoder.size != size:
            self._encoder = Encoder(*size, self._depth)
        onset_begins = self._state.lead.step(now, slow_link=self.pacer.is_slow)
        canvas = self._as_shown(self._state.frame(now, *size), now)
        cells = self._encoder.encode(canvas, self.pacer.budget)
        frame = cells and _BEGIN + cells + _END
        if (copied := self._state.clipboard) is not None and self._state.lead.watermark == math.inf:
            self._state.clipboard = None
            frame = frame + _COPY % base64.b64encode(copied.encode())
        if self._state.unrung:
            self._state.unrung = None
            frame = frame + (b"\a" if self._rings else b"")
        frame += self._window.news(self._state)
        probe = self.pacer.sent(now, len(frame), onset_begins, size[0], time.monotonic() - now)
        self._writer.send(frame + probe)
        if self._writer.backlog:
            self._unwritten_frame = now
        # Cells that were thinned out or held back must still be sent, even to a still picture.
        is_owed = self._encoder.is_behind or (self._flash_limit and self._flash_limit.is_holding)
        return min(self._state.redraw_at, now + _CATCH_UP_S if is_owed else math.inf)

    def _as_shown(self, canvas: Canvas, now: float) -> Canvas:
        """The flash limit comes last, because fewer colours can make a small swing a large one."""
        canvas = at_depth(to_ascii(canvas) if self._glyphs == "ascii" else canvas, self._depth)
        return self._flash_limit.apply(canvas, now) if self._flash_limit else canvas

    def note_written(self, now: float) -> None:
        if self._unwritten_frame is not None and not self._writer.backlog:
            self._state.lead.delivered(self._unwritten_frame, now)
            self._unwritten_frame = None

    def note_answer(self, now: float, column: int) -> None:
        if dated := self.pacer.answered(now, column):
            self._state.lead.delivered(*dated)
