"""Passing signals on to the agent, once each.

It shares our process group, so that it can use the terminal and job control works. A signal to
the group, such as Ctrl-C, has therefore reached it already. Nothing portable says whom a signal
was sent to, so a third process in the group stands witness.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys

ENDING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
_PASSED_ON = {*ENDING, signal.SIGUSR1, signal.SIGUSR2}
# It is born with the signals blocked, and says whether the one that it is asked about is pending.
# The pause is for a supervisor that signals each process in turn.
_WITNESS = """
import os, signal, time
while asked := os.read(0, 1):
    time.sleep(0.03)
    is_pending = asked[0] in signal.sigpending()
    if is_pending:
        signal.sigwait(asked)
    os.write(1, bytes([is_pending]))
"""


class SignalForwarder:
    """The forwarder passes each signal on to the agent, unless it has had it already."""

    def __init__(self) -> None:
        self._agent: subprocess.Popen[bytes] | None = None
        self._witness: subprocess.Popen[bytes] | None = None
        self._is_interrupted = False
        self._heard, self._wakeup = os.pipe()
        os.set_blocking(self._wakeup, False)
        signal.set_wakeup_fd(self._wakeup, warn_on_full_buffer=False)
        # What is ignored, as under nohup, stays so for the agent too.
        wanted = {number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN}
        for number in (*wanted, signal.SIGCHLD, signal.SIGWINCH):
            signal.signal(number, lambda *_: None)

    def pass_to(self, agent: subprocess.Popen[bytes]) -> None:
        self._agent = agent
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
        with contextlib.suppress(OSError):
            self._witness = subprocess.Popen(
                [sys.executable, "-ISc", _WITNESS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
            )
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def wait(self, timeout_s: float) -> bytes:
        """Give the numbers of the signals that came, once they are passed on."""
        if not select.select([self._heard], [], [], timeout_s)[0]:
            return b""
        numbers = os.read(self._heard, 256)
        for number in dict.fromkeys(numbers):
            if number in _PASSED_ON and self._agent and not self._has_it(self._agent, number):
                self._agent.send_signal(number)
        return numbers

    def is_interrupted(self) -> bool:
        """Once the agent is gone, say whether a signal that came since asks us to end."""
        self._is_interrupted |= not ENDING.isdisjoint(self.wait(0))
        return self._is_interrupted

    def close(self) -> None:
        if self._witness:
            self._witness.kill()
            self._witness.communicate()

    def _has_it(self, agent: subprocess.Popen[bytes], number: int) -> bool:
        if not (self._witness and self._witness.stdin and self._witness.stdout):
            return False
        try:
            self._witness.stdin.write(bytes([number]))
            was_to_group = self._witness.stdout.read(1) == b"\1"
            return was_to_group and os.getpgid(agent.pid) == os.getpgrp()
        except OSError:
            return False
