"""What is fuzzed. Each target takes any bytes, and raises only if it has found a fault."""

import contextlib
import io
import itertools
import math
from functools import cache
from typing import get_args

import msgspec
import structlog

from bardo_daemon.files.event_splitting import read_records
from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.signal_values import FAMILIES
from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.store import base_state, row_export
from bardo_proto import wire
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events import decode
from bardo_proto.events.schema import json_schema
from bardo_proto.wire.outage_previews import read_answer, read_offer
from bardo_sim.life_stream import Simulation
from tests.support.logs import START, Life, clocks, decision, marker, mood, vote
from tests.viewer.atlas.support import picture

_OPENING = [mood(0.2, 0.5, 0), clocks(0.8, 0.9, 1), marker(), vote("casper", "hold"), decision("x")]
_PLACES = "hearth", "mind", "workspace", "grimoire", "dreams", "mortality", "tunnel", "ambient"


def _life():
    return Life(*enumerate(_OPENING))


@cache
def _opening():
    return _life().recorder.archive.opening("golem", START + 9)


def _require_finite(value):
    if isinstance(value, float):
        assert math.isfinite(value)
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            _require_finite(inner)


def _show(state):
    """A viewer can read the snapshot, and a checkpoint can hold the state."""
    for later_s in (0, 1000):
        frame = wire.Frame("run", "stream", sample(state, state.time + later_s))
        _require_finite(msgspec.to_builtins(wire.read_feed(wire.pack(frame))))
    wire.pack(state)


def events(data):
    """One event a line, into one Golem."""
    state = base_state.thaw(_opening())
    for raw in data.split(b"\n"):
        try:
            decoded = decode(raw)
        except Refused as refusal:
            str(refusal).encode()
            continue
        time = max(decoded.time or state.time + 0.5, state.time)
        if cue := fold(state, state.position + 1, time, decoded):
            assert wire.read_feed(wire.pack(wire.Cued("run", "stream", 0, time, cue))).cue == cue
    _show(state)
    assert base_state.thaw(base_state.freeze(state)) == state  # or it could not be pruned


def records(data):
    for line, raw in read_records(io.BufferedReader(io.BytesIO(data)), lambda *_: None):
        assert line > 0 and isinstance(raw, bytes)


def _answers(queries, *asked):
    for query in asked:
        wire.read_reply(wire.pack(queries.ask(query)))


def _look_through(queries):
    _answers(queries, wire.GetStatus(), wire.GetRows(), wire.GetBookmarks())
    for golem, head in queries.archive.heads.items():
        _answers(queries, wire.GetState(golem, queries.now(golem)), wire.GetHistory(golem))
        _show(head)


def batches(data):
    try:
        batch = read_offer(data)
    except wire.BadMessage:
        return
    recorder = _life().recorder
    ingest = Ingest(recorder, structlog.wrap_logger(structlog.ReturnLogger()))
    for now in (START + 10, START + 11):
        [reply], _ = ingest.accept([batch], now)
        read_answer(wire.pack(reply))
        assert ingest.recording
    _look_through(QueryHandler(recorder.archive, live=(ingest, lambda: START + 12)))


def queries(data):
    try:
        query = wire.read_query(data)
    except wire.BadMessage as error:
        wire.pack(wire.Failure(str(error), id=error.id))
        return
    queries = _life().queries
    _answers(queries, query)
    for player in queries.playbacks.players.values():
        player.advance(0.1)
        wire.pack(player.snapshot(queries.silence_s))


def replies(data):
    for read in (read_answer, wire.read_reply, wire.read_feed):
        with contextlib.suppress(wire.BadMessage):
            read(data)


def envelopes(data):
    life = Life()
    with life.recorder.transaction():
        for line in data.split(b"\n"):
            with contextlib.suppress(BardoError):
                item = row_export.read(line)
                assert row_export.read(row_export.write(item)) == item
                life.recorder.restore(item)
    _look_through(life.queries)


def bases(data):
    base, life = msgspec.structs.replace(_opening(), state=data), Life()
    try:
        state = base_state.thaw(base)
    except BardoError:
        return
    with contextlib.suppress(BardoError):  # what a log refuses must still fold
        with life.recorder.transaction():
            life.recorder.restore(base)
        place = _PLACES[len(data) % len(_PLACES)]
        picture(life, max(state.time, base.time) - START, place, size=(80, 24))
    for event in _OPENING:
        fold(state, state.position + 1, state.time + 1, decode(msgspec.json.encode(event)))
    _show(state)
    for family in FAMILIES:
        Deriver().derive(state, state.time, family).result()


