"""The command group, and how errors leave it."""

import gc
import os
import sys

import click

from bardo_cli.command_loader import CommandGroup
from bardo_cli.commands import watch_and_replay
from bardo_cli.output.printing import warn
from bardo_cli.settings import viewer_flags
from bardo_proto.errors import BardoError, DaemonAbsent

_COMPLETE = "_BARDO_COMPLETE"
EXIT_ERROR = 2
EXIT_NO_DAEMON = 3
EXIT_INTERRUPTED = 130
EXIT_PIPE_CLOSED = 141


@click.group(
    cls=CommandGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bardo-terminal")
@viewer_flags.for_viewer
@click.pass_context
def bardo(context: click.Context) -> None:
    """A body in the terminal for an autonomous agent. With no command, it watches.

    BARDO_HOME holds the log, the sockets and config.toml; the default is ~/.local/state/bardo.
    For completion, add this to ~/.bashrc: eval "$(_BARDO_COMPLETE=bash_source bardo)"
    """
    if context.invoked_subcommand is None:
        context.invoke(watch_and_replay.watch)


def main() -> None:
    # Our arrays are small: a pool of BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Wherever rich is installed, structlog loads it for coloured tracebacks, which we never print.
    # That would add a tenth of a second to every command that keeps a journal.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    status = _run()
    gc.freeze()  # all is closed by now, and the last collections would be a sixth of a short run
    sys.exit(status)


def _run() -> int:
    if asked := os.environ.get(_COMPLETE):
        from click.shell_completion import shell_complete

        return shell_complete(bardo, {}, "bardo", _COMPLETE, asked)
    try:
        with bardo.make_context("bardo", sys.argv[1:]) as context:
            bardo.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        warn(error.format_message())
        return EXIT_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_PIPE_CLOSED
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return EXIT_ERROR
    except BardoError as error:
        warn(str(error))
        return EXIT_NO_DAEMON if isinstance(error, DaemonAbsent) else EXIT_ERROR
    except Exception as error:
        import sqlite3  # only now, since a viewer opens no log

        if not isinstance(error, sqlite3.Error):
            raise
        from bardo_daemon.store.database import cause_of

        warn(f"cannot use the log: {cause_of(error)}")
        return EXIT_ERROR
    return 0
