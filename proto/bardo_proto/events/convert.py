"""A JSON object to a typed event: forgiving about how it is written, strict about its meaning."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect

from bardo_proto.errors import Refused
from bardo_proto.events.registry import squash

_T = TypeVar("_T", bound=Struct)


@dataclass(frozen=True)
class _Shape:
    keys: frozenset[str]
    keys_by_squashed: dict[str, str]
    ranges: list[tuple[str, float, float]]
    nested: dict[str, type[Struct]]
    loose: list[str]


@cache
def _shape_of(kind: type[Struct]) -> _Shape:
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    ranges = []
    nested = {}
    for field in info.fields:
        options = field.type.types if isinstance(field.type, inspect.UnionType) else [field.type]
        for option in options:
            if isinstance(option, inspect.Metadata) and option.extra:
                low, high = option.extra["range"]
                ranges.append((field.name, low, high))
            elif isinstance(option, inspect.StructType):
                nested[field.name] = option.cls
    keys = [field.encode_name for field in info.fields]
    by_squashed = {squash(key): key for key in keys}
    loose = [field.name for field in info.fields if isinstance(field.type, inspect.AnyType)]
    return _Shape(frozenset([*keys, "type"]), by_squashed, ranges, nested, loose)


def open_fields(kind: type[Struct]) -> list[str]:
    """Give those that may hold what their type does not describe."""
    return [*_shape_of(kind).nested, *_shape_of(kind).loose]


def needs_clamping(kind: type[Struct]) -> bool:
    return bool(_shape_of(kind).ranges or _shape_of(kind).nested)


def build(fields: dict[str, Any], kind: type[_T]) -> _T:
    if fields.keys() <= _shape_of(kind).keys:
        try:
            return msgspec.convert(fields, kind)
        except msgspec.ValidationError:
            pass
    try:
        event = msgspec.convert(_respelled(fields, kind), kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(str(error).replace("`$.", "`").replace(" - at ", " at ")) from None
    _require_finite(event, "")
    return event


def clamp(event: Struct) -> int:
    """Bring every ranged field into its range, and count those that were outside."""
    shape = _shape_of(type(event))
    clamped = 0
    for name, low, high in shape.ranges:
        value = getattr(event, name)
        if type(value) is float and not low <= value <= high:
            setattr(event, name, min(max(value, low), high))
            clamped += 1
    for name in shape.nested:
        if (inner := getattr(event, name)) is not None:
            clamped += clamp(inner)
    return clamped


def _respelled(fields: dict[str, Any], kind: type[Struct]) -> dict[str, Any]:
    shape = _shape_of(kind)
    known = {}
    for written, value in fields.items():
        key = shape.keys_by_squashed.get(squash(written))
        if key is not None and (key == written or key not in fields):
            is_nested = key in shape.nested and isinstance(value, dict)
            known[key] = _respelled(value, shape.nested[key]) if is_nested else value
    return known


def _require_finite(value: object, name: str) -> None:
    """JSON has no NaN, but a number in quotes can be one."""
    if isinstance(value, Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            _require_finite(inner, key)
    elif isinstance(value, float) and not math.isfinite(value):
        raise Refused(f"`{name[:40]}` is not a finite number")
