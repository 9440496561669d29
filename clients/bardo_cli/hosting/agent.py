"""The agent's process, from its start until its events are safe."""

import contextlib
import resource
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from bardo_cli.hosting.agent_output import AgentOutput
from bardo_cli.hosting.agent_signals import ENDING, SignalForwarder
from bardo_cli.hosting.command_ending import CommandEnding
from bardo_cli.hosting.run_daemon import RunDaemon
from bardo_cli.hosting.trace_receiver import TraceReceiver
from bardo_cli.output.printing import warn
from bardo_proto.errors import BardoError
from bardo_proto.transport import command_golems
from bardo_proto.transport.destinations import Destination, destination, spool_for
from bardo_proto.transport.home import Home
from bardo_proto.transport.redelivery import Redelivery, open_spooling_outbox
from bardo_proto.transport.send_queue import Policy, SendQueue, new_run

EXIT_CANNOT_EXECUTE = 126
EXIT_NOT_FOUND = 127

# What waits in memory while the daemon is slow or away. The rest goes to the spool.
_BUFFERED_EVENTS = 500_000
_BUFFERED_BYTES = 128 << 20
_PATIENCE_S = 5.0
_HURRIED_S = 1.0
_POLL_S = 0.05


def record(
    command: Sequence[str],
    env: Mapping[str, str],
    golem: str | None,
    connect: str | None,
    pipe: bool,
    settings: Path | None,
    otlp: bool | None = None,
) -> int:
    """Give the agent's return code: below zero, the signal that killed it."""
    address = destination(connect)
    with contextlib.ExitStack() as stack:
        signals = stack.enter_context(contextlib.closing(SignalForwarder()))
        outlet = AgentOutput(pipe)
        if not outlet.is_terminal:
            env = {"PYTHONUNBUFFERED": "1", **env}
        at_home = None if connect else Home.default().address
        host = stack.enter_context(contextlib.closing(RunDaemon(at_home, settings)))
        while not host.wait_until_ready(_POLL_S):
            if stops := ENDING.intersection(signals.wait(0)):
                return -min(stops)
        ending = stack.enter_context(contextlib.closing(CommandEnding(command, golem)))
        if ending.path and not connect:
            env = {**env, command_golems.VARIABLE: str(ending.path)}
        exporting = TraceReceiver(address, not connect, golem, settings, ending)
        env = stack.enter_context(exporting.around(env, otlp))
        try:
            agent = subprocess.Popen(command, env=env, stdout=outlet.agents_end, close_fds=False)
        except OSError as error:
            is_absent = isinstance(error, FileNotFoundError)
            warn(f"{command[0]}: {'command not found' if is_absent else error.strerror}")
            return EXIT_NOT_FOUND if is_absent else EXIT_CANNOT_EXECUTE
        signals.pass_to(agent)
        policy = Policy(_BUFFERED_EVENTS, _BUFFERED_BYTES)
        outbox = open_spooling_outbox(address, new_run(golem, relayed=True), policy)
        stack.callback(outbox.close)

        def record_printed(raw: bytes) -> None:
            ending.note_printed(raw)
            outbox.put(raw)

        outlet.start(agent, record_printed)
        while agent.poll() is None:
            if signal.SIGWINCH in signals.wait(1.0):
                outlet.copy_size()
        signals.wait(0)  # the one that ended the agent does not cut our own work short
        outlet.finish()
        while not (outlet.wait_until_empty(_HURRIED_S) or signals.is_interrupted()):
            pass
        exporting.finish()
        _settle(outbox, host, signals)
        if is_heard := not outbox.pending:
            _deliver_spool(address, host, signals)
        for raw in ending.events(agent.returncode):
            outbox.put(raw)
        if is_heard:
            _settle(outbox, host, signals)
        _close_and_report(outbox, host)
    return agent.returncode


def exit_as(returncode: int) -> int:
    """A shell tells a death by signal from an exit status, and stops its script at Ctrl-C."""
    if returncode >= 0:
        return returncode
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the agent's
    with contextlib.suppress(OSError):
        signal.signal(-returncode, signal.SIG_DFL)
    signal.raise_signal(-returncode)
    return 128 - returncode


def _settle(outbox: SendQueue, host: RunDaemon, signals: SignalForwarder) -> None:
    """Wait for as long as a daemon keeps answering, or until we are told to stop."""
    host.step_in()
    progress = outbox.progress
    deadline = time.monotonic() + _PATIENCE_S
    while not outbox.flush(_POLL_S) and time.monotonic() < deadline:
        if signals.is_interrupted():
            outbox.flush(_HURRIED_S)
            return
        if outbox.progress > progress or host.is_opening:
            progress = outbox.progress
            deadline = time.monotonic() + _PATIENCE_S


def _deliver_spool(address: Destination, host: RunDaemon, signals: SignalForwarder) -> None:
    """Record what the agent's own Emitter, or the receiver of its traces, left as it ended."""

    def goes_on(stalled_s: float) -> bool:
        return not signals.is_interrupted() and (stalled_s < _PATIENCE_S or host.is_opening)

    spool = spool_for(address)
    with contextlib.suppress(OSError, BardoError):
        if not Redelivery(address, spool, goes_on=goes_on).deliver():
            warn(f"events wait in {spool.folder} until a daemon can take them")


def _close_and_report(outbox: SendQueue, host: RunDaemon) -> None:
    cause = outbox.trouble or host.trouble or outbox.holdup
    refusal = outbox.last_error
    outbox.close()
    with contextlib.suppress(OSError):  # the agent's status matters more than our last words
        if outbox.refused:
            warn(f"{_events(outbox.refused)} refused; the last: {refusal}")
        if outbox.dropped:
            warn(f"{_events(outbox.dropped)} dropped: {outbox.last_error}")
        if outbox.left:
            warn(f"{_events(outbox.left)} left in the spool, to be recorded later: {cause}")


def _events(count: int) -> str:
    return f"{count:,} event{'s' if count != 1 else ''}"
