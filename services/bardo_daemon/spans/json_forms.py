"""Spans out of JSON: OTLP's, and what SDKs and tracing servers write when they dump them."""

import base64
import contextlib
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.dialects.langfuse import is_observation, of_observation
from bardo_daemon.spans.dialects.registry import in_convention
from bardo_daemon.spans.span import Attributes, LogRecord, Span, amount, first, word
from bardo_proto.errors import Refused

# One JSON value of a file, such as a whole export on one line.
MAX_DOCUMENT_BYTES = 256 << 20
_MAX_DEPTH = 24
_MAX_ID_CHARS = 64
_SIGN = re.compile(rb'[".](?:resource_?spans|span_?id|traceId)"\s*:', re.IGNORECASE)
_OUR_OWN = re.compile(rb'\{\s*"(?:type"\s*:\s*"\w+\.|bardo")')
# What holds spans, from the outside in.
_HOLDERS = (
    *("result", "data", "observations", "traces", "trace", "batches", "resourcespans"),
    *("scopespans", "instrumentationlibraryspans", "spans"),
)
_STARTS = ("starttimeunixnano", "starttime", "startns", "timestamp", "start")
_PARENTS = (
    *("parentspanid", "parentid", "parent", "parentspancontext", "parentobservationid"),
    "references",
)
# These are the names and the numbers of the two kinds.
_ENTRY_KINDS = ("SERVER", "CONSUMER", "2", "5")
_HAS_REMOTE_PARENT = 0x200
_DURATION = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


def may_hold_spans(raw: bytes | bytearray) -> bool:
    """Guess quickly, since every event of every file is asked."""
    is_likely = (b"pan" in raw or b"traceId" in raw) and not _OUR_OWN.match(raw)
    return is_likely and _SIGN.search(raw) is not None


