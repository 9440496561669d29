"""However events are cut into batches, the log and the news come out the same."""

import random

import msgspec
import pytest
import structlog

from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from tests.support.live import checkpoints_of
from tests.support.lives import random_life
from tests.support.logs import START, Listener

NOW = START + 10**6
TABLES = ("rows", "golems", "sources", "seen_keys", "strips")


def entered(raws, keys, kind, size):
    log, vitals, cues, refused = Log(open_scratch(), "log"), [], [], []
    ingest = Ingest(Recorder(log, 2), structlog.wrap_logger(structlog.ReturnLogger()))
    ingest.watchers.append(Listener(vitals.append))
    for start in range(0, len(raws), size):
        batch = wire.Batch("run", start + 1, NOW, [(NOW, raw) for raw in raws[start:][:size]])
        if kind:
            batch.origin = wire.Origin(kind, "name", [*map(wire.Tag, keys[start:][:size])])
        [ack], news = ingest.accept([batch], NOW)
        cues += news
        refused += ack.refused
    tables = [log.database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES]
    return tables, checkpoints_of(log), ingest.archive.heads, vitals, cues, refused


@pytest.mark.parametrize("kind", [None, "runtime", "trace"])
def test_one_batch_leaves_what_single_events_do(kind, monkeypatch):
    monkeypatch.setattr(cache_writer, "CHECKPOINT_EVERY_EVENTS", 25)
    chance = random.Random(1)
    raws = [
        msgspec.json.encode(
            event
            | {"golem_id": chance.choice("aaaaaabc"), "timestamp": START + at - chance.random()}
        )
        for at, event in random_life(1, 200)
    ]
    raws[50] = b"broken"
    keys = [str(chance.randrange(500)) for _ in raws]
    together = entered(raws, keys, kind, len(raws))
    assert together == entered(raws, keys, kind, 1)
    assert all(together)
