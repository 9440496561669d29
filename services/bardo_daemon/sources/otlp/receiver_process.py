"""The receiver's process. It reads its orders from standard input, and prints its warnings."""

import contextlib
import os
import pickle
import resource
import socket
import sys
import threading

from bardo_proto.text import safe_text

_MOST_FILES = 10_240


def main() -> None:
    orders = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    from bardo_daemon.sources.otlp.server import serve

    serve(socket.socket(fileno=int(sys.argv[1])), orders, _warn)


def _end_with_parent() -> None:
    """Free the port at once. Nothing that was not durable has been confirmed to an exporter."""
    os.read(0, 1)
    os._exit(0)


def _warn(cause: str) -> None:
    with contextlib.suppress(OSError):
        os.write(1, f"{safe_text(' '.join(cause.split()), 500)}\n".encode())


if __name__ == "__main__":
    main()
