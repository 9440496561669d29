"""A receiver of traces for one agent, and the variables that point its exporter there."""

import contextlib
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from bardo_cli.hosting.command_ending import CommandEnding
from bardo_cli.output.printing import warn
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.sources.otlp.listener import Listener, ReceiverSettings
from bardo_proto.errors import BardoError
from bardo_proto.transport.destinations import Destination
from bardo_proto.transport.home import Home
from bardo_proto.transport.hostport import HostPort

_LOOPBACK = "127.0.0.1"
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_BATCH_DELAY_MS = "100"
_MAX_WARNINGS = 5


class TraceReceiver:
    """The receiver takes one agent's traces, and points its exporter there."""

    def __init__(
        self,
        address: Destination,
        is_home: bool,
        golem: str | None,
        settings: Path | None,
        ending: CommandEnding,
    ) -> None:
        self._address = address
        self._is_home = is_home
        self._golem = golem
        self._settings = settings
        self._ending = ending
        self._said = set[str]()
        self._token = secrets.token_hex(16)
        self._serving = contextlib.ExitStack()

    def finish(self) -> None:
        """Stop receiving. Spans that are not yet durable go to the spool."""
        self._serving.close()

    @contextlib.contextmanager
    def around(self, env: Mapping[str, str], wanted: bool | None) -> Iterator[Mapping[str, str]]:
        """Give the agent's environment.

        Unless `wanted` says so, no other collector loses its traces.
        """
        taken = next((name for name in _ENDPOINTS if env.get(name)), None)
        if taken and wanted is None:
            warn(f"{taken} is set, so traces go there: choose with --otlp or --no-otlp")
        elif wanted is not False:
            try:
                listener = Listener(HostPort(_LOOPBACK, 0), self._orders, self._warn)
            except OSError as error:
                warn(f"cannot receive traces: {error.strerror}")
            else:
                self._serving.enter_context(listener.serving(is_lazy=True))
                env = _exporter_environment(env, listener.port, self._golem, self._token)
        with self._serving:
            yield env

    def _orders(self) -> ReceiverSettings:
        from bardo_cli.settings.traces import read_traces

        try:
            settings = read_traces(self._settings)
        except (BardoError, OSError) as error:  # what could not be read may have asked for privacy
            self._warn(f"storing no content, and using the default rules: {error}")
            settings = TraceSettings(content=False)
        log = Home.default().log if self._is_home else None
        return ReceiverSettings(
            self._address,
            log,
            settings,
            self._golem,
            self._token,
            True,
            self._ending.id,
            self._ending.path,
        )

    def _warn(self, cause: str) -> None:
        if cause not in self._said and len(self._said) < _MAX_WARNINGS:
            self._said.add(cause)
            with contextlib.suppress(OSError):
                warn(f"traces: {cause}")


def _exporter_environment(
    env: Mapping[str, str], port: int, golem: str | None, token: str
) -> dict[str, str]:
    endpoint, (for_all, for_traces) = f"http://{_LOOPBACK}:{port}", _ENDPOINTS
    ours = {for_traces: f"{endpoint}/v1/traces"}
    ours["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"] = "http/protobuf"
    ours["OTEL_EXPORTER_OTLP_TRACES_HEADERS"] = f"authorization=Bearer%20{token}"
    defaults = {"OTEL_TRACES_EXPORTER": "otlp", "OTEL_BSP_SCHEDULE_DELAY": _BATCH_DELAY_MS}
    if not env.get(for_all):
        ours[for_all] = endpoint
        defaults["OTEL_EXPORTER_OTLP_PROTOCOL"] = "http/protobuf"
        # Metrics would follow that endpoint too, and be turned away.
        defaults["OTEL_METRICS_EXPORTER"] = "none"
        if not env.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT"):
            ours["OTEL_EXPORTER_OTLP_LOGS_HEADERS"] = ours["OTEL_EXPORTER_OTLP_TRACES_HEADERS"]
            # A call's content should come ahead of its span.
            defaults |= {"OTEL_LOGS_EXPORTER": "otlp", "OTEL_BLRP_SCHEDULE_DELAY": "50"}
    if golem:
        ours["OTEL_SERVICE_NAME"] = golem
    if any(name.lower() in ("http_proxy", "all_proxy") for name in env):
        spared = env.get("no_proxy") or env.get("NO_PROXY")
        spared = spared if spared == "*" else ",".join(filter(None, [spared, _LOOPBACK]))
        ours |= {"no_proxy": spared, "NO_PROXY": spared}
    return {**defaults, **env, **ours}
