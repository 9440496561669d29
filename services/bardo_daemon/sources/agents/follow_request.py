"""`bardo agents` asks the home's daemon to follow some folders, for as long as it holds a lock."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from bardo_proto.transport.home import Home

# The daemon looks for a request, and for hooks, this often.
POLL_S = 0.25
_NAME = "agents.lock"


@contextlib.contextmanager
def requesting(home: Home, folders: Sequence[Path]) -> Iterator[None]:
    with os.fdopen(os.open(home.path / _NAME, os.O_CREAT | os.O_RDWR, 0o600), "w") as file:
        file.truncate()
        json.dump([*map(str, folders)], file)
        file.flush()
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def requested_folders(home: Home) -> tuple[Path, ...] | None:
    """Give None if nobody asks. A request that is being rewritten names no folders."""
    try:
        with (home.path / _NAME).open("rb") as file:
            found = os.fstat(file.fileno())
            if found.st_uid != os.getuid() or found.st_mode & 0o022:
                return None
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return tuple(map(Path, json.load(file)))
    except OSError:
        return None
    except ValueError:
        return ()
    return None
