"""Which value wins, how it is recorded, and the way down to the events."""

import json
import os
import signal
import subprocess
import sys

import msgspec
import pytest

from bardo_daemon.golem.signal_values import STANDS_S, Derived, DerivedRow, SignalValue
from bardo_daemon.queries.player import Player
from bardo_daemon.signals import workers
from bardo_daemon.signals.worker_task import Inputs, Task, Wanted, pack
from bardo_proto import Emitter, wire
from bardo_proto.errors import BardoError
from bardo_proto.events import decode
from bardo_proto.model.explanation_pages import Table
from bardo_proto.model.readings import READINGS, written
from bardo_proto.model.signals import SIGNALS
from bardo_proto.transport.client import expect
from tests.support.logs import START, Life, clocks, decision, jsonl, marker, mood, stamped
from tests.support.processes import eventually

CHAIN = "cause-effect-chain"


def edge(confidence, **more):
    ends = {"from_variable": "gas", "to_variable": "fees"}
    return {"type": "grimoire.causal_edge", **ends, "confidence": confidence, **more}


def reported(name, value):
    return {"type": "cortical.signal_updated", "signal_name": name, "new_value": value}


def explained(life, link, at):
    return expect(wire.Explanation, life.queries.ask(wire.Explain("golem", link, START + at)))


def append(life, at, raw, decoded=None):
    with life.recorder.transaction():
        source = life.recorder.source("file" if decoded else "derived", "x")
        life.recorder.append(source, "golem", START + at, START + at, raw, decoded)


def derived_rows(bardo):
    rows = map(json.loads, bardo.run("export", "--envelope").stdout.splitlines())
    return [row for row in rows if row["source_kind"] == "derived"]


