"""`--otlp ADDR` receives traces from any exporter."""

from pathlib import Path
from typing import TYPE_CHECKING

from bardo_daemon.common import setting_values as values
from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option, anywhere, optional_path
from bardo_daemon.sources.declaration import Attached, SourceDeclaration
from bardo_daemon.sources.otlp.address_and_token import DEFAULT_PORT, address_of, token_for

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext


def _read_address(value: object) -> str:
    written = str(DEFAULT_PORT) if value is True else values.text(value)
    return str(address_of(written)).removeprefix("tcp://")


_ADDRESS = Option[str | None](
    "otlp",
    "[ADDR]",
    "Receive OpenTelemetry traces over OTLP; at 127.0.0.1:4318 by default.",
    anywhere(values.or_off(_read_address)),
    None,
    bare_value=str(DEFAULT_PORT),
)
_TOKEN_FILE = Option[Path | None](
    "otlp_token_file",
    "FILE",
    "The token that exporters must send; otherwise $BARDO_OTLP_TOKEN. Needed off loopback.",
    optional_path,
    None,
)


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.otlp.start import attach

    return attach(context, context.config[_ADDRESS] or "", context.config[_TOKEN_FILE])


def _check(config: Config) -> str | None:
    if (address := config[_ADDRESS]) is None:
        return None
    token_for(address_of(address), config[_TOKEN_FILE])
    kept = "content is stored" if config.traces.content else "no content is stored"
    return f"Traces: {kept}; patterns to redact: {len(config.traces.redact)}"


SOURCE = SourceDeclaration((_ADDRESS, _TOKEN_FILE), _attach, _check)