TARGETS = {f.__name__: f for f in (events, records, batches, queries, replies, envelopes, bases)}


def _example(schema, definitions):
    """A value with every field that a JSON Schema allows."""
    if "$ref" in schema:
        return _example(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if options := schema.get("anyOf"):
        return _example(next(o for o in options if o.get("type") != "null"), definitions)
    if "properties" in schema:
        return {key: _example(inner, definitions) for key, inner in schema["properties"].items()}
    plain = {"number": 0.5, "integer": 3, "boolean": True, "array": [], "object": {}}
    return schema.get("enum", [plain.get(schema.get("type"), "word")])[0]


def example_events():
    definitions = json_schema()["$defs"]
    return [_example(schema, definitions) for schema in definitions.values()]


def _lived_base(scenario, seconds):
    life = Life.simulated(Simulation(scenario, duration_s=seconds))
    return life.recorder.archive.opening("golem", START + seconds)


def seeds():
    """For each target, sound inputs to begin from."""
    encode = msgspec.json.encode
    lived = [encode(event) for event in itertools.islice(Simulation().events(), 120)]
    lines = [encode(event) for event in example_events()]
    lines += [b"\n".join(lived[at : at + 4]) for at in range(0, len(lived), 4)]
    lines += [b'{"PhiChanged":{"old":0.1,"new":0.5}}', b'{"payload":"FlowStateEntered","seq":1}']
    life, pair = _life(), [(START, raw) for raw in lived[:2]]
    origin = wire.Origin("runtime", "name", [wire.Tag("key", "cursor", 1), wire.Tag()])
    asked = [
        wire.GetStatus(),
        wire.GetState("golem", START + 3),
        wire.GetHistory("golem", START + 9, 1, 9, ["decision"]),
        wire.GetChart("golem", START + 9),
        wire.GetRows("golem", 1),
        wire.GetOpening("golem", START + 3),
        wire.SetBookmark("golem", 2, START + 1, "note"),
        wire.Play("golem", None, START + 1, 2.0, False),
        *(
            wire.Play(
                "golem", None, START + 2, 1.0, True, 3, True, [START, START + 5], move, -1.0, 7
            )
            for move in get_args(wire.Move)
        ),
        wire.GetTimeline("golem", START, START + 9, 40),
        wire.GetLines("golem", 9, 3, "decision", False, 5),
        wire.Search("golem", "re:h.ld", 2, True, 1),
        wire.FindTick("golem", 1, START),
        wire.GetSignals("golem", START + 9, 4, True),
        *(
            wire.Explain("golem", link, START + 9, 4, True)
            for link in ("gut-feeling", "gut-feeling/3", "marker", "tick/2", "event/2")
        ),
    ]
    fed = [wire.Frame("run", "stream", life.at(5)), life.queries.pulse(), wire.Ack("run", 1, [])]
    fed += [wire.Cued("run", "stream", 0, START, cue) for cue in life.cues()]
    items = [life.recorder.archive.opening("golem", START + 3)]
    items += [*life.recorder.archive.log.rows("golem", 3), wire.Bookmark("golem", 4, START, "note")]
    return {
        "events": lines,
        "records": [
            b"\n".join(lived[:2]),
            msgspec.json.format(b"[%s]" % b",".join(lived[:2])),
            b"Aug 17 21:30:00 host golem[7]: %s\ngolem-1 | %s" % (lived[0], lived[1]),
            encode({"log": lived[0].decode()}) + b"\n" + encode({"MESSAGE": lived[1].decode()}),
        ],
        "batches": [
            wire.pack(wire.Batch("run", 1, START, pair, "ann", 2)),
            wire.pack(wire.Batch("run", 2**40, START, pair, relayed=True, origin=origin)),
        ],
        "queries": [wire.pack(query) for query in asked],
        "replies": [wire.pack(message) for message in [*fed, *map(life.queries.ask, asked)]],
        "envelopes": [b"\n".join(map(row_export.write, items[at:])) for at in range(2)],
        "bases": [
            _opening().state,
            *(_lived_base(scenario, 11).state for scenario in ("jamais-vu", "dreams", "flow")),
        ],
    }
