"""`bardo agents` says which transcripts it has found, and opens on the newest."""

import contextlib
import os
import time
from pathlib import Path

from bardo_cli.output.printing import say
from bardo_daemon.files.transcript_files import candidates_in, heading_of
from bardo_daemon.transcripts.agent_folders import CLIENTS, is_transcript_place
from bardo_daemon.transcripts.encoder import name_ending
from bardo_proto import wire
from bardo_proto.transport.client import Client, expect
from bardo_proto.transport.home import Address

_PATIENCE_S = 3.0
_RETRY_S = 0.05


def tell_of_transcripts() -> list[Path]:
    found = []
    for client in CLIENTS:
        folder = client.folder(os.environ)
        paths = (path for name in client.transcripts for path in candidates_in(folder / name))
        own = [*map(Path, filter(is_transcript_place, paths))]
        count = f"{len(own):,} transcript{'' if len(own) == 1 else 's'}" if own else "nothing yet"
        say(f"{client.title}: {count} in {folder}")
        found += own
    return found


def golem_of_newest(paths: list[Path], address: Address) -> str | None:
    """Wait briefly for the daemon to have it. None leaves the choice to the viewer."""
    heading = None
    with contextlib.suppress(OSError):
        newest_first = sorted(paths, key=lambda path: -path.stat().st_mtime)
        heading = next(filter(None, map(heading_of, newest_first)), None)
    deadline = time.monotonic() + _PATIENCE_S
    with Client(address) as client:
        while heading and time.monotonic() < deadline:
            ending = name_ending(heading.speaker.session)
            golems = expect(wire.Status, client.ask(wire.GetStatus())).golems
            if name := next((one.name for one in golems if one.name.endswith(ending)), None):
                return name
            time.sleep(_RETRY_S)
    return None
