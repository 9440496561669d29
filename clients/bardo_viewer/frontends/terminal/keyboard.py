"""The terminal's input, less its reports of the cursor and the focus."""

import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager

from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyPress

_ANSWER = re.compile(r"\x1b\[\d+;(\d+)R")
_FOCUS = re.compile(r"\x1b\[([IO])")


class Keyboard(Vt100Input):
    """The keyboard hands a cursor report that comes whole and alone straight to `on_answer`.

    prompt_toolkit would start two timers for it, and remember its spelling for ever.
    """

    def __init__(self, on_answer: Callable[[int], None], on_focus: Callable[[bool], None]) -> None:
        super().__init__(sys.stdin if sys.stdin and sys.stdin.isatty() else sys.stdout)
        self._on_answer = on_answer
        self._on_focus = on_focus
        self._unparsed = ""

    def attach(self, input_ready_callback: Callable[[], None]) -> AbstractContextManager[None]:
        def sift() -> None:
            text = self.stdin_reader.read()
            if reports := _FOCUS.findall(text):
                self._on_focus(reports[-1] == "I")
                text = _FOCUS.sub("", text)
            if (text or reports) and not _ANSWER.sub("", text):
                for column in _ANSWER.findall(text):
                    self._on_answer(int(column))
            else:
                self._unparsed += text
                input_ready_callback()

        return super().attach(sift)

    def read_keys(self) -> list[KeyPress]:
        text = self._unparsed
        self._unparsed = ""
        self.vt100_parser.feed(text)
        return super().read_keys()
