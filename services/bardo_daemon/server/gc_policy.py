"""When cyclic garbage is looked for among old objects, which stops every frame for a while.

Python counts the objects that have grown old, even if they are freed since. With 1,000 Golems it
would stop for a tenth of a second four times a minute, and find nothing.
"""

import contextlib
import gc
import sys
from collections.abc import Iterator

from bardo_proto.memory import give_back_memory

GROWTH = 1.5
# A cycle can hold a large buffer, which counts as one block.
AT_LEAST_EVERY_S = 3600.0
_LOOKS_EVERY_S = 5.0
_USUAL = gc.get_threshold()[2]
# A batch makes thousands of objects that its commit frees, and looking through them is waste.
_YOUNG = 20_000
_NEVER = 2**31 - 1


class GcPolicy:
    """The policy decides when Python looks for garbage among old objects."""

    def __init__(self, now: float) -> None:
        self._note(now)

    def turn(self, now: float) -> float:
        if sys.getallocatedblocks() > self._most_blocks or now >= self._due:
            gc.collect()
            self._note(now)
        give_back_memory()
        return _LOOKS_EVERY_S

    def _note(self, now: float) -> None:
        self._most_blocks = GROWTH * sys.getallocatedblocks()
        self._due = now + AT_LEAST_EVERY_S


@contextlib.contextmanager
def collecting_by_growth(now: float) -> Iterator[GcPolicy]:
    young = gc.get_threshold()[:2]
    gc.set_threshold(_YOUNG, young[1], _NEVER)
    try:
        yield GcPolicy(now)
    finally:
        gc.set_threshold(*young, _USUAL)
