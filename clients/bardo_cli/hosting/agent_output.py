"""The agent's standard output, and the thread that empties it."""

import contextlib
import os
import select
import signal
import subprocess
import termios
import threading
import time
import tty
from collections.abc import Callable

from bardo_cli.hosting.output_sorter import OutputSorter

_STDOUT = 1
_READ_BYTES = 1 << 16
_IDLE_S = 0.1
# A process that the agent left behind may hold its output open for ever.
_LAST_WORDS_S = 1.0
_LAST_WORDS_BYTES = 2 << 20


class AgentOutput:
    """This is the agent's standard output: a terminal unless `pipe`, as programs buffer a pipe."""

    def __init__(self, pipe: bool) -> None:
        self.is_terminal = False
        if not pipe:
            with contextlib.suppress(OSError):
                self._ours, self.agents_end = os.openpty()
                self.is_terminal = True
        if self.is_terminal:
            tty.setraw(self.agents_end)
            self.copy_size()
        else:
            self._ours, self.agents_end = os.pipe()
        self._ends_at: float | None = None
        self._closed = threading.Event()

    def copy_size(self) -> None:
        with contextlib.suppress(termios.error):
            size = termios.tcgetwinsize(_STDOUT) if os.isatty(_STDOUT) else (24, 80)
            termios.tcsetwinsize(self._ours, size)

    def start(self, agent: subprocess.Popen[bytes], record: Callable[[bytes], None]) -> None:
        os.close(self.agents_end)
        threading.Thread(target=self._pump, args=(agent, record), daemon=True).start()

    def finish(self) -> None:
        self._ends_at = time.monotonic() + _LAST_WORDS_S

    def wait_until_empty(self, timeout_s: float) -> bool:
        return self._closed.wait(timeout_s)

    def _pump(self, agent: subprocess.Popen[bytes], record: Callable[[bytes], None]) -> None:
        sorter = OutputSorter(record)
        late_bytes = 0
        try:
            while late_bytes < _LAST_WORDS_BYTES:
                is_late = self._ends_at is not None and time.monotonic() > self._ends_at
                if select.select([self._ours], [], [], 0 if is_late else _IDLE_S)[0]:
                    if not (data := self._read()):
                        break
                    late_bytes += len(data) if is_late else 0
                    _print(sorter.feed(data))
                elif is_late:
                    break
                else:
                    _print(sorter.pause(_IDLE_S))
            _print(sorter.finish())
        except BrokenPipeError:
            agent.send_signal(signal.SIGPIPE)  # as in `agent | head`
        finally:
            os.close(self._ours)
            self._closed.set()

    def _read(self) -> bytes:
        try:
            return os.read(self._ours, _READ_BYTES)
        except OSError:  # how a terminal says that its other end is closed
            return b""


def _print(data: bytes) -> None:
    while data:
        try:
            data = data[os.write(_STDOUT, data) :]
        except BlockingIOError:  # the agent shares our terminal, and may have made it so
            select.select([], [_STDOUT], [])
        except BrokenPipeError:
            raise
        except OSError:  # a full disk or a closed window is no reason to stop recording
            return
