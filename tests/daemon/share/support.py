"""Cutting logs in this process, as the commands do."""

import contextlib
import math

import msgspec
from msgspec.structs import replace

from bardo_cli.arguments.logs import OpenLog, open_handler
from bardo_cli.arguments.privacy import Privacy
from bardo_cli.arguments.ranges import range_of
from bardo_daemon.golem.signal_values import Derived, DerivedRow, SignalValue
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.share.clip import write_clip
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.row_export import write
from bardo_proto import wire
from bardo_proto.wire.typed_times import When
from tests.support.logs import START


def token(text, **more):
    return {"type": "decision.token", "text": text, **more}


def row(position, at, event, golem="golem", source="test"):
    raw = event if isinstance(event, bytes) else msgspec.json.encode(event)
    time = round(START + at, 6)
    return wire.Row(position, golem, time, time, "file", source, raw)


def market(**values):
    return {"type": "market.observation", "values": values}


def derived(position, at, value):
    family = Derived(position - 1, {"belief-shift": SignalValue(value, START + at)})
    raw = msgspec.json.encode(DerivedRow({"surprise": family}))
    return replace(row(position, at, raw, source="signals"), source_kind="derived")


def rows(*timed):
    return [row(position, *item) for position, item in enumerate(timed, 1)]


def save(path, items):
    path.write_bytes(b"".join(write(item) + b"\n" for item in items))
    return path


def archive_of(items):
    recorder = Recorder(Log(open_scratch(), "test"))
    with recorder.transaction():
        for item in items:
            recorder.restore(item)
    return recorder.archive


def cut(ask, start=-math.inf, end=math.inf):
    opened = OpenLog(ask, is_live=False)
    bounds = (
        None if math.isinf(at) else When("epoch", round(START + at, 6)) for at in (start, end)
    )
    return range_of(opened, opened.status().golems, *bounds)


@contextlib.contextmanager
def clipped(path, ask, *bounds, patterns=(), keep_credentials=False):
    private = Privacy(patterns, keep_credentials, with_history=True)
    with path.open("wb") as file:
        write_clip(private.items_of(cut(ask, *bounds), "Cutting"), file)
    with open_handler([path], None) as queries:
        yield queries
