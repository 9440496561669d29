"""Where tasks are carried out: in a process of their own, or here if no frames can be delayed."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe

from bardo_daemon.signals.worker_task import Result, carry_out, read_result
from bardo_proto.errors import BardoError

# UMAP's first run compiles for a minute or two.
HUNG_AFTER_S = 300.0
_IDLE_S = 600.0
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class InlineWorker:
    """This carries tasks out at once, in the caller's process."""

    def submit(self, task: bytes) -> Future[Result]:
        done: Future[Result] = Future()
        done.set_result(read_result(carry_out(task)))
        return done

    def close(self) -> None:
        pass


class ProcessWorker:
    """This runs tasks in a process, started when needed and again if it dies, hangs or leaves."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._pipe: Connection | None = None
        self._thread = ThreadPoolExecutor(1, "bardo-worker")
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, task: bytes) -> Future[Result]:
        return self._thread.submit(self._exchange, task)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self.process:
                self.process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._stop()

    def _exchange(self, task: bytes) -> Result:
        for _ in range(2):  # it may have ended since the last task
            with contextlib.suppress(EOFError, OSError):
                pipe = self._pipe or self._start()
                pipe.send_bytes(task)
                if not pipe.poll(HUNG_AFTER_S):
                    break
                return read_result(pipe.recv_bytes())
            self._stop()
        self._stop()
        raise BardoError("the process that derives signals has died or hung, and is restarted")

    def _start(self) -> Connection:
        with self._lock:
            if self._closed:
                raise EOFError
            self._pipe, theirs = Pipe()
            with theirs:
                self.process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | _ONE_THREAD,
                    start_new_session=True,
                )
            return self._pipe

    def _stop(self) -> None:
        with self._lock:
            if self.process:
                with self.process:  # closes its input, and waits
                    self.process.kill()
            if self._pipe:
                self._pipe.close()
            self.process = self._pipe = None


def _end_with_parent() -> None:
    """Its input closes when the daemon is killed. In mid-task, the pipe would not tell it."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(OSError):
        os.nice(10)
    with contextlib.suppress(EOFError, OSError):
        while pipe.poll(_IDLE_S):
            pipe.send_bytes(carry_out(pipe.recv_bytes()))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
