"""Reading a viewer's bytes as a terminal would."""

import codecs
import re

import pyte

from bardo_viewer.paint.canvas import BOLD, ITALIC, LOOKS, REVERSE, SPACE, UNDERLINE
from tests.support.processes import eventually

FRAME_BEGIN, FRAME_END = b"\x1b[?2026h", b"\x1b[?2026l"
_TOKEN = re.compile(r"\x1b\[([\d;?]*) ?([A-Za-z])|([^\x1b]+)")
_IGNORED = re.compile(r"\x1b\[[\d;]*m|[\r\n]")


class Glyphs:
    """The narrow glyphs on a screen, without their colours: quick enough to follow 60 frames/s."""

    def __init__(self):
        self._rows, self._row, self._column = {}, 0, 0
        self._decoder, self._unfinished = codecs.getincrementaldecoder("utf-8")("replace"), ""

    def feed(self, data):
        text = self._unfinished + self._decoder.decode(data)
        self._unfinished = re.search(r"(\x1b(\[[\d;? ]*)?)?\Z", text[-32:])[0]
        text = text[: len(text) - len(self._unfinished)]
        for arguments, command, glyphs in _TOKEN.findall(_IGNORED.sub("", text)):
            if glyphs:
                row = self._rows.setdefault(self._row, [])
                row += " " * (self._column - len(row))
                row[self._column : self._column + len(glyphs)] = glyphs
                self._column += len(glyphs)
            elif command == "H":
                self._row, self._column = (int(n) - 1 for n in (arguments or "1;1").split(";"))
            elif command == "C":
                self._column += int(arguments or 1)
            elif command == "J":
                self._rows.clear()

    @property
    def text(self):
        return "\n".join(
            "".join(self._rows.get(y, "")) for y in range(max(self._rows, default=0) + 1)
        )


class Watched:
    """What a pty shows now. As in a terminal, a frame does not show until it has ended."""

    def __init__(self, pty):
        self.pty, self._glyphs, self._fed, self._held = pty, Glyphs(), 0, b""

    @property
    def text(self):
        fresh = self.pty.chunks[self._fed :]
        self._fed += len(fresh)
        unread = self._held + b"".join(data for _, data in fresh)
        begun = unread.rfind(FRAME_BEGIN)
        if begun <= unread.rfind(FRAME_END):
            begun = re.search(rb"(\x1b[\[?\d]*)?\Z", unread).start()  # a beginning may be cut
        self._glyphs.feed(unread[:begun])
        self._held = unread[begun:]
        return self._glyphs.text

    def shows(self, *texts):
        eventually(lambda: all(t in self.text for t in texts), lambda: f"{texts} in\n{self.text}")

    def showed(self, text):
        """For what passes by itself, and may be gone before a busy test looks."""
        eventually(lambda: any(text in screen for _, screen in frames(self.pty)), text)


def frames(pty):
    """The screen after each frame, with the time at which the frame's last byte was read."""
    glyphs, pending = Glyphs(), b""
    for read_at, data in list(pty.chunks):
        *whole, pending = (pending + data).split(FRAME_END)
        for frame in whole:
            glyphs.feed(frame)
            yield read_at, glyphs.text


def leads(pty, pattern):
    """For each text that matches: the seconds from the latest start of a ∿ until it showed."""
    found, onset, rippling = {}, None, False
    for time, screen in frames(pty):
        if "∿" in screen and not rippling:
            onset = time
        rippling = "∿" in screen
        for text in re.findall(pattern, screen):
            found.setdefault(text, None if onset is None else time - onset)
    return found


class Emulator:
    """pyte, an independent terminal emulator."""

    def __init__(self, width, height):
        self.screen = pyte.Screen(width, height)
        self.feed = pyte.ByteStream(self.screen).feed
        self.feed(b"\x1b[?7l")

    def wrong_cells(self, canvas):
        wrong = []
        for y, row in enumerate(canvas.planes.transpose(1, 2, 0).tolist()):
            for x, (code, ink, paper, style) in enumerate(row):
                cell, glyph = self.screen.buffer[y][x], canvas.char(code)
                looks = cell.bold * BOLD | cell.italics * ITALIC
                looks |= cell.underscore * UNDERLINE | cell.reverse * REVERSE
                inked = code != SPACE or style & (UNDERLINE | REVERSE)
                colours_agree = cell.bg == f"{paper:06x}" and (not inked or cell.fg == f"{ink:06x}")
                if cell.data != glyph or (glyph and not (colours_agree and looks == style & LOOKS)):
                    wrong.append((x, y, glyph, cell))
        return wrong
