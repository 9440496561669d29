"""The JSON Schema of the known events, generated from their types."""

from collections.abc import Mapping
from typing import Any

import msgspec

from bardo_proto.events.base import Spelled
from bardo_proto.events.registry import FLAT, HOMONYMS, RUST, SERDE


def json_schema() -> dict[str, Any]:
    kinds = [*FLAT.values(), *HOMONYMS.values(), *RUST.values()]
    references, definitions = msgspec.json.schema_components(kinds)
    reference_of = dict(zip(kinds, references, strict=True))

    def variants(named: Mapping[str, type[Spelled]]) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for name, kind in named.items():
            fields = _untagged(definitions[reference_of[kind]["$ref"].rpartition("/")[2]])
            found.append({"type": "object", "properties": {name: fields}, "required": [name]})
            if not fields["required"]:
                found.append({"const": name})
        return found

    envelope = {
        "title": "Rust envelope",
        "type": "object",
        "properties": {
            "seq": {"type": "integer"},
            "tsMillis": {"type": "integer"},
            "tick": {"type": "integer"},
            "subsystem": {"type": "string"},
            "payload": {"anyOf": [*variants(RUST), {"$ref": "#/$defs/ConsciousnessEvent"}]},
        },
        "required": ["payload"],
    }
    serde = {"anyOf": variants(SERDE)}
    flat = [reference_of[kind] for kind in (*FLAT.values(), *HOMONYMS.values())]
    in_envelope = {reference_of[kind]["$ref"].rpartition("/")[2] for kind in RUST.values()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Bardo event",
        "anyOf": [*flat, envelope, {"$ref": "#/$defs/ConsciousnessEvent"}],
        "$defs": {name: part for name, part in definitions.items() if name not in in_envelope}
        | {"ConsciousnessEvent": serde},
    }


def _untagged(schema: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {key: part for key, part in schema["properties"].items() if key != "type"},
        "required": [key for key in schema["required"] if key != "type"],
    }
