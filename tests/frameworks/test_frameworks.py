"""Real frameworks against a scripted model. `make test-frameworks` installs them."""

import os
from pathlib import Path

import pytest

from tests.frameworks.scripted_model import ANSWER, serving
from tests.support.processes import eventually

PYTHON = os.environ.get("BARDO_FRAMEWORKS_PYTHON")
pytestmark = [
    pytest.mark.skipif(not PYTHON, reason="`make test-frameworks` runs these"),
    pytest.mark.parametrize("framework", ["pydantic_ai", "openai_agents", "langgraph"]),
]


@pytest.fixture
def command(bardo, tmp_path):
    with serving() as url:
        bardo.env = {name: bardo.env[name] for name in ("PATH", "BARDO_HOME")} | {
            "HOME": str(tmp_path),
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": url,
            "LANGSMITH_TRACING": "false",
            "OTEL_SERVICE_NAME": "real",
        }
        yield ["run", "--", PYTHON, Path(__file__).with_name("real_agents.py")]


@pytest.mark.parametrize(
    ("task", "status", "outcomes", "answers"),
    [
        ("healthy", "done", ["ok", "ok"], 3),
        ("loop", "done", ["failed"] * 6, 7),
        ("crash", "failed", ["ok"], 1),
    ],
)
def test_status_calls_and_tokens_live_and_from_a_file(
    bardo, command, tmp_path, framework, task, status, outcomes, answers
):
    running = bardo.start(*command, framework, task, saved := tmp_path / "spans.json")
    assert running.wait() == (status == "failed")
    for log in ([], [saved]):
        [run], calls = (bardo.json(listing, *log, "--json") for listing in ("runs", "calls"))
        assert (run["status"], run["title"], bool(run["stuck_at"])) == (
            status,
            task,
            task == "loop",
        )
        assert [call["outcome"] for call in calls if call["kind"] == "tool"] == outcomes
        counts = {"input": 600, "cache_read": 400, "cache_write": 0, "output": 50}
        if framework == "openai_agents":  # its spans do not say what was cached
            counts |= {"input": 1000, "cache_read": 0}
        assert run["tokens"] == {name: answers * count for name, count in counts.items()}
        assert run["context"] == {"used": 1050, "window": 128_000} and run["cost_usd"] > 0
        if status == "failed":
            assert "The script says no." in run["last_error"]
        else:
            assert calls[-1]["output"] == ANSWER


def test_a_tool_that_hangs_is_an_open_call(bardo, command, tmp_path, framework):
    bardo.daemon()
    running = bardo.start(*command, framework, "hang")
    [call] = eventually(lambda: [c for run in bardo.json("runs", "--json") for c in run["open"]])
    assert call["text"] == 'shell(cmd="wait")'
    (tmp_path / "go-on").touch()
    assert running.wait() == 0
    assert [(run["status"], run["open"]) for run in bardo.json("runs", "--json")] == [("done", [])]
