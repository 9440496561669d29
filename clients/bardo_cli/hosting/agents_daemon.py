"""`bardo agents` starts a daemon that lasts for as long as any such command runs.

It is a process of its own, so that reading years of history costs the viewer no frame.
"""

import gc
import os
import subprocess
import sys
import time
from pathlib import Path

from bardo_cli.hosting.stop_signals import Stopper
from bardo_daemon.sources.agents.follow_request import requested_folders
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Home
from bardo_proto.transport.sockets import is_listening

_LOOK_EVERY_S = 0.5
_RETRY_S = 0.02
# A daemon that another command has just started may take this long to open its sockets.
_RIVAL_S = 3.0


def ensure_daemon(home: Home, settings: Path | None) -> bool:
    """Give True if one had to be started."""
    if is_listening(home.address, "query"):
        return False
    journal = home.path / "agents.log"
    with os.fdopen(os.open(journal, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "wb") as file:
        command = [sys.executable, "-P", "-m", __name__, str(home.path), str(settings or "")]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True
        )
    alive_at = time.monotonic()
    while not is_listening(home.address, "query"):
        alive_at = time.monotonic() if process.poll() is None else alive_at
        if time.monotonic() - alive_at > _RIVAL_S:
            *_, cause = "it gave no cause", *journal.read_text(errors="replace").splitlines()
            raise BardoError(f"cannot start a daemon: {cause}")
        time.sleep(_RETRY_S)
    return process.poll() is None


def _serve(home: Home, settings: Path | None) -> None:
    stopper = Stopper()
    from bardo_cli.settings.daemon import gather
    from bardo_daemon.common.diagnostic_log import open_journal
    from bardo_daemon.daemon import open_daemon

    config, _ = gather({}, settings)
    journal = open_journal(sys.stderr.fileno())
    with journal as logger, open_daemon(home, logger, config, stopper.serve) as server:

        def stop_when_nobody_asks() -> float:
            if requested_folders(home) is None:
                server.stop()
            return _LOOK_EVERY_S

        server.add_chore(stop_when_nobody_asks)
        gc.freeze()
        server.run()


if __name__ == "__main__":
    try:
        _serve(Home.at(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2] else None)
    except (BardoError, OSError) as error:
        sys.exit(str(error))
