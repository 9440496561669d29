"""Followed files and runtimes, while the disk is full."""

import sqlite3
import threading

import pytest

from bardo_daemon.ingest.recorder import Recorder
from bardo_proto import wire
from bardo_proto.transport.client import Client
from tests.daemon.sources.support import said
from tests.support.logs import jsonl
from tests.support.processes import eventually


@pytest.fixture
def full(monkeypatch):
    """Set from the start."""
    is_full, insert = threading.Event(), Recorder._insert_rows

    def insert_if_there_is_room(recorder):
        if is_full.is_set():
            raise sqlite3.OperationalError("database or disk is full")
        insert(recorder)

    monkeypatch.setattr(Recorder, "_insert_rows", insert_if_there_is_room)
    is_full.set()
    return is_full


def shown(home):
    with Client(home.address) as client:
        return client.ask(wire.GetStatus()).events


def test_a_file_is_shown_past_its_usual_read_ahead_and_then_stored_once(full, daemon, tmp_path):
    (path := tmp_path / "golem.jsonl").write_bytes(jsonl(*said(*range(6000))))
    running = daemon(follow=(path,))
    eventually(lambda: shown(running.home) == 6000)
    assert running.rows == []
    full.clear()
    running.comes_to(range(6000))
    assert not any(running.losses)


def test_events_that_name_no_golem_are_shown_after_a_snapshot_that_did(full, daemon, runtimes):
    runtime = runtimes()
    running = daemon(ws=(runtime.ws,))
    eventually(lambda: shown(running.home) == 1)
    runtime.send(*said(1, 2))
    eventually(lambda: shown(running.home) == 3)
    full.clear()
    running.comes_to([1, 2])
    assert {row.golem for row in running.rows} == {"g-7f3a"}
