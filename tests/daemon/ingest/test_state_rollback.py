"""Failed transactions leave no trace, in memory or in what is written afterwards."""

import contextlib
import random

import msgspec
import pytest

from bardo_daemon.ingest import state_rollback
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto.events import decode
from tests.support.lives import random_life
from tests.support.logs import START

DERIVED = b'{"type":"bardo.derived","families":{"risk":{"through":1,"values":{}}}}'


def write(recorder, rows, fails=False):
    with contextlib.suppress(InterruptedError), recorder.transaction():
        for golem, at, raw in rows:
            source = recorder.source("derived" if raw == DERIVED else "file", "test")
            decoded = None if raw == DERIVED else decode(raw)
            recorder.append(source, golem, START + at, START + at, raw, decoded)
        if fails:
            raise InterruptedError


def memory(recorder):
    archive = recorder.archive
    return archive.heads, archive.latest, archive.position, recorder.position


@pytest.mark.parametrize("trail_bytes", [0, 3000, state_rollback.MAX_TRAIL_BYTES])
@pytest.mark.parametrize("seed", range(3))
def test_a_recorder_that_often_fails_keeps_up_with_one_that_never_does(
    seed, trail_bytes, monkeypatch
):
    monkeypatch.setattr(state_rollback, "MAX_TRAIL_BYTES", trail_bytes)
    chance = random.Random(seed)
    rows = [
        (chance.choice("abc"), at, DERIVED if n % 17 == 16 else msgspec.json.encode(event))
        for n, (at, event) in enumerate(random_life(seed, 400))
    ]
    sound, failing = (Recorder(Log(open_scratch(), "log")) for _ in range(2))
    while rows:
        if chance.random() < 0.3:
            write(failing, [*rows[: chance.randint(1, 60)], ("never", *rows[0][1:])], fails=True)
            assert memory(failing) == memory(sound)
        count = chance.randint(1, 12)
        for recorder in (sound, failing):
            write(recorder, rows[:count])
        del rows[:count]
    assert memory(failing) == memory(Recorder(sound.archive.log))
    dumps = [[*recorder.archive.log.database.iterdump()] for recorder in (sound, failing)]
    assert dumps[0] == dumps[1]


def test_a_state_is_not_packed_for_each_transaction(monkeypatch):
    monkeypatch.setattr(state_rollback, "MAX_TRAIL_BYTES", 10 << 10)
    packed, pack = [], state_rollback.pack_state
    monkeypatch.setattr(state_rollback, "pack_state", lambda state: packed.append(1) or pack(state))
    recorder = Recorder(Log(open_scratch(), "log"))
    for at, event in random_life(1, 1000):
        write(recorder, [("a", at, msgspec.json.encode(event))])
    assert 2 <= len(packed) <= 5
