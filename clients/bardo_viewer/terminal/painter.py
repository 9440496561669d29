"""One frame's way from the stage to the terminal."""

import os

from bardo_viewer.paint.encoder import MAX_SIDE, Encoder
from bardo_viewer.preferences import Preferences
from bardo_viewer.stage import Stage
from bardo_viewer.terminal.pacer import Pacer
from bardo_viewer.terminal.writer import Writer

# Mode 2026 makes a frame appear at once where it is known, and is ignored elsewhere.
_BEGIN, _END = b"\x1b[?2026h", b"\x1b[?2026l"


class Painter:
    def __init__(self, stage: Stage, writer: Writer, preferences: Preferences) -> None:
        self.pacer = Pacer()
        self._stage, self._writer = stage, writer
        self._colour = preferences.colour != "none" and not os.environ.get("NO_COLOR")
        self._encoder: Encoder | None = None
        self._unwritten_frame: float | None = None

    def forget_screen(self) -> None:
        self._encoder = None

    def tick(self, now: float, columns: int, rows: int) -> None:
        """A frame is composed only when it can leave at once, so the lead's clock is true."""
        size = min(max(columns, 1), MAX_SIDE), min(max(rows, 1), MAX_SIDE)
        # A pty has room again long before it says so, and the pacer needs to see bytes move.
        self._writer.pump()
        self.note_written(now)
        if not self.pacer.may_send(now, self._writer.written, self._writer.backlog):
            if not self._writer.backlog:
                self._writer.send(self.pacer.nudge(now, size[0]))
            return
        if self._encoder is None or self._encoder.size != size:
            self._encoder = Encoder(*size, self._colour)
        onset_begins = self._stage.lead.step(now, slow_link=self.pacer.budget is not None)
        cells = self._encoder.encode(self._stage.frame(now, *size), self.pacer.budget)
        frame = cells and _BEGIN + cells + _END
        self._writer.send(frame + self.pacer.sent(now, len(frame), onset_begins, size[0]))
        if self._writer.backlog:
            self._unwritten_frame = now

    def note_written(self, now: float) -> None:
        if self._unwritten_frame is not None and not self._writer.backlog:
            self._stage.lead.delivered(self._unwritten_frame, now)
            self._unwritten_frame = None

    def note_answer(self, now: float, column: int) -> None:
        if dated := self.pacer.answered(now, column):
            self._stage.lead.delivered(*dated)
