"""What makes a process start sooner, or take less memory."""

import contextlib
import gc
import os
from collections.abc import Iterator

# Taken before `main` changes it for our own sake.
GIVEN_ENVIRONMENT = dict(os.environ)


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """What is made here stays until the end, so the collector need never look through it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
