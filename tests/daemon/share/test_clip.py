"""A clip shows what its log shows."""

import random
import sqlite3
import stat

import pytest
from msgspec.structs import replace

from bardo_cli.arguments.logs import open_handler
from bardo_daemon.queries.handler import QueryHandler
from bardo_proto import wire
from bardo_proto.model.snapshot import VOICES, Playback
from bardo_proto.transport.client import expect
from bardo_sim.life_stream import Simulation
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from tests.daemon.share.support import archive_of, clipped, cut, market, rows, save, token
from tests.support.logs import START, Life, clocks, decision, jsonl, marker, mood, stamped, vote

# The screens of the body. One that lists the whole recording shows less of a clip.
BODY = ("hearth", "mind", "mortality", "alcove")


def random_life(chance):
    """Two Golems, with ties in time, streams, late text, silences, deaths and rebirths."""
    timed, at = [], 0
    for n in range(500):
        at += chance.choice([0, 0, 0.02, 0.1, 0.3, 1]) if n % 170 < 169 else 400
        event = chance.choice(
            [
                mood(*(chance.uniform(-1, 1) for _ in range(3))),
                clocks(*(chance.random() for _ in range(3))),
                marker(chance.uniform(-1, 1), id=f"m{n % 5}"),
                token(f"word{n} "),
                token(f"more{n} ", done=n % 4 == 0),
                {"type": "decision.reply", "text": f"word{n - 1}"},
                decision(f"Choice {n}.", id=f"d{n % 7}", marker_id=chance.choice([None, "m1"])),
                {"type": "decision.outcome", "decision_id": f"d{n % 7}", "value": n % 3 - 1},
                vote(chance.choice(VOICES), chance.choice(["yes", "no"]), f"Remark {n}"),
                {"type": chance.choice(["necrocracy.golem_died", *["lifecycle.booted"] * 2])},
            ]
        )
        timed.append((at, event, "ann" if n % 5 or n > 300 else "bo"))
    return rows(*timed)


def seen(queries, golem, at, screens):
    """What `bardo state` and `bardo frame` print."""
    time = round(START + at, 6)
    state = expect(wire.State, queries.ask(wire.GetState(golem, time)))
    [about] = [g for g in queries.ask(wire.GetStatus()).golems if g.name == golem]
    snapshot = replace(state.snapshot, playback=Playback(1.0, True, about.start, about.end, 0, 0))
    frames = (draw_still(queries.ask, snapshot, (100, 30), Preferences(s)) for s in screens)
    return wire.pack(state), [(frame.text(), frame.planes.tobytes()) for frame in frames]


@pytest.mark.parametrize("seed", range(6))
def test_every_moment_is_the_same_in_a_clip_its_clip_and_its_envelope(tmp_path, seed):
    chance = random.Random(seed)
    life = random_life(chance)
    log = QueryHandler(archive_of(life))
    near_rows = (row.time - START + chance.choice([0, 0.01]) for row in life[10:-1])
    start, inner_start, inner_end, end = sorted(
        chance.sample(sorted({round(at, 6) for at in near_rows}), 4)
    )
    envelope = save(tmp_path / "rows", cut(log.ask, start, end).items())
    with (
        clipped(tmp_path / "a", log.ask, start, end) as clip,
        clipped(tmp_path / "b", clip.ask, inner_start, inner_end) as inner,
        open_handler([envelope], None) as imported,
    ):
        for queries, low, high in ((clip, start, end), (inner, inner_start, inner_end)):
            for at in (low, min(low + 0.2, high), chance.uniform(low, high), high):
                for golem, screens in (("ann", BODY), ("bo", BODY[:1])):
                    assert seen(queries, golem, at, screens) == seen(log, golem, at, screens)
        assert seen(imported, "ann", end, BODY) == seen(log, "ann", end, BODY)
        assert list(cut(imported.ask).items()) == list(cut(clip.ask).items())


@pytest.mark.parametrize("start", [5.05, 5.1, 5.15, 5.25, 5.5])
def test_a_cut_between_a_marker_and_its_text_or_inside_a_stream(tmp_path, start):
    life = Life(
        (0, mood(0, 0, 0)),
        (5, marker()),
        (5.1, token("Hold ")),
        (5.2, token("and ")),
        (5.3, token("wait.", done=True)),
        (9, mood(1, 0, 0)),
    )
    with clipped(tmp_path / "clip", life.queries.ask, start, 8) as clip:
        for at in (start, start + 0.1, start + 0.25, start + 0.5, 8):
            assert seen(clip, "golem", at, BODY) == seen(life.queries, "golem", at, BODY)
        assert "Hold and wait." in seen(clip, "golem", 8, ["hearth"])[1][0][0]


def test_a_clip_reads_only_its_own_part_of_the_log(tmp_path):
    life, read = Life.simulated(Simulation()), []

    def ask(query):
        reply = life.queries.ask(query)
        read.extend(getattr(reply, "rows", ()))
        return reply

    # The search for a streamed credential would read two minutes more on either side.
    with clipped(tmp_path / "clip", ask, 20, 30, keep_credentials=True) as clip:
        assert seen(clip, "golem", 25, BODY) == seen(life.queries, "golem", 25, BODY)
    assert min(row.time for row in read) >= START + 20
    assert len(read) <= 1000
    assert max(row.position for row in read) < life.recorder.position