def children_of(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout
    return [int(pid) for pid in found.split()]


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


@pytest.fixture
def watching(attach):
    viewer = attach("ann")
    return lambda holds: viewer.until(lambda: (seen := viewer.stage.snapshot) and holds(seen))


def shows(value):
    return lambda seen: CHAIN in seen.signals and abs(seen.signals[CHAIN].value - value) < 0.02


def test_a_watched_golems_signals_are_recorded_and_anothers_derived_when_asked(bardo, watching):
    bardo.daemon()
    events = jsonl(edge(0.7, golem_id="ann"), edge(0.4, golem_id="bob"))
    bardo.run("emit", stdin=events)
    watching(shows(0.7))
    [row] = derived_rows(bardo)
    assert (row["golem"], json.loads(row["raw"])["families"]["causes"]["inputs"]) == (
        "ann",
        [1, 1, 1],
    )
    ann, bob = (bardo.json("explain", CHAIN, "--golem", name) for name in ("ann", "bob"))
    assert [(one["value"], one["provenance"], one["recorded_at"]) for one in (ann, bob)] == [
        (0.7, "derived", 3),
        (0.4, "derived", None),
    ]
    # A derived row is no event, and does not make its Golem the one heard last.
    assert (bardo.run("export").stdout, bardo.json("state")["golem"]) == (events, "bob")
    assert bardo.json("status", "--json")["events"] == 2


def test_a_stuck_worker_delays_nothing_skips_ahead_and_a_dead_one_is_replaced(bardo, watching):
    daemon = bardo.daemon()
    with Emitter("ann", connect=bardo.home.path) as agent:
        agent.emit(edge(0.1))
        watching(shows(0.1))
        [worker] = children_of(daemon)
        os.kill(worker, signal.SIGSTOP)
        for count in range(2, 31):
            agent.emit(edge(count / 100))
            assert agent.flush(30)
            watching(lambda seen, count=count: seen.events == count)
        os.kill(worker, signal.SIGCONT)
        watching(shows(0.3))
        assert len(derived_rows(bardo)) <= 3
        os.kill(worker, signal.SIGKILL)
        agent.emit(edge(0.9))
        watching(shows(0.9))
    [successor] = children_of(daemon)
    daemon.kill()
    eventually(lambda: has_ended(successor))


def test_a_worker_that_hangs_is_given_up_on(monkeypatch):
    worker = workers.ProcessWorker()
    task = pack(
        Task("causes", Inputs(Life((0, edge(0.5))).queries.archive.head("golem").senses), Wanted())
    )
    try:
        worker.submit(task).result()
        os.kill(worker.process.pid, signal.SIGSTOP)
        with monkeypatch.context() as patch, pytest.raises(BardoError, match="hung"):
            patch.setattr(workers, "HUNG_AFTER_S", 0.05)
            worker.submit(task).result()
        assert worker.submit(task).result().findings[CHAIN].value == 0.5
    finally:
        worker.close()


def test_a_recorded_value_wins_until_it_has_long_been_outdated():
    life = Life((0, edge(0.7)))
    row = DerivedRow({"causes": Derived(1, {CHAIN: SignalValue(0.123, START)})})
    append(life, 0, msgspec.json.encode(row))
    raw = msgspec.json.encode(edge(0.9))
    append(life, 500, raw, decode(raw))
    for at, value in ((499, 0.123), (500 + STANDS_S, 0.123), (600, 0.9)):
        assert explained(life, CHAIN, at).value == value
        seen = life.queries.ask(wire.GetState("golem", START + at, signals=True)).snapshot
        assert seen.signals[CHAIN].value == pytest.approx(value)


@pytest.mark.parametrize(
    "raw", [b"{}", b'{"type":"bardo.derived","families":{"new":{"through":1,"values":{}}}}']
)
def test_a_derived_row_of_another_version_is_passed_over(raw):
    life = Life((0, edge(0.7)))
    append(life, 1, raw)
    assert explained(life, CHAIN, 2).value == 0.7


@pytest.mark.parametrize("name", [CHAIN, "Cause-effect chain", "causal_graph"])
def test_a_reported_value_wins_over_all(name):
    life = Life(
        (0, edge(0.7)), (1, reported(name, "0.25")), (2, reported(name, "nan")), (3, edge(1))
    )
    found = explained(life, CHAIN, 9)
    assert (found.value, found.provenance, found.sources) == (0.25, "reported", [2])


def test_the_runtimes_own_names_report_bursts_and_cracks():
    life = Life(
        (0, reported("betti_0", 1)),
        (0, reported("betti_1", 2)),
        (0, reported("kl_divergence", 3)),
        (5, reported("betti_0", 2)),
        (6, reported("kl_divergence", 3.1)),
    )
    assert [level.struck_s for level in life.at(4).signals.values()] == [None, None]
    signals = life.at(60).signals
    assert (signals["feature-count"].value, signals["feature-count"].struck_s) == (4, 55)
    assert signals["belief-shift"].struck_s == 54


def test_a_playback_of_a_plain_file_derives_what_a_seek_would():
    life = Life((0, edge(0.2)), (3, edge(0.8)))
    player = Player(life.recorder.archive, "golem")
    for second in range(1, 7):
        player.advance(1)
        player.keep_signals_up(life.queries.deriver, second)
        sought = life.queries.ask(wire.GetState("golem", player.time, signals=True)).snapshot
        assert player.snapshot(300).signals == sought.signals != {}


def test_of_too_many_features_the_price_is_kept():
    values = {f"f{n:02}": 1.0 for n in range(30)} | {"price": 2.0}
    life = Life((0, {"type": "market.observation", "values": values}))
    [kept] = life.queries.archive.head("golem").senses.market.observations
    assert (len(kept.values), kept.values["price"]) == (12, 2.0)


def test_stepping_passes_over_derived_rows():
    life = Life((0, edge(0.2)))
    append(life, 0, b"{}")
    raw = msgspec.json.encode(edge(0.9))
    append(life, 1, raw, decode(raw))
    append(life, 1, b"{}")
    player, places = Player(life.recorder.archive, "golem"), []
    while player.step_event(backward=False):
        places.append(player.place.position)
    player.seek(START + 1)
    player.step_event(backward=True)
    assert [*places, player.place.position] == [1, 3, 1]


def test_a_reading_names_the_events_that_set_it():
    partial = {"type": "vitality.update", "economic": 0.4}
    life = Life((0, clocks(1, 0.9, 1)), (1, mood(0.5, 0, 0)), (2, partial), (3, marker()))
    found = {name: explained(life, name, 4) for name in READINGS}
    assert {
        n: (found[n].provenance, found[n].sources)
        for n in ("epistemic", "economic", "vitality", "emotion", "marker", "phi")
    } == {
        "epistemic": ("reported", [1]),
        "economic": ("reported", [3]),
        "vitality": ("derived", [1, 3]),
        "emotion": ("derived", [2]),
        "marker": ("reported", [4]),
        "phi": ("absent", []),
    }


def test_a_ticks_page_lists_its_events_and_nothing_later_than_the_moment():
    life = Life(
        (0, mood(0, 0, 0, tick=1)),
        (5, edge(1, tick=2)),
        (5, marker()),
        (6, decision("Later.", tick=2)),
        (9, mood(0, 0, 0, tick=3)),
    )

    def links(at):
        [table] = [b for b in explained(life, "tick/2", at).page.blocks if isinstance(b, Table)]
        return [row.link for row in table.rows]

    assert (links(5), links(99)) == (["event/2", "event/3"], ["event/2", "event/3", "event/4"])


def test_explain_on_a_file_and_on_its_clip(bardo, tmp_path):
    (log := tmp_path / "log").write_bytes(jsonl(*stamped((0, edge(0.7)), (60, mood(0, 0, 0)))))
    bardo.run("clip", log, "--from", "+30s", "--with-history", "-o", clip := tmp_path / "clip")
    whole, cut = (bardo.json("explain", CHAIN, path, "--page") for path in (log, clip))
    assert (cut["value"], cut["detail"], cut["sources"]) == (0.7, whole["detail"], [1])
    assert (whole["expired"], cut["expired"]) == (0, 1)
    assert cut["page"]["blocks"][-1]["rows"][0][0][-1] == "expired"
    listed = {one["signal"]: one for one in bardo.json("explain", log)}
    assert [*listed] == [one["signal"] for one in bardo.json("explain")] == [*SIGNALS, *READINGS]
    absent = [listed[name] for name in SIGNALS if name != CHAIN]
    assert {(one["value"], one["provenance"], one["note"][:4]) for one in absent} == {
        (None, "absent", "Send")
    }
    assert b"nearest is coherence" in bardo.run("explain", "coherense", log, exit=2).stderr


def test_a_worker_in_mid_task_ends_with_a_parent_that_is_killed(tmp_path):
    started = tmp_path / "started"
    (tmp_path / "sitecustomize.py").write_text(
        "import pathlib, time, bardo_daemon.signals.worker_task as task\n"
        f"task.carry_out = lambda _: (pathlib.Path({str(started)!r}).touch(), time.sleep(90))\n"
    )
    code = "from bardo_daemon.signals import workers; workers.ProcessWorker().submit(b'').result()"
    path = os.pathsep.join([str(tmp_path), *sys.path])
    parent = subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": path})
    try:
        eventually(started.exists)
        [worker] = children_of(parent)
    finally:
        parent.kill()
        parent.wait()
    eventually(lambda: has_ended(worker))


def test_explain_follows_a_link_to_a_raw_event_but_not_to_a_later_one(bardo, tmp_path):
    (log := tmp_path / "log").write_bytes(jsonl(*stamped((0, edge(0.7)), (60, edge(0.1)))))
    first, later = (
        bardo.json("explain", f"event/{n}", log, "--at", "+1s")["page"]["blocks"][-1]["text"]
        for n in (1, 2)
    )
    assert (first, later) == (log.read_text().splitlines()[0], "There is no such event.")
    assert b"so long a name" in bardo.run("explain", "x" * 5000, log, exit=2).stderr


def test_a_small_value_is_not_written_as_zero():
    assert [*map(written, (2.1e-6, -0.004, 0.0, 0.25))] == ["2.1e-06", "-0.004", "0.00", "0.25"]


def test_a_reported_value_and_the_derived_one_beside_it_are_in_one_unit():
    found = explained(Life((0, edge(0.7)), (1, reported(CHAIN, 0.25))), CHAIN, 1)
    assert (
        "0.25, reported. As the agent reports it. Derived here: 0.7." in found.page.blocks[0].text
    )
