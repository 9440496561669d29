"""A daemon for the length of a run, where the home has none."""

import contextlib
import fcntl
import os
import threading
from pathlib import Path

from bardo_proto.transport.home import Address, Home
from bardo_proto.transport.sockets import is_listening

_RETRY_S = 0.5
_CLOSE_WITHIN_S = 10.0
_STDERR = 2


class RunDaemon:
    """This is a daemon for the length of a run. With no `address`, the daemon is someone else's.

    One that was there first keeps its home through a restart, so we step in only at the very end.
    But when the first of several runs ends, the next takes over.
    """

    def __init__(self, address: Address | None, settings: Path | None) -> None:
        self._settings = settings
        self.trouble: str | None = None
        self.is_opening = False
        self._wanted = threading.Event()
        self._stopping = threading.Event()
        self._has_tried = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        if address:
            self._address = address
            self._home = Home.default()
            self._thread.start()

    def wait_until_ready(self, timeout_s: float) -> bool:
        """Say whether a daemon can record now, or none is to be expected."""
        return not self._thread.is_alive() or self._has_tried.wait(timeout_s)

    def step_in(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._stopping.set()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join(_CLOSE_WITHIN_S)

    def _work(self) -> None:
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                self._join_other_runs(stack)
            while not self._stopping.is_set():
                if not is_listening(self._address, "ingest"):
                    try:
                        self._serve()
                    except Exception as error:  # the agent goes on, whatever becomes of us
                        self.trouble = str(error)
                    self.is_opening = False
                self._has_tried.set()
                self._stopping.wait(_RETRY_S)

    def _join_other_runs(self, stack: contextlib.ExitStack) -> None:
        """Runs that would host share a lock, which tells a newcomer whose daemon it has found."""
        self._home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(self._home.path / "run.lock", os.O_CREAT | os.O_RDWR, 0o600)
        stack.callback(os.close, lock)
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(lock, fcntl.LOCK_UN)
            if self._has_daemon():
                self._has_tried.set()
                self._wanted.wait()
                return
        fcntl.flock(lock, fcntl.LOCK_SH)

    def _has_daemon(self) -> bool:
        """One that is still recovering its log has the lock, and no sockets yet."""
        if is_listening(self._address, "ingest"):
            return True
        with contextlib.suppress(FileNotFoundError), self._home.lock.open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _serve(self) -> None:
        self.is_opening = self.trouble is None
        from bardo_cli.hosting.run_config import config_for_run
        from bardo_daemon.common.diagnostic_log import open_journal
        from bardo_daemon.daemon import open_daemon

        config, notice = config_for_run(self._settings)
        journal = open_journal(_STDERR, as_guest=True)
        with journal as logger, open_daemon(self._home, logger, config) as server:
            if notice:
                logger.error(notice)

            def stop_when_asked() -> float:
                if self._stopping.is_set():
                    server.stop()
                return 0.1

            self.is_opening = False
            self.trouble = None
            self._has_tried.set()
            server.add_chore(stop_when_asked)
            server.run()
