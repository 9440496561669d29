import sqlite3

import pytest

from bardo_daemon.ingest import cache_writer
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.queries.world.answers import PANELS
from bardo_daemon.repair.backup import back_up
from bardo_daemon.retention.prune import cut_oldest
from bardo_daemon.share.clip import scratch_log
from bardo_daemon.store import database, world_checkpoints, world_seeking
from bardo_proto import wire
from bardo_sim.market import EPOCH
from tests.daemon.world.support import Many, born, died, nodes, simulated, sync, world_of
from tests.support.logs import mood

LIVES = simulated("capgras", golems=14)


def seen(many, at):
    return [many.panel(name, at) for name in PANELS]


def prune(many, through):
    with database.transaction(many.database):
        while cut_oldest(many.queries.archive, through, 1000):
            pass


def test_a_moment_is_the_same_live_after_a_seek_a_restart_and_a_rebuild():
    many, live, told = Many(), {}, -1e9
    for at in (0.5, 3, 6, 11, 19):
        many.add((one for one in LIVES if told < one[0] <= at), batch=70)
        live[at], told = seen(many, at), at
    assert {at: seen(many, at) for at in (19, 3, 11, 0.5, 6)} == live
    assert seen(Many(database=many.database), 6) == live[6]
    many.database.execute("UPDATE world_checkpoints SET state = x'00'")
    assert seen(Many(database=many.database), 6) == live[6]
    cache_writer.rebuild(many.queries.archive.log)
    assert seen(Many(database=many.database), 11) == live[11]


def test_a_seek_folds_only_from_a_checkpoint(monkeypatch):
    many, folded, fold = Many(LIVES), [], world_seeking.fold
    monkeypatch.setattr(world_seeking, "fold", lambda *row: (folded.append(row), fold(*row)))
    many.panel("world", 19)
    assert len(folded) < 3500 < len(LIVES)


@pytest.mark.parametrize("rows", [10, 4200])
def test_a_transaction_that_fails_leaves_no_trace(rows):
    many = Many(LIVES[:1000])
    with pytest.raises(sqlite3.OperationalError), many.recorder.transaction():
        many.append([(LIVES[999][0], "ghost", born())] * rows)
        raise sqlite3.OperationalError
    many.add(LIVES[1000:])
    assert seen(many, 19) == seen(world_of("capgras", 14), 19)


@pytest.mark.parametrize("cheap_bytes", [0, 10**9])
def test_pruning_and_a_backup_keep_the_dead(tmp_path, monkeypatch, cheap_bytes):
    monkeypatch.setattr(world_checkpoints, "_CHEAP_BYTES", cheap_bytes)
    many = Many(LIVES, database.open_for_writing(tmp_path / "log"))
    before = seen(many, 19)
    for through in (1500, 3900):
        prune(many, through)
    assert len(before[-1].graves) > 10 and seen(many, 19) == before
    assert many.explain("crypt", 19).expired > 5
    back_up(tmp_path / "log", tmp_path / "copy", False, lambda _: None)
    assert seen(Many(database=database.open_for_writing(tmp_path / "copy")), 19) == before


def test_a_clip_is_a_world_of_its_one_golem():
    many = Many([(0, "sim", born(clade="moth")), (0, "kin", born()), (1, "sim", died(cause="age"))])
    with scratch_log([many.queries.archive.opening("sim", EPOCH + 5)]) as clip:
        crypt = QueryHandler(clip).ask(wire.GetPanel("sim", "crypt", EPOCH + 6)).content
    assert [(tomb.name, tomb.cause, tomb.clade) for tomb in crypt.graves] == [("sim", "age", None)]


def test_the_world_goes_on_after_the_watched_golem_has_died():
    many = Many(
        [(0, "sim", born()), (1, "sim", died()), (50, "late", born()), (70, "last", born())]
    )
    assert [many.panel("world", at).names for at in (2, 60, 80)] == [
        ["sim"],
        ["late"],
        ["late", "last"],
    ]


@pytest.mark.parametrize("off_s", [-600, 600])
def test_each_golem_sees_the_same_world_by_its_own_clock(off_s):
    many = Many(
        [
            (0, "sim", born()),
            (1 + off_s, "odd", born(), 1),
            (5 + off_s, "odd", sync("sim"), 5),
            (9, "sim", mood(0.5, 0, 0)),
        ]
    )
    for at, sent in ((4, False), (6, True)):
        ours, theirs = many.panel("world", at), many.panel("world", at + off_s, "odd")
        assert (bool(ours.links), ours.position) == (sent, theirs.position)
        assert (nodes(theirs)["born"] - nodes(ours)["born"]).tolist() == [off_s] * 2
