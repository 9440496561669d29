"""The receiver's port, and the process that serves it.

Decoding a large request holds the interpreter's lock for a second, so it has a process to itself.
"""

import contextlib
import errno
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_proto.transport.destinations import Destination
from bardo_proto.transport.hostport import HostPort

_BACKLOG = 2048
_RESTART_S = 1.0
_STOP_S = 10.0
# The receiver of a daemon that was killed holds the port for a moment longer.
_BIND_ATTEMPTS = 20
_BIND_WAIT_S = 0.1


class ReceiverSettings(NamedTuple):
    """This is all that the receiver's process is told."""

    destination: Destination
    # This is the daemon's own log, if it is on this machine. It is only read.
    log: Path | None
    settings: TraceSettings
    golem: str | None
    token: str | None
    # With this, our own user and root need no token.
    admits_own_user: bool
    # Under `bardo run`, these are the command's name as a run, and the file of its speakers.
    process: str | None = None
    speakers: Path | None = None


class Listener:
    """The listener holds the port, and keeps a process running to serve it."""

    def __init__(
        self, address: HostPort, orders: Callable[[], ReceiverSettings], warn: Callable[[str], None]
    ) -> None:
        self._socket = _bound(address)
        self._orders = orders
        self._warn = warn
        self.port: int = self._socket.getsockname()[1]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._woken, self._wake = os.pipe()

    @contextlib.contextmanager
    def serving(self, is_lazy: bool) -> Iterator[None]:
        """If it `is_lazy`, no process starts until an exporter connects."""
        thread = threading.Thread(target=self._supervise, args=[is_lazy], name="otlp", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop()
            thread.join()
            self._socket.close()
            os.close(self._woken)
            os.close(self._wake)

    def _stop(self) -> None:
        with self._lock:
            self._stopping.set()
            os.write(self._wake, b"!")
            if process := self._process:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_S)
                process.kill()

    def _supervise(self, is_lazy: bool) -> None:
        if is_lazy:
            select.select([self._socket.fileno(), self._woken], [], [])
        while not self._stopping.is_set():
            try:
                self._serve()
            except OSError as error:
                self._warn(f"cannot start the receiver: {error.strerror}")
            self._stopping.wait(_RESTART_S)

    def _serve(self) -> None:
        orders = pickle.dumps(self._orders())
        descriptor = self._socket.fileno()
        with self._lock:
            if self._stopping.is_set():
                return
            process = self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "bardo_daemon.sources.otlp.receiver_process",
                    str(descriptor),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[descriptor],
                start_new_session=True,
            )
        with process:
            assert process.stdin and process.stdout
            process.stdin.write(orders)
            process.stdin.flush()
            for line in process.stdout:
                self._warn(line.decode(errors="replace").strip())
        if not self._stopping.is_set():
            self._warn(f"the receiver ended with {process.returncode}, and starts again")


def _bound(address: HostPort, attempts: int = _BIND_ATTEMPTS) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno != errno.EADDRINUSE or attempts <= 1:
            raise
    time.sleep(_BIND_WAIT_S)
    return _bound(address, attempts - 1)
