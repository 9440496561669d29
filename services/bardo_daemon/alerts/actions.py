"""Running a rule's command, and calling its webhook. Both end in time, whatever the other does."""

import asyncio
import contextlib
import os
import shutil
import signal
import ssl
import subprocess
import time
from email.utils import mktime_tz, parsedate_tz

from bardo_daemon.alerts.services import send
from bardo_daemon.common.credential_masking import mask_text
from bardo_daemon.server.alert_rule import AlertRule
from bardo_proto.errors import BardoError

# The runtime's socket takes commands that kill the agent, and the first of these opens it.
_WITHHELD = ("BARDO_RUNTIME_TOKEN", "BARDO_OTLP_TOKEN")
# Looking in now and then also keeps a command that floods its pipe from taking our time.
_POLL_S = 0.02
_DYING_S = 2.0
_KEPT_STDERR_BYTES = 300
_WORTH_RETRYING = (408, 429)


class ActionFailed(BardoError):
    """An action failed.

    The message never holds the webhook's address or the command's arguments.
    """

    def __init__(self, cause: str, is_final: bool = False, retry_after_s: float = 0.0) -> None:
        super().__init__(cause)
        self.is_final = is_final
        self.retry_after_s = retry_after_s


def missing_program(rule: AlertRule) -> str | None:
    return rule.command[0] if rule.command and not shutil.which(rule.command[0]) else None


async def act(rule: AlertRule, payload: bytes) -> None:
    if rule.command:
        await _run(rule.command, payload, rule.timeout_s)
    elif rule.webhook:
        await _post(rule.webhook, payload, rule.timeout_s)
    elif rule.notify and not await asyncio.to_thread(send, rule.notify, payload, rule.timeout_s):
        raise ActionFailed("the service could not be reached, or did not take the message")


async def _run(command: tuple[str, ...], payload: bytes, timeout_s: float) -> None:
    try:
        process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in _WITHHELD},
            start_new_session=True,
        )
    except OSError as error:
        raise ActionFailed(f"cannot run {command[0]}: {error.strerror}") from None
    try:
        async with asyncio.timeout(timeout_s):
            said = await _attend(process, payload)
    except TimeoutError:
        raise ActionFailed(f"{command[0]} was killed after {timeout_s:g} s") from None
    finally:
        await _end(process)
    if status := process.returncode:
        end = f"exited with {status}" if status > 0 else f"was ended by signal {-status}"
        raise ActionFailed(f"{command[0]} {end}{': ' if said else ''}{mask_text(said)[0]}")


async def _attend(process: subprocess.Popen[bytes], unsent: bytes) -> str:
    """Wait until it exits. Its pipes may stay open, held by something that it started."""
    assert process.stdin and process.stderr
    for pipe in (process.stdin, process.stderr):
        os.set_blocking(pipe.fileno(), False)
    said = b""
    while True:
        with contextlib.suppress(BrokenPipeError):  # it need not read its input
            if unsent:
                unsent = unsent[process.stdin.write(unsent) or 0 :]
        if not unsent:
            process.stdin.close()
        exited = process.poll() is not None
        said = (said + (process.stderr.read(1 << 16) or b""))[-_KEPT_STDERR_BYTES:]
        if exited:
            return said.decode(errors="replace").strip()
        await asyncio.sleep(_POLL_S)


async def _end(process: subprocess.Popen[bytes]) -> None:
    """One that cannot be killed, as on a hung mount, is left for `subprocess` to reap later."""
    for pipe in filter(None, (process.stdin, process.stderr)):
        pipe.close()
    if process.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for _ in range(round(_DYING_S / _POLL_S)):
        if process.poll() is not None:
            return
        await asyncio.sleep(_POLL_S)


async def _post(url: str, payload: bytes, timeout_s: float) -> None:
    import httpx

    try:
        # One deadline for the whole exchange, which an answer that trickles cannot put off.
        async with (
            httpx.AsyncClient(timeout=None, follow_redirects=False) as client,
            asyncio.timeout(timeout_s),
            client.stream(
                "POST", url, content=payload, headers={"content-type": "application/json"}
            ) as response,
        ):
            status = response.status_code
    except TimeoutError:
        raise ActionFailed(f"the webhook gave no answer in {timeout_s:g} s") from None
    except Exception as error:  # a wrong proxy or certificate file raises anything
        cause = _without_addresses(error)
        raise ActionFailed(f"the webhook could not be reached: {cause}") from None
    if not response.is_success:
        advice = ", and no redirect is followed" if response.is_redirect else ""
        raise ActionFailed(
            f"the webhook answered {status}{advice}",
            is_final=not response.is_server_error and status not in _WORTH_RETRYING,
            retry_after_s=_seconds_until(response.headers.get("retry-after", "")),
        )


def _seconds_until(retry_after: str) -> float:
    """The header holds a number of seconds or a date (RFC 9110, section 10.2.3)."""
    if retry_after.isdecimal():
        return float(retry_after)
    with contextlib.suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(mktime_tz(date) - time.time(), 0.0)
    return 0.0


def _without_addresses(error: BaseException) -> str:
    """A library's own message may quote the URL, so only the kind of the first cause is told."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) and error.errno:
        return os.strerror(error.errno) if error.errno > 0 else "its host's name is not known"
    return type(error).__name__
