"""An interpreter that has made the command's imports, and forks a process for each command.

The imports are most of what a short command costs. Run as a module, this is that interpreter.
"""

import atexit
import fcntl
import gc
import importlib
import json
import os
import socket
import sys
import termios
import threading

# Sources, metrics and the signals' mathematics are left for the commands that want them.
_LOADED = (
    "bardo_cli.main",
    "bardo_cli.arguments.logs",
    "bardo_cli.hosting.viewer",
    "bardo_cli.hosting.replay_server",
    "bardo_daemon.daemon",
    "bardo_daemon.common.diagnostic_log",
    "bardo_daemon.repair.backup",
    "bardo_daemon.repair.salvage",
    "bardo_daemon.repair.verify",
    "bardo_daemon.share.clip",
    "bardo_viewer.frontends.single_frame",
    "bardo_viewer.frontends.terminal.app",
)


def send(channel, message, descriptors=()):
    data = json.dumps(message).encode() + b"\n"
    channel.sendall(data[socket.send_fds(channel, [data], descriptors) :])


def receive(channel):
    data, descriptors, *_ = socket.recv_fds(channel, 1 << 16, 3)
    while not data.endswith(b"\n"):
        if not (more := channel.recv(1 << 16)):
            raise EOFError
        data += more
    return json.loads(data), descriptors


def _become(args, env, folder, umask, new_session, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if new_session:
        os.setsid()
    if new_session and os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        sys.stdout.reconfigure(line_buffering=True)
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.modules["bardo_cli.hosting.startup_speed"].GIVEN_ENVIRONMENT.clear()
    sys.modules["bardo_cli.hosting.startup_speed"].GIVEN_ENVIRONMENT.update(env)
    sys.argv[1:] = args


def _fork_when_asked(channel):
    """Returns only in a child."""
    while True:
        try:
            request, streams = receive(channel)
        except EOFError:
            sys.exit()
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            send(channel, os.waitstatus_to_exitcode(status) if ended else None)
        elif os.fork():
            for stream in streams:
                os.close(stream)
        else:
            try:
                return _become(**request, streams=streams)
            finally:
                send(channel, os.getpid())


def _run(main):
    """Ends as an interpreter does, but for freeing its modules, which would copy every page."""
    try:
        main()
    except SystemExit as ending:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ending.code)


if __name__ == "__main__":
    sys.modules.setdefault("rich", None)  # as the command does
    for module in _LOADED:
        importlib.import_module(module)
    cli = sys.modules["bardo_cli.main"]
    cli.bardo.list_commands(None)
    cli.bardo.commands.clear()  # each process still has to find its own
    gc.freeze()
    with socket.socket(fileno=int(sys.argv[1])) as asking:
        _fork_when_asked(asking)
    _run(cli.main)
