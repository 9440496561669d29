"""A log that cannot be written: viewers go on, nothing is acknowledged, and all comes right."""

import json
import resource
import subprocess

import msgspec
import pytest
import structlog

from bardo_daemon.ingest import outage, outage_view
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import Emitter, wire
from bardo_proto.model.cues import Decision
from bardo_proto.wire.outage_previews import Preview, Unstored
from bardo_viewer.state import ViewerState
from tests.support.faults import set_disk_full
from tests.support.logs import START, Listener, decision, jsonl, marker, mood
from tests.support.processes import eventually
from tests.support.screen import leads


def stored_texts(bardo):
    events = map(json.loads, bardo.run("export").stdout.splitlines())
    return [event["text"] for event in events if "text" in event]


def test_a_real_viewer_goes_on_with_its_lead_and_then_returns_to_the_log(bardo, terminal):
    daemon = bardo.daemon()
    with Emitter(connect=bardo.home.path) as agent:
        agent.emit(decision("D0x"))
        viewer = terminal("watch", size=(120, 40))
        viewer.shows("LIVE", "D0x")
        assert agent.flush(30)
        set_disk_full(daemon, True)
        for text in ("D1x", "D2x"):
            for event in (mood(-0.9, 0.9, -0.9), marker(), decision(text)):
                agent.emit(event)
            viewer.shows("NOT RECORDING", text)
        assert (agent.stats.stored, agent.stats.pending) == (1, 6)
        assert "cannot write" in agent.stats.last_error
        assert bardo.json("state")["emotion"] == "fear"
        assert stored_texts(bardo) == ["D0x"]
        assert leads(viewer.pty, r"D\dx")["D1x"] > 0
        set_disk_full(daemon, False)
        assert agent.flush(30)
        eventually(lambda: "NOT RECORDING" not in viewer.text)
        agent.emit(decision("D3x"))
        viewer.shows("LIVE", "D3x")
    assert stored_texts(bardo) == ["D0x", "D1x", "D2x", "D3x"]


class CountingStage(ViewerState):
    def __init__(self):
        super().__init__()
        self.performed = []

    def receive(self, cue, now, perform=True):
        if perform and isinstance(cue, Decision):
            self.performed.append(cue.text)
        super().receive(cue, now, perform)


@pytest.fixture
def viewer(attach):
    stage = CountingStage()
    stage.until = until = attach("golem", stage=stage).until
    stage.lists = lambda texts: until(
        lambda: [entry.cue.text for entry in stage.history.below(float("inf"))] == texts
    )
    return stage


def test_an_overflowing_producer_is_still_shown_and_nothing_is_performed_twice(
    bardo, viewer, monkeypatch
):
    monkeypatch.setattr("bardo_proto.transport.spool.MAX_SPOOL_BYTES", 0)  # it shares the full disk
    daemon, texts = bardo.daemon(), [str(n) for n in range(8)]
    viewer.until(lambda: viewer.connection.state == "up")
    set_disk_full(daemon, True)
    with Emitter(connect=bardo.home.path, max_events=3) as agent:
        for count, text in enumerate(texts, 1):
            agent.emit(decision(text))
            viewer.lists(texts[:count])
        eventually(lambda: (agent.stats.stored, agent.stats.dropped) == (0, 5))
        set_disk_full(daemon, False)
        viewer.lists(texts[5:])
        agent.emit(decision("after"))
        viewer.lists([*texts[5:], "after"])
    assert viewer.performed == [*texts, "after"]
    status = bardo.json("status", "--json")
    assert [status[key] for key in ("recording", "events", "dropped", "missing")] == [True, 4, 5, 0]


