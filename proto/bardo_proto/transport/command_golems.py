"""Whatever speaks for a command under `bardo run` notes its Golem, which is told how it ended."""

import contextlib
import json
import os
from pathlib import Path

VARIABLE = "BARDO_RUN_SPEAKERS"
Speaker = tuple[str | None, str | None]


def note(path: str | Path, golem: str | None, run: str | None = None) -> None:
    """Add a line to the file, unless `bardo run` has ended and removed it."""
    with (
        contextlib.suppress(OSError),
        os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND), "w") as file,
    ):
        file.write(json.dumps([golem, run]) + "\n")


def noted(path: Path) -> list[Speaker]:
    found: dict[Speaker, None] = {}
    for line in path.read_bytes().splitlines():
        with contextlib.suppress(ValueError, TypeError):
            golem, run = json.loads(line)
            found[golem, run] = None
    return [*found]
