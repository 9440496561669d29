"""The configuration is what an operator asks of a daemon. Sources declare their own options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from bardo_daemon.common import setting_values as values
from bardo_daemon.common.loopback import loopback_address
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.server.alert_rule import AlertRule
from bardo_daemon.server.option import Option, anywhere
from bardo_proto.text import golem_name
from bardo_proto.transport.hostport import HostPort
from bardo_proto.wire.typed_times import as_typed, duration

_T = TypeVar("_T")
# Less is likelier a forgotten unit than a wish to keep nothing.
LEAST_KEEP_BYTES = 256_000

GOLEM = Option[str | None](
    "golem",
    "NAME",
    "Whose a source's events are, where they do not say.",
    anywhere(lambda value: golem_name(values.text(value))),
    None,
    show_absent="unset",
)
LISTEN = Option[str | None](
    "listen",
    "ADDR",
    "Also serve paired keys over encrypted TCP.",
    anywhere(values.or_off(values.checked_text(HostPort.to_listen_on))),
    None,
)
METRICS = Option[str | None](
    "metrics",
    "ADDR",
    "Serve Prometheus metrics on a loopback port.",
    anywhere(values.or_off(values.checked_text(loopback_address))),
    None,
)
KEEP_SIZE = Option[int | None](
    "keep_size",
    "SIZE",
    "Delete the oldest events beyond this, as 2GB or 500MiB.",
    anywhere(values.or_off(partial(values.size_bytes, least=LEAST_KEEP_BYTES))),
    None,
    show="{:,} bytes".format,
)
KEEP_AGE = Option[float | None](
    "keep_age",
    "T",
    "Delete events older than this, as 30d.",
    anywhere(values.or_off(values.age)),
    None,
    show=as_typed,
)
MAX_GOLEMS = Option[int](
    "max_golems", "N", "The most Golems in memory; 1000 by default.", anywhere(values.count), 1000
)
SILENCE = Option[float](
    "silence",
    "T",
    "How long an agent may say nothing before its heart stops; 5m by default.",
    anywhere(lambda value: duration(values.text(value))),
    DEFAULT_SILENCE_S,
    show=as_typed,
)
OPTIONS: tuple[Option[Any], ...] = (
    GOLEM,
    LISTEN,
    METRICS,
    KEEP_SIZE,
    KEEP_AGE,
    MAX_GOLEMS,
    SILENCE,
)


@dataclass(frozen=True)
class Config:
    """The configuration gives each option's value, as `config[SILENCE]`."""

    # These are by key, and hold only what was asked for.
    given: Mapping[str, Any] = field(default_factory=dict)
    traces: TraceSettings = field(default_factory=TraceSettings)
    alerts: tuple[AlertRule, ...] = ()

    def __getitem__(self, option: Option[_T]) -> _T:
        return cast(_T, self.given.get(option.key, option.default))