def spans_of_record(raw: bytes) -> list[Span | LogRecord | Refused] | None:
    """Give None if it is no trace after all, such as an event that mentions a span."""
    try:
        document = json.loads(raw.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    fields = _squashed(document)
    if "resourcelogs" in fields:
        return [*log_records_in(document)]
    if ("type" in fields and not is_observation(fields)) or "payload" in fields:
        return None
    if any(key.endswith("spans") and isinstance(fields[key], list) for key in fields):
        return [*spans_in(document)]
    # A log record may bear a span's id and a time, but it has no end.
    has_end = any(key.startswith(("end", "duration")) for key in fields)
    is_holder = "spanid" not in fields and fields.keys() & _HOLDERS
    return ([*spans_in(document)] or None) if has_end or is_holder else None


def spans_in(document: Any) -> Iterator[Span | Refused]:
    return _walk(document, {}, None, {}, 0, is_span=False)


def _walk(
    value: Any, resource: Attributes, scope: str | None, hosts: Any, depth: int, is_span: bool
) -> Iterator[Span | Refused]:
    if depth > 8 * _MAX_DEPTH:
        yield Refused("spans are nested too deeply")
        return
    if isinstance(value := parsed(value), list):
        for item in value:
            yield from _walk(item, resource, scope, hosts, depth + 1, is_span)
        return
    fields = _squashed(value)
    hosts = fields.get("processes", hosts)
    resource = _resource(fields, hosts) or resource
    named = first(fields, "scope", "instrumentationscope", "instrumentationlibrary")
    scope = word(_squashed(named), "name") or word(fields, "scopename") or scope
    holder = next((key for key in _HOLDERS if isinstance(fields.get(key), list | dict)), None)
    if holder and not is_span and "spanid" not in fields:
        yield from _walk(fields[holder], resource, scope, hosts, depth + 1, holder == "spans")
    elif is_span or "name" in fields or "spanid" in fields:
        try:
            yield _span(fields, resource, scope)
        except Refused as refusal:
            yield refusal
        if isinstance(children := first(fields, "childspans", "children"), list):
            yield from _walk(children, resource, scope, hosts, depth + 1, True)


def _squashed(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return {
        key if key.startswith("attributes.") else key.lower().replace("_", ""): inner
        for key, inner in value.items()
    }


def _resource(fields: dict[str, Any], hosts: Any) -> Attributes:
    if given := first(fields, "resource", "resourceattributes"):
        inner = first(_squashed(given), "attributes")
        return _attributes(given if inner is None else inner)
    process = first(fields, "process", "localendpoint")
    if isinstance(hosts, dict) and (host := word(fields, "processid")):
        process = hosts.get(host)
    name = word(_squashed(process), "servicename") or word(fields, "servicename")
    return {"service.name": name} if name else {}


def _span(fields: dict[str, Any], resource: Attributes, scope: str | None) -> Span:
    context = fields | _squashed(first(fields, "context", "spancontext"))
    trace = _id(first(context, "traceid", "context.traceid"), 16)
    own = _id(first(context, "spanid", "context.spanid", "id"), 8)
    if not trace or not own:
        raise Refused("a span needs a trace id and a span id, which are not all zeros")
    parent = first(fields, *_PARENTS)
    parent = parent[0] if isinstance(parent, list) and parent else parent
    parent = _squashed(parent).get("spanid") if isinstance(parent, dict) else parent
    start = _time_ns(first(fields, *_STARTS))
    end = _time_ns(first(fields, "endtimeunixnano", "endtime", "endns", "end"))
    if not (start := start or end):
        raise Refused(f"the span {own} has no usable time")
    end = end or start + _duration_ns(fields.get("duration"))
    attributes = _attributes(first(fields, "attributes", "spanattributes", "tags"))
    columns = {k[11:]: v for k, v in fields.items() if k.startswith("attributes.")}
    attributes |= _attributes(of_observation(fields) if is_observation(fields) else columns)
    if (kind := word(fields, "spankind")) and kind.isupper() and "_" not in kind:
        attributes.setdefault("openinference.span.kind", kind)
    name = word(fields, "name", "spanname", "operationname") or "unnamed"
    events = [*_events(first(fields, "events", "logs"))]
    when = start, max(start, end)
    error = _error(fields, attributes, raised=any(name == "exception" for name, _ in events))
    parent = None if _id(parent, 8) == own else _id(parent, 8)
    span = Span(trace, own, parent, name, *when, error, attributes, events, resource, scope)
    span.is_entry = (word(fields, "kind") or "").upper().endswith(_ENTRY_KINDS)
    span.is_entry |= bool(int(amount(fields, "flags") or 0) & _HAS_REMOTE_PARENT)
    span.dropped_attributes = int(amount(fields, "droppedattributescount") or 0)
    return in_convention(span)


def log_records_in(document: Any) -> Iterator[LogRecord]:
    """Yield the GenAI records of OTLP logs that name their span. Other logs are not ours."""
    level = [document]
    for name in ("resourcelogs", "scopelogs", "logrecords"):
        held = (_squashed(item).get(name) for item in level)
        level = [item for items in held if isinstance(items, list) for item in items]
    for fields in map(_squashed, level):
        attributes = _attributes(fields.get("attributes"))
        name = word(fields, "eventname") or word(attributes, "event.name") or ""
        trace, span = _id(fields.get("traceid"), 16), _id(fields.get("spanid"), 8)
        if trace and span and name.startswith("gen_ai."):
            time_ns = _time_ns(fields.get("timeunixnano")) or _time_ns(
                fields.get("observedtimeunixnano")
            )
            body = {"body": _any_value(fields.get("body"), 0)}
            yield LogRecord(f"{trace}/{span}", name, time_ns or 0, attributes | body)


def _events(given: Any) -> Iterator[tuple[str, Attributes]]:
    for fields in map(_squashed, given if isinstance(given, list) else ()):
        attributes = _attributes(first(fields, "attributes", "fields"))
        yield word(fields, "name") or word(attributes, "event") or "event", attributes


def _error(fields: dict[str, Any], attributes: Attributes, raised: bool) -> str | None:
    status = _squashed(given := fields.get("status"))
    code = word(status, "code", "statuscode") or word(fields, "statuscode")
    code = code or word(attributes, "otel.status_code") or (given if isinstance(given, str) else "")
    message = word(status, "message", "description") or word(fields, "statusmessage")
    if code == "2" or code.upper().endswith("ERROR") or attributes.get("error") in (True, "true"):
        return message or word(attributes, "otel.status_description") or ""
    is_ok = code == "1" or code.upper().endswith("OK")
    return None if is_ok or not (raised or word(attributes, "error.type")) else ""


def _id(written: Any, size: int) -> str | None:
    """Give an id as lower-case hex.

    One that is in no known form still tells its span from the others.
    """
    # An integer that has been through a tool with only doubles, or that was put in quotes.
    digits = len(written) if isinstance(written, str) and written.isdecimal() else 0
    if 2 * size < digits <= 2.5 * size or (isinstance(written, float) and written.is_integer()):
        written = int(written)
    if type(written) is int:
        return f"{written % 256**size:0{2 * size}x}" if written else None
    if not isinstance(written, str):
        return None
    text = written.removeprefix("0x")
    if re.fullmatch(r"[0-9a-fA-F]*", text):
        return text.lower().zfill(2 * size)[:_MAX_ID_CHARS] if text.strip("0") else None
    with contextlib.suppress(ValueError):
        if len(raw := base64.urlsafe_b64decode(written.rstrip("=") + "==")) == size:
            return raw.hex() if any(raw) else None
    return re.sub(r"[^\w=+-]", "_", written[:_MAX_ID_CHARS], flags=re.ASCII)


def _time_ns(written: Any) -> int | None:
    """Read ISO text, JavaScript's pair of seconds and nanoseconds, or Unix time in any unit."""
    try:
        if isinstance(written, list):
            written = int(written[0]) * 10**9 + int(written[1])
        elif isinstance(written, str) and ":" in written:
            moment = datetime.fromisoformat(written)
            written = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000
        number = int(written) if str(written).isdecimal() else float(written)
        scale = next(s for s in (10**9, 10**6, 10**3, 1) if number * s < 2**63)
        return round(number * scale) if number >= 1e8 else None
    except (TypeError, ValueError, OverflowError, IndexError, StopIteration):
        return None


def _duration_ns(written: Any) -> int:
    seconds = 0.0
    if isinstance(written, int | float) and 0 < written < 1e13:
        seconds = written / 1e6
    elif isinstance(written, str) and len(written) < 40 and (iso := _DURATION.fullmatch(written)):
        seconds = sum(float(n or 0) * s for n, s in zip(iso.groups(), (3600, 60, 1), strict=True))
    return round(min(seconds, 1e7) * 1e9)


def _attributes(given: Any, depth: int = 0) -> Attributes:
    if isinstance(given := parsed(given), list):
        pairs = (pair for pair in map(_squashed, given) if isinstance(pair.get("key"), str))
        return {pair["key"]: _any_value(pair.get("value"), depth + 1) for pair in pairs}
    flat: Attributes = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        # Phoenix nests what the conventions spell with dots.
        if isinstance(value, dict) and "." not in key:
            flat |= _flattened(key, value, 0)
        elif value is not None:
            flat[key] = _plain(value, 0)
    return flat


def _flattened(prefix: str, value: Any, depth: int) -> Attributes:
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return {prefix: _plain(value, 0)}
    flat: Attributes = {}
    for key, inner in value.items():
        flat |= _flattened(f"{prefix}.{key}", inner, depth + 1)
    return flat


def _any_value(given: Any, depth: int) -> Any:
    if not isinstance(given, dict) or depth > _MAX_DEPTH:
        return _plain(given, depth)
    for kind, value in _squashed(given).items():
        if kind == "arrayvalue":
            items = _squashed(value).get("values")
            return [_any_value(v, depth + 1) for v in items] if isinstance(items, list) else []
        if kind == "kvlistvalue":
            return _attributes(_squashed(value).get("values"), depth)
        if kind == "intvalue" and re.fullmatch(r"-?[0-9]{1,19}", str(value)):
            return int(value)
        if kind.endswith("value"):
            return _plain(value, depth)
    return None


def _plain(value: Any, depth: int) -> Any:
    """Give a plain value, no deeper than an event may be."""
    if not isinstance(value, dict | list):
        return value
    if depth > _MAX_DEPTH:
        return "…"
    if isinstance(value, list):
        return [_plain(inner, depth + 1) for inner in value]
    return {key: _plain(inner, depth + 1) for key, inner in value.items()}