def test_emit_waits_through_an_outage_and_still_names_what_was_refused(bardo):
    daemon = bardo.daemon()
    set_disk_full(daemon, True)
    emit = bardo.start("emit", "--timeout", "60s", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    texts = [str(n) for n in range(2500)]
    emit.stdin.write(b"{oops\n" + jsonl(*map(decision, texts)))
    emit.stdin.close()
    eventually(lambda: bardo.json("status", "--json")["events"] == len(texts))
    assert emit.poll() is None
    set_disk_full(daemon, False)
    assert (emit.wait(), emit.stderr.read().count(b"line 1:")) == (1, 1)
    assert stored_texts(bardo) == texts
    assert bardo.json("status", "--json")["refused"] == 1


def test_a_daemon_starts_on_a_full_disk(bardo, viewer):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

    daemon = bardo.daemon()
    bardo.run("emit", stdin=jsonl(decision("before")))
    daemon.terminate()
    daemon.wait()
    daemon = bardo.start("daemon", preexec_fn=fill, stderr=subprocess.DEVNULL)
    viewer.lists(["before"])
    viewer.until(lambda: not viewer.connection.recording)
    with Emitter(connect=bardo.home.path) as agent:
        agent.emit(decision("during"))
        viewer.lists(["before", "during"])
        set_disk_full(daemon, False)
        assert agent.flush(30)
    assert stored_texts(bardo) == ["before", "during"]
    assert bardo.home.log.with_name("log.bardo-wal").exists()


class Rig:
    """An ingest on a clock of our own, and a log whose writes can be made to fail."""

    def __init__(self, path):
        self.log = Log(database.open_for_writing(path), "log")
        self.ingest = Ingest(Recorder(self.log), structlog.wrap_logger(structlog.ReturnLogger()))
        self.now, self.told, self.announced = START, [], []
        self.ingest.watchers.append(
            Listener(lambda seen: self.told.append(json.loads(seen.event)["text"]))
        )

    def set_full(self, is_full):
        self.log.database.execute(f"PRAGMA query_only = {is_full}")

    def send(self, first, texts, run="run", after=None, **more):
        events = [(self.now, msgspec.json.encode(decision(text))) for text in texts]
        fields = run, first, self.now, events
        batch = wire.Batch(*fields, **more) if after is None else Preview(*fields, after=after)
        [answer], cues = self.ingest.accept([batch], self.now)
        self.announced += [announcement.cue.text for announcement in cues]
        self.wait(0)
        return answer

    def wait(self, seconds):
        self.now += seconds
        self.ingest.tend(self.now)

    def history(self, golem="golem", **page):
        return self.ingest.archive.history(wire.GetHistory(golem, **page))

    @property
    def stored(self):
        return [json.loads(row.raw)["text"] for row in self.log.page(None, 0, 1000)]

    @property
    def is_over(self):
        return self.ingest.recording and self.ingest.archive is self.ingest.recorder.archive


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path / "log")
    rig.send(1, "a")
    rig.set_full(True)
    yield rig
    rig.log.database.close()


def test_browsing_during_an_outage_works_even_for_a_golem_that_was_never_stored(rig):
    rig.send(2, "b")
    rig.send(1, "n", run="other", golem="new")
    queries = QueryHandler(rig.ingest.archive)
    for golem, text in (("golem", "b"), ("new", "n")):
        position = rig.ingest.archive.head(golem).position
        paused = queries.ask(wire.Play(golem, at=START, position=position, paused=True)).snapshot
        assert rig.history(golem, through=paused.position).cues[-1].text == text
        assert queries.ask(wire.GetTimeline(golem, START, START + 9, 9)).columns
        assert queries.ask(wire.Search(golem, "absent")).place is None
    assert [line.text for line in queries.ask(wire.GetLines("golem", 9)).lines] == ["“a”"]


def test_watchers_and_viewers_hear_of_each_event_once_and_at_once(rig):
    assert (rig.send(2, "bc").shown, rig.send(4, "d", after=3).shown) == (3, 4)
    assert rig.told == rig.announced == [*"abcd"]
    rig.set_full(False)
    rig.wait(1)
    assert rig.send(1, "", after=4).shown is None
    assert (rig.send(2, "b").through, rig.is_over) == (2, False)
    assert (rig.send(3, "cde").through, rig.is_over) == (5, True)
    rig.send(6, "f")
    assert rig.told == rig.announced == rig.stored == [*"abcdef"]


def test_a_producer_that_only_resends_its_batch_is_shown_once_and_stored_once(rig):
    for _ in range(3):
        failure = wire.Reader(wire.Ack | wire.Failure)(wire.pack(rig.send(2, "bc")))
        assert "cannot write" in failure.message
        rig.wait(1)
    rig.set_full(False)
    rig.wait(1)
    assert rig.send(2, "bc") == wire.Ack("run", 3, [])
    assert rig.is_over
    assert rig.told == rig.announced == rig.stored == [*"abc"]


