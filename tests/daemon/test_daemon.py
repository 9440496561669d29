"""The daemon as a process, reached through its sockets."""

import json
import os
import signal
import stat
import subprocess
import sys
import time

import msgpack
import pytest
import zmq

from bardo_proto import Emitter
from tests.support.logs import decision, jsonl, marker, mood
from tests.support.processes import Bardo, eventually


@pytest.fixture
def dial(bardo):
    """Sockets as a program in another language would have them: none of our code."""
    context = zmq.Context()
    opened = []

    def connect(kind, name):
        opened.append(socket := context.socket(kind))
        socket.rcvtimeo = 30_000
        socket.connect(f"ipc://{bardo.home.address.directory}/{name}")
        return socket

    yield connect
    context.destroy(linger=0)


def exchange(socket, message):
    socket.send(message if isinstance(message, bytes) else msgpack.packb(message))
    return msgpack.unpackb(socket.recv())


def test_the_documented_protocol_is_enough_to_emit_and_to_view(bardo, dial):
    bardo.daemon()
    ingest, query, feed = (
        dial(zmq.DEALER, "ingest"),
        dial(zmq.DEALER, "query"),
        dial(zmq.SUB, "feed"),
    )

    def emit(first, *events):
        items = [[time.time(), json.dumps(event).encode()] for event in events]
        batch = {"m": "batch", "run": "r", "first": first, "clock": time.time(), "events": items}
        return exchange(ingest, batch)

    ack = {"m": "ack", "v": 1, "run": "r", "through": 1, "refused": [], "duplicates": 0}
    assert emit(1, mood(0.5, 0, 0)) == ack
    feed.subscribe(b"cue/live/golem\n")
    feed.subscribe(b"frame/live/golem\n")
    assert msgpack.unpackb(feed.recv_multipart()[1])["snapshot"]["pad"]["pleasure"] == 0.5
    emit(2, marker(id="m"), mood(0, 0, 0), decision("Hold."))
    messages = (msgpack.unpackb(feed.recv_multipart()[1]) for _ in range(10_000))
    cues = (message for message in messages if message["m"] == "cued")
    first, second = next(cues), next(cues)
    assert (first["previous"], first["cue"]["position"], first["cue"]["kind"]) == (0, 2, "negative")
    assert (second["previous"], second["cue"]["follows"][0]["id"]) == (2, "m")
    missed = exchange(query, {"m": "get_history", "id": 7, "golem": "golem", "after": 2})
    assert (missed["id"], missed["cues"]) == (7, [second["cue"]])


def test_bad_messages_get_an_answer_and_do_no_harm(bardo, dial):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(mood(0, 0, 0)))
    batch = {"m": "batch", "run": "r", "first": 1, "clock": 0.0, "events": []}
    golem = {"golem": "golem"}
    for name, message in [
        ("ingest", b"\xc1"),
        ("ingest", batch | {"v": 2}),
        ("ingest", batch | {"clock": float("nan")}),
        ("ingest", batch | {"first": 2**64 - 1}),
        ("query", batch),
        ("query", {"m": "get_state", "at": float("nan"), **golem}),
        ("query", {"m": "get_state", "golem": "nobody", "at": 0}),
        ("query", {"m": "get_history", "after": 2**64 - 1, **golem}),
        ("query", {"m": "play", "speed": float("inf"), **golem}),
        ("query", {"m": "play", "stream": "play/none", **golem}),
    ]:
        assert exchange(dial(zmq.DEALER, name), message)["m"] == "failure", message
    assert bardo.json("status", "--json")["events"] == 1


def test_kill_9_loses_and_repeats_nothing(bardo):
    daemon, sent = bardo.daemon(), 0
    with Emitter(connect=bardo.home.path) as emitter:
        for _ in range(3):
            stored = emitter.stats.stored
            for _ in range(3000):
                emitter.emit(mood(sent % 7 / 7, sent % 5 / 5, 0, n=sent))
                sent += 1
            eventually(lambda stored=stored: emitter.stats.stored > stored)
            daemon.kill()
            daemon.wait()
            assert bardo.json("state")["events"] >= emitter.stats.stored
            daemon = bardo.daemon()
        assert emitter.flush(60)
    assert [json.loads(line)["n"] for line in bardo.run("export").stdout.splitlines()] == [
        *range(sent)
    ]
    before = bardo.json("state", "--at", "+200s")
    daemon.kill()
    daemon.wait()
    bardo.daemon()
    assert bardo.json("state", "--at", "+200s") == before


def test_a_second_daemon_is_refused_naming_the_first(bardo):
    first = bardo.daemon()
    assert f"pid {first.pid}" in bardo.run("daemon", exit=2).stderr.decode()
    assert bardo.json("status", "--json")["pid"] == first.pid


def test_everything_is_the_owners_alone(bardo):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(decision("x")))
    sockets = bardo.home.address.directory
    paths = [bardo.home.path, *bardo.home.path.iterdir(), sockets, *sockets.iterdir()]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_socket_directory_open_to_others_is_refused(bardo):
    bardo.home.address.make_private()
    bardo.home.address.directory.chmod(0o777)
    assert b"open to other users" in bardo.run("daemon", exit=2).stderr


def test_a_file_in_a_sockets_place_is_not_destroyed(bardo):
    bardo.home.address.make_private()
    bardo.home.address.path("feed").write_text("mine")
    assert b"in the way" in bardo.run("daemon", exit=2).stderr
    assert bardo.home.address.path("feed").read_text() == "mine"


def test_a_home_too_long_for_a_socket_still_works(tmp_path):
    bardo = Bardo(tmp_path / ("long" * 40))
    daemon = bardo.daemon()
    bardo.run("emit", stdin=jsonl(decision("x")))
    daemon.terminate()
    assert daemon.wait() == 0
    assert not bardo.home.address.directory.exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_clean_stop_leaves_one_plain_log_and_json_messages(bardo, number):
    daemon = bardo.daemon(stderr=subprocess.PIPE)
    bardo.run("emit", stdin=b"{oops\n" + jsonl(decision("x")), exit=1)
    daemon.send_signal(number)
    lines = daemon.communicate()[1].splitlines()
    assert [json.loads(line)["event"] for line in lines] == ["listening", "refused", "stopped"]
    assert [path.name for path in bardo.home.path.glob("log*")] == ["log.bardo"]
    assert (daemon.returncode, bardo.json("state")["events"]) == (0, 1)


def test_a_stalled_reader_of_its_messages_does_not_stall_it(bardo):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    os.write(writing, b"x" * 2**20)
    os.set_blocking(writing, True)
    bardo.daemon(stderr=writing)
    bardo.run("emit", stdin=b"{oops\n" + jsonl(decision("x")), exit=1)
    assert bardo.json("status", "--json")["events"] == 1
    os.close(reading)
    os.close(writing)


@pytest.mark.parametrize("step", ["recorder.Recorder.__init__", "disk_usage.DiskSpace.__init__"])
def test_sigterm_during_the_start_is_a_clean_stop(bardo, step):
    """One step comes before the sockets are bound, and one after."""
    code = f"""
import signal
from bardo_cli.main import main
from bardo_daemon.ingest import recorder
from bardo_daemon.retention import disk_usage
step = {step}
{step} = lambda *given: signal.raise_signal(signal.SIGTERM) or step(*given)
main()
"""
    command = [sys.executable, "-c", code, "daemon", "--keep-size", "1GB"]
    subprocess.run(command, env=bardo.env, check=True, timeout=30)
    assert sorted(path.name for path in bardo.home.path.iterdir()) == ["daemon.lock", "log.bardo"]
