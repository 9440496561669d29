"""A long job shows its progress on standard error. One that is quick prints nothing.

Importing tqdm for this would add a tenth of a second to every command that reads a file.
"""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_QUIET_S = 1.0
_EVERY_S_ON_A_TERMINAL = 0.1
_EVERY_S_IN_A_FILE = 10.0


@contextlib.contextmanager
def progress(doing: str, total: float) -> Iterator[Callable[[float | None], None]]:
    """Give a function to call with the amount done, or with None where that is not known."""
    began = time.monotonic()
    on_terminal = sys.stderr.isatty()
    shown = False
    due = began + (_QUIET_S if on_terminal else _EVERY_S_IN_A_FILE)

    def advance_to(done: float | None) -> None:
        nonlocal due, shown
        if (now := time.monotonic()) < due:
            return
        due = now + (_EVERY_S_ON_A_TERMINAL if on_terminal else _EVERY_S_IN_A_FILE)
        shown = True
        line = f"{doing}: {now - began:.0f} s so far"
        if done and total:
            share = min(done / total, 1)
            line = f"{doing}: {share:.0%}, about {(now - began) * (1 / share - 1):.0f} s to go"
        # The cursor waits at the margin, so that a warning takes this line's place.
        sys.stderr.write(f"{line}\x1b[K\r" if on_terminal else f"bardo: {line}\n")
        sys.stderr.flush()

    try:
        yield advance_to
    finally:
        if shown and on_terminal:
            sys.stderr.write("\x1b[K")
