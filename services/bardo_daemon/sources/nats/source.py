"""`--nats URL` records this daemon's share of a fleet's events."""

from pathlib import Path
from typing import TYPE_CHECKING

from bardo_daemon.common import setting_values as values
from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option, anywhere, optional_path
from bardo_daemon.sources.declaration import Attached, SourceDeclaration
from bardo_proto.transport.nats.address import NatsAddress
from bardo_proto.transport.nats.subjects import checked_filter

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext


def _file_option(key: str, help: str) -> Option[Path | None]:
    return Option(key, "FILE", help, optional_path, None, show_absent="unset", needs="nats")


_URL = Option[str | None](
    "nats",
    "URL",
    "Record a fleet's stream: nats:// or tls://HOST:PORT.",
    anywhere(values.or_off(values.checked_text(NatsAddress.parse))),
    None,
    show=lambda url: str(NatsAddress.parse(url)),
)
_SUBJECTS = Option[tuple[str, ...]](
    "nats_subject",
    "FILTER",
    "This daemon's share of it, as 'bardo.events.north.>'. May be repeated.",
    anywhere(values.several(lambda value: checked_filter(values.text(value)))),
    (),
    show_absent="unset",
    needs="nats",
)
_FILES = (
    _file_option("nats_credentials", "A .creds file, an nkey, USER:PASSWORD or a token."),
    _file_option("nats_ca", "Trust these certificates, and insist on TLS."),
    _file_option("nats_cert", "A client certificate for NATS."),
    _file_option("nats_key", "Its key, if that is in another file."),
)


def _settings(config: Config) -> tuple[str, tuple[str, ...], list[Path | None]]:
    return config[_URL] or "", config[_SUBJECTS], [config[option] for option in _FILES]


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.nats.start import attach

    return attach(context, *_settings(context.config))


def _check(config: Config) -> None:
    if config[_URL]:
        from bardo_daemon.sources.nats.start import checked

        checked(*_settings(config))


SOURCE = SourceDeclaration((_URL, _SUBJECTS, *_FILES), _attach, _check)
