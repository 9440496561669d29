"""Every event type by name. Defining a class in one of the spelling modules registers it."""

from types import ModuleType
from typing import TypeVar

from bardo_proto.events import (
    bardo_additions,
    between_golems,
    catalogue,
    consciousness,
    older_runtime_spelling,
    runs,
    runtime_snapshot,
    rust_spelling,
    tick_steps,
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


HOMONYMS = {
    tag_of(kind): kind
    for kind in _defined_in(older_runtime_spelling, older_runtime_spelling.Homonym)
}
FLAT = {
    tag_of(kind): kind
    for module in (
        catalogue,
        bardo_additions,
        tick_steps,
        between_golems,
        consciousness,
        older_runtime_spelling,
        runtime_snapshot,
        traces,
        runs,
    )
    for kind in _defined_in(module, Event)
    if not issubclass(kind, older_runtime_spelling.Homonym)
}
RUST = {
    kind.__name__[0].lower() + kind.__name__[1:]: kind
    for kind in _defined_in(rust_spelling, rust_spelling.Payload)
}
SERDE = {kind.__name__: kind for kind in _defined_in(consciousness, Event)}
