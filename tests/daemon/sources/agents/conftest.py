import json

import pytest

from tests.support.processes import eventually
from tests.support.transcripts import Claude


@pytest.fixture
def session(user_home):
    """Begins a Claude Code transcript, dated as it is written unless it is given a start."""
    return lambda id="s1", start=None: Claude(
        user_home / f".claude/projects/shop/{id}.jsonl", start
    )


@pytest.fixture
def becomes(bardo):
    """Waits until a run has these values, and gives it."""

    def wait(id="s1", **wanted):
        def found():
            runs = (run for run in bardo.json("runs", "--json") if run["id"] == id)
            return next((run for run in runs if wanted.items() <= run.items()), None)

        return eventually(found, lambda: f"{wanted} in {bardo.json('runs', '--json')}")

    return wait


@pytest.fixture
def hook(bardo):
    def send(event, session="s1", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": "/work/shop"} | fields
        done = bardo.run("hook", stdin=json.dumps(payload).encode())
        assert done.stdout + done.stderr == b""

    return send
