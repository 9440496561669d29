"""Commands as real processes that are spared their imports. Not for anything that is measured."""

import atexit
import contextlib
import functools
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import forker
from tests.support.processes import BARDO, Bardo
from tests.support.terminal import Pty

# An interpreter reads these as it starts, so a command that is given others needs its own.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "OPENBLAS_")


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


class _Forker:
    def __init__(self, env):
        self.settings, self._lock = _read_at_start(env), threading.Lock()
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", forker.__name__, str(theirs.fileno())],
                cwd=Path(__file__).parents[2],
                env=env,
                pass_fds=[theirs.fileno()],
                # Its streams' objects become the children's, and remember whether they can seek.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        atexit.register(self._close)

    def ask(self, request, descriptors=()):
        with self._lock:
            try:
                forker.send(self._channel, request, descriptors)
                return forker.receive(self._channel)[0]
            except (EOFError, ConnectionError):
                raise AssertionError(self._process.stderr.read().decode()) from None

    def _close(self):
        with self._process:
            self._channel.close()


@functools.cache
def _forker():
    return _Forker(Bardo("unused").env)


def _suits(env):
    return _read_at_start(env) == _forker().settings


class Forked:
    """What tests use of a `Popen`. A new session takes its input as its terminal, if it is one."""

    def __init__(
        self, args, env, stdin=None, stdout=None, stderr=None, bufsize=-1, start_new_session=False
    ):
        os.umask(umask := os.umask(0o022))
        self.args, self.returncode = [*map(str, args)], None
        request = {"args": self.args, "env": env, "folder": str(Path.cwd()), "umask": umask}
        streams = enumerate((stdin, stdout, stderr))
        theirs, ours = zip(*(_ends(*stream, bufsize) for stream in streams), strict=True)
        self.stdin, self.stdout, self.stderr = ours
        self.pid = _forker().ask(request | {"new_session": start_new_session}, theirs)
        for end in theirs:
            os.close(end)

    def communicate(self, input=b"", timeout=None):
        with ThreadPoolExecutor() as threads:
            try:
                threads.submit(_write_all, self.stdin, input)
                said = tuple(threads.map(_read_all, (self.stdout, self.stderr), timeout=timeout))
                self.wait(timeout)
                return said
            finally:
                self.kill()

    def poll(self):
        if self.returncode is None:
            self.returncode = _forker().ask(self.pid)
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.005)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _ends(number, stream, bufsize):
    """The child's descriptor, and our end of it if it is a pipe."""
    if stream == subprocess.PIPE:
        reading, writing = os.pipe()
        if number == 0:
            return reading, os.fdopen(writing, "wb", bufsize)
        return writing, os.fdopen(reading, "rb", bufsize)
    if stream == subprocess.DEVNULL:
        return os.open(os.devnull, os.O_RDWR), None
    stream = number if stream is None else stream
    return os.dup(stream if isinstance(stream, int) else stream.fileno()), None


def _write_all(pipe, data):
    if pipe:
        with contextlib.suppress(BrokenPipeError), pipe:
            pipe.write(data)


def _read_all(pipe):
    with pipe or contextlib.nullcontext():
        return pipe and pipe.read()


class ForkedBardo(Bardo):
    """Once `fresh` is set, each command has an interpreter, and so a hash seed, of its own."""

    fresh = False

    def with_home(self, home):
        return Bardo(home) if self.fresh else ForkedBardo(home)

    def _start(self, args, **options):
        if self.fresh or "preexec_fn" in options or not _suits(self.env):
            return super()._start(args, **options)
        return Forked(args, self.env, **options)


class ForkedPty(Pty):
    def _start(self, command, env):
        if command[: len(BARDO)] != BARDO or not _suits(env):
            return super()._start(command, env)
        return Forked(command[len(BARDO) :], env, *[self.slave] * 3, start_new_session=True)