def test_a_disk_that_fills_again_while_the_log_catches_up(rig):
    rig.send(2, "bcd")
    for first, text in enumerate("bcd", 2):
        rig.set_full(True)
        assert (rig.send(first, text).through, rig.ingest.recording) == (first - 1, False)
        rig.set_full(False)
        rig.wait(1)
        assert isinstance(rig.send(first, text), wire.Ack)
        assert [cue.text for cue in rig.history().cues] == [*"abcd"]
    assert rig.is_over
    assert rig.told == rig.stored == [*"abcd"]


def test_it_recovers_with_no_producer_left_and_counts_what_that_one_took_with_it(rig):
    rig.send(2, "bc")
    rig.wait(60)
    assert not rig.ingest.recording
    rig.set_full(False)
    rig.wait(1)
    assert (rig.is_over, rig.log.losses().missing) == (True, 2)
    rig.send(2, "bcd")  # it had only been asleep
    assert rig.log.losses().missing == 0
    assert rig.told == rig.announced == rig.stored == [*"abcd"]


def test_a_preview_is_never_stored_and_never_shown_out_of_turn(rig):
    rig.send(2, "b")
    assert rig.send(9, "x", after=8).shown == 2
    rig.set_full(False)
    rig.wait(1)
    rig.send(2, "b")
    assert isinstance(rig.send(3, "x", after=2), Unstored)
    assert rig.told == rig.stored == [*"ab"]


def test_keys_hold_during_an_outage(rig):
    def send(first, keys):
        origin = wire.Origin("runtime", "ws", [wire.Tag(key) for key in keys])
        return rig.send(first, keys, origin=origin)

    rig.set_full(False)
    send(2, "b")
    for is_full in (True, False):
        rig.set_full(is_full)
        rig.wait(1)
        send(3, "bccd")
    assert rig.told == rig.stored == [*"abcd"]


def test_the_history_pages_across_the_log_and_the_overlay(rig):
    rig.wait(1)
    rig.send(2, "bcd")
    pages = [{}, {"limit": 2}, {"before": 3}, {"after": 2}, {"at": START}, {"kinds": ["marker"]}]
    found = [rig.history(**page) for page in pages]
    texts = ["".join(cue.text for cue in page.cues) for page in found]
    assert texts == ["abcd", "cd", "ab", "cd", "a", ""]
    assert [page.more for page in found] == [False, True, False, False, False, False]


def test_a_golem_first_heard_of_in_an_outage_can_be_asked_about(rig):
    rig.send(2, "b", golem="new")
    queries = QueryHandler(rig.ingest.archive)
    for query in (wire.GetStatus(), wire.Play("new"), wire.GetOpening("new", START + 1)):
        assert not isinstance(queries.ask(query), wire.Failure), query
    assert queries.ask(wire.GetState("new", START)).snapshot.events == 1
    assert queries.ask(wire.GetRows("new")).rows == []


def test_an_endless_outage_is_bounded_and_spares_a_quiet_golems_words(rig, monkeypatch):
    monkeypatch.setattr(outage_view, "MAX_CUES", 10)
    monkeypatch.setattr(outage, "MAX_RUNS", 5)
    rig.send(2, "b")
    for n in range(100):
        rig.send(1, [str(n)], run=f"run {n}", golem="loud")
    assert [cue.text for cue in rig.history().cues] == [*"ab"]
    assert [cue.text for cue in rig.history("loud").cues] == [str(n) for n in range(91, 100)]
    assert rig.history("loud", after=5).more
    rig.set_full(False)
    rig.wait(60)
    assert (rig.is_over, rig.log.losses().missing) == (True, 101)


def test_a_failed_write_reads_no_rows_back(rig):
    statements = []
    rig.set_full(False)
    rig.log.database.execute("PRAGMA max_page_count = 1")
    rig.log.database.set_trace_callback(statements.append)
    assert isinstance(rig.send(2, ["x" * 500_000]), Unstored)
    assert rig.ingest.recorder.archive.head("golem").events == 1
    assert [each for each in statements if "FROM rows" in each or "FROM checkpoints" in each] == []
