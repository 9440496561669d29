"""Every event type by name. Defining a class in one of the spelling modules registers it."""

from types import ModuleType
from typing import TypeVar

from bardo_proto.events import (
    catalogue,
    consciousness,
    inner,
    native,
    older,
    runs,
    runtime_snapshot,
    rust,
    social,
    traces,
)
from bardo_proto.events.base import Event, Spelled

_T = TypeVar("_T", bound=Spelled)


def squash(name: str) -> str:
    """Give the form in which `tsMillis`, `ts_millis` and `TS_MILLIS` are one name."""
    return name.lower().replace("_", "")


def _defined_in(module: ModuleType, base: type[_T]) -> list[type[_T]]:
    return [
        kind
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, base) and not kind.__subclasses__()
    ]


def tag_of(kind: type[Event]) -> str:
    return str(kind.__struct_config__.tag)


HOMONYMS = {tag_of(kind): kind for kind in _defined_in(older, older.Homonym)}
FLAT = {
    tag_of(kind): kind
    for module in (
        catalogue,
        native,
        inner,
        social,
        consciousness,
        older,
        runtime_snapshot,
        traces,
        runs,
    )
    for kind in _defined_in(module, Event)
    if not issubclass(kind, older.Homonym)
}
RUST = {
    kind.__name__[0].lower() + kind.__name__[1:]: kind for kind in _defined_in(rust, rust.Payload)
}
SERDE = {kind.__name__: kind for kind in _defined_in(consciousness, Event)}
