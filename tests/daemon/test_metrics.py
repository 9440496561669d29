import socket
import subprocess
import sys
import threading

import httpx
import pytest
import structlog
from prometheus_client.parser import text_string_to_metric_families

from bardo_cli.hosting.viewer import in_background
from bardo_daemon import metrics
from bardo_daemon.common.loopback import loopback_address
from bardo_daemon.daemon import open_daemon
from bardo_daemon.server.config import Config
from bardo_daemon.store.log_reader import Log
from bardo_proto import Emitter
from tests.support.alerts import json_lines
from tests.support.faults import set_disk_full
from tests.support.logs import clocks, decision, jsonl
from tests.support.processes import eventually


def scrape(port):
    text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False, timeout=30).text
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def port_in(lines):
    return next((line["port"] for line in lines if line["event"] == "serving metrics"), None)


def test_a_scrape_tells_what_is_known_and_leaves_out_what_is_absent(bardo, tmp_path):
    with (journal := tmp_path / "journal").open("wb") as stderr:
        daemon = bardo.daemon("--metrics", "0", stderr=stderr)
    port, name = eventually(lambda: port_in(json_lines(journal))), 'a"n\\n'
    events = jsonl(clocks(0.8, 0.9, 1, composite=0.6), decision("Hold.", golem_id="bob"))
    bardo.run("emit", "--golem", name, stdin=events + b"{torn\n", exit=1)
    with socket.create_connection(("127.0.0.1", port)):  # which says nothing, and stays
        found = scrape(port)
        daemon.terminate()
        assert daemon.wait(30) == 0
    assert {
        ("bardo_up",): 1,
        ("bardo_recording",): 1,
        ("bardo_events_total",): 2,
        ("bardo_refused_total",): 1,
        ("bardo_golem_vitality", name): 0.6,
        ("bardo_golem_clock", "economic", name): 0.8,
        ("bardo_golem_phase", name, "stable"): 1,
    }.items() <= found.items()
    assert found["bardo_log_bytes",] > 0
    of_bob = {key[0] for key in found if "bob" in key}
    assert of_bob == {"bardo_golem_quiet_seconds", "bardo_golem_dead"}
    assert json_lines(journal)[-1]["event"] == "stopped"


def test_an_event_that_is_only_shown_is_not_counted_as_stored(bardo, tmp_path):
    with (journal := tmp_path / "journal").open("wb") as stderr:
        daemon = bardo.daemon("--metrics", "0", stderr=stderr)
    port = eventually(lambda: port_in(json_lines(journal)))
    set_disk_full(daemon, True)
    with Emitter(connect=bardo.home.path) as agent:
        agent.emit(clocks(0.8, 0.9, 1))
        eventually(lambda: ("bardo_golem_dead", "golem") in scrape(port))
        found = scrape(port)
        assert (found["bardo_recording",], found["bardo_events_total",]) == (0, 0)
        set_disk_full(daemon, False)
        assert agent.flush(30)
    assert scrape(port)["bardo_events_total",] == 1


def test_only_the_loop_reads_the_log_and_a_stuck_loop_shows(bardo, monkeypatch):
    captured, readers, losses = structlog.testing.LogCapture(), set(), Log.losses
    logger = structlog.wrap_logger(structlog.ReturnLogger(), processors=[captured])
    monkeypatch.setattr(
        Log, "losses", lambda log: readers.add(threading.get_ident()) or losses(log)
    )
    with open_daemon(bardo.home, logger, Config({"metrics": "0"})) as server:
        port, loop = port_in(captured.entries), set()
        with monkeypatch.context() as impatient:
            impatient.setattr(metrics, "_PATIENCE_S", 0.05)
            found = scrape(port)
        assert found["bardo_up",] == 0 and ("bardo_recording",) not in found
        server.add_chore(lambda: loop.add(threading.get_ident()) or 60)
        with in_background(server.run, server.stop):
            assert scrape(port)["bardo_up",] == 1
    assert readers == loop


@pytest.mark.parametrize(
    ("text", "host"),
    [("9464", "127.0.0.1"), ("localhost:9464", "127.0.0.1"), ("[::1]:9464", "::1")],
)
def test_loopback_addresses(text, host):
    assert loopback_address(text) == (host, 9464)


@pytest.mark.parametrize(
    "text",
    ["0.0.0.0:1", "[::]:1", ":1", "192.0.2.1:1", "localhost.example:1", "localhost", "70000"],
)
def test_other_addresses_are_refused(text):
    with pytest.raises(ValueError, match=r"not a (loopback address|port)"):
        loopback_address(text)


def test_a_port_in_use_is_explained(bardo):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        told = bardo.run("daemon", "--metrics", ours.getsockname()[1], exit=2).stderr
    assert b"cannot serve metrics" in told and b"in use" in told


def test_without_the_extra_it_says_what_to_install(bardo):
    code = "import sys, bardo_cli.main as m; sys.modules['prometheus_client'] = None; m.main()"
    command = [sys.executable, "-c", code, "daemon", "--metrics", "0"]
    done = subprocess.run(command, env=bardo.env, capture_output=True)
    assert done.returncode == 2 and b"[metrics]'" in done.stderr and b"pip install" in done.stderr
