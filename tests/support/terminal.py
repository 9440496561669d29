"""A real pty with a program in it, and a thread that plays the terminal."""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import threading
import time

_PROBE = re.compile(rb"\x1b\[(\d+)G\x1b\[6n")


class Pty:
    """Records what the program writes, with the time at which each piece was read."""

    def __init__(self, command, env, size=(120, 40), answers=True, bytes_per_s=None):
        self.master, self.slave = os.openpty()
        self.chunks, self.stalled = [], False
        self._answers, self._rate, self._open = answers, bytes_per_s, True
        self.resize(*size)
        self.modes_before = termios.tcgetattr(self.slave)
        self.process = self._start(command, env)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def resize(self, columns, rows):
        self.size = columns, rows
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    @property
    def output(self):
        return b"".join(data for _, data in self.chunks)

    def hang_up(self):
        if self._open:
            self._open = False
            self._reader.join()
            os.close(self.master)
            os.close(self.slave)

    def close(self):
        if self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    def _start(self, command, env):
        return subprocess.Popen(
            command,
            env=env,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def _read(self):
        tail = b""
        while self._open:
            if self.stalled:
                time.sleep(0.01)
            elif select.select([self.master], [], [], 0.05)[0]:
                data = os.read(self.master, self._rate // 100 if self._rate else 1 << 16)
                if self._rate:
                    time.sleep(len(data) / self._rate)
                self.chunks.append((time.monotonic(), data))
                *parts, tail = _PROBE.split(tail + data)
                tail = tail[-16:]
                for column in parts[1::2] if self._answers else ():
                    os.write(self.master, b"\x1b[1;%sR" % column)