def test_the_file_is_plain_private_and_opens_from_a_read_only_folder(bardo, tmp_path):
    life = rows((0, mood(0, 0, 0)), (1, decision("Early.")), (5, decision("In.")), (9, marker()))
    notes = [wire.Bookmark("golem", n, START + at, f"at {at}") for n, at in ((2, 1), (3, 5))]
    log, clip = save(tmp_path / "log", [*life, *notes]), tmp_path / "out" / "clip.bardo"
    clip.parent.mkdir()
    cutting = "clip", log, "--from", "+4s", "--to", "+7s", "--with-history", "-o", clip
    said = bardo.run(*cutting).stderr.decode()
    assert "1 event of 1 Golem" in said
    assert stat.S_IMODE(clip.stat().st_mode) == 0o600
    assert clip.stat().st_size < 55_000 + 3 * 4096  # format 4 has two tables and an index more
    database = sqlite3.connect(clip)
    assert database.execute("PRAGMA journal_mode").fetchall() == [("delete",)]
    assert database.execute("PRAGMA freelist_count").fetchall() == [(0,)]
    assert not {("cues",), ("checkpoints",)} & {*database.execute("SELECT name FROM sqlite_master")}
    assert database.execute("SELECT position FROM rows").fetchall() == [(3,)]
    assert database.execute("SELECT note FROM bookmarks").fetchall() == [("at 5",)]
    database.close()
    before = clip.read_bytes()
    clip.chmod(0o400)
    clip.parent.chmod(0o500)
    for command in ("state", "frame"):
        at = "--at", "2026-09-21T14:13:26Z"
        assert bardo.run(command, clip, *at).stdout == bardo.run(command, log, *at).stdout
    assert bardo.json("state", clip)["time"] == START + 7
    assert ([*clip.parent.iterdir()], clip.read_bytes()) == ([clip], before)
    clip.parent.chmod(0o700)


def test_a_running_daemon_is_cut_with_one_golem_or_all(bardo, tmp_path):
    bardo.daemon()
    for name in ("ann", "bo"):
        life = stamped((0, mood(0, 0, 0)), (5, decision(f"I am {name}.")), (9, marker()))
        bardo.run("emit", "--golem", name, stdin=jsonl(*life))
    bardo.run("clip", "--from", "+2s", "--to", "+6s", "-o", both := tmp_path / "both")
    bardo.run("clip", "--from", "+2s", "--golem", "ann", "-o", one := tmp_path / "one")
    assert len(bardo.run("export", both).stdout.splitlines()) == 2
    assert b"I am bo" not in one.read_bytes()
    assert bardo.json("state", one)["events"] == 3


def test_an_envelope_keeps_bookmarks(bardo, tmp_path):
    log = save(tmp_path / "log", [*rows((0, marker())), wire.Bookmark("golem", 1, START, "é")])
    assert bardo.run("export", log, "--envelope").stdout == log.read_bytes()


def test_the_closing_line_counts_what_comes_from_before_the_range(bardo, tmp_path):
    life = rows((0, market(a=1)), (1, market(a=2)), (1, decision("Early.")), (9, market(a=3)))
    log = save(tmp_path / "log", life)
    said = bardo.run("clip", log, "--from", "+5s", "--with-history", "-o", tmp_path / "late").stderr
    assert b"before the range, it also holds 1 history entry, 2 market observations" in said
    assert b"before" not in bardo.run("clip", log, "--to", "+5s", "-o", tmp_path / "early").stderr
    assert b"2 market" in bardo.run("clip", tmp_path / "late", "--with-history", "-o", "-").stderr


def test_a_golem_that_is_quiet_in_the_range_is_named_and_costs_little(bardo, tmp_path):
    long_ago = ((n, market(price=1800.25 + n), "old") for n in range(2000))
    log = save(tmp_path / "log", rows(*long_ago, (3000, marker(), "new"), (3009, marker(), "new")))
    done = bardo.run("clip", log, "--from", "+5s", "--with-history", "-o", "-")
    assert b"standard output: 1 event of 2 Golems" in done.stderr
    assert b"quiet in this range, but included: old;" in done.stderr
    assert len(done.stdout) < 100_000


def test_outcomes_do_not_crowd_decisions_out_of_the_opening_state(tmp_path):
    timed = []
    for n in range(10):
        outcome = {"type": "decision.outcome", "decision_id": f"d{n}", "value": 1}
        timed += [(n, decision(f"Choice {n}.", id=f"d{n}")), *[(n, outcome)] * 60]
    log = QueryHandler(archive_of(rows(*timed, (30, mood(0, 0, 0)))))
    with clipped(tmp_path / "clip", log.ask, 20, 30) as clip:
        assert seen(clip, "golem", 25, ["hearth"]) == seen(log, "golem", 25, ["hearth"])
