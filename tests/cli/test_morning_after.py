"""An operator's questions about many real runs, each put by one command or three keys."""

import contextlib

import pytest

from tests.support.forked import ForkedBardo, ForkedPty
from tests.support.logs import jsonl
from tests.support.processes import BARDO, eventually
from tests.support.runs import of, prompt
from tests.support.screen import Watched


@pytest.fixture(scope="module")
def morning(shared, tmp_path_factory):
    with contextlib.closing(ForkedBardo(tmp_path_factory.mktemp("morning") / "home")) as bardo:
        bardo.daemon()
        for file in sorted((shared / "data/frameworks").iterdir()):
            bardo.run("emit", file)
        yield bardo


def test_by_command(morning):
    digest = morning.json("report", "--since", "start", "--json")
    failed = {run["golem"]: run for run in digest["runs"] if run["status"] == "failed"}
    assert sorted(failed) == ["pai-fail", "pai-r429"]
    assert digest["total"]["cost_usd"] == pytest.approx(sum(r["cost_usd"] for r in digest["runs"]))
    assert (digest["tools"][0]["name"], round(digest["tools"][0]["longest_s"])) == ("shell", 90)
    text = " ".join(morning.run("report", "--since", "start").stdout.decode().split())
    assert (
        "pai-fail/session-0 failed $0.13 17% of 128k It ended on an error: PermissionError: 403 "
        'Forbidden: role ci lacks deploy:prod (at deploy(env="prod", version="1.4.2"))'
    ) in text
    assert "pai-fail/session-0 failed" in morning.run("status").stdout.decode()


def test_by_keys(morning):
    command = [*BARDO, "watch", "--screen", "runs"]
    with contextlib.closing(ForkedPty(command, morning.env, (100, 30))) as pty:
        viewer = Watched(pty)
        viewer.shows("12 runs · 5 need you")
        viewer.shows("FAILED   pai-fail")
        pty.type("\x1b[B")
        viewer.shows("context 17% of 128k")
        pty.type("T")
        viewer.shows("$0.13 · context 17% of 128k")
        pty.type("]")
        for words in ("env: prod", "version: 1.4.2", "403 Forbidden"):
            viewer.shows(words)
        pty.type("\x1b")
        viewer.shows('env="prod"')
        pty.type("R")
        viewer.shows("12 runs")
        pty.type("SSSS")
        viewer.shows("slowest shell 1m 30s")
        pty.type("l/Rate limit reached\r")
        viewer.shows("⌈ pai-r429 ⌋")


def test_bardo_opens_on_the_roster_of_every_daemon_and_one_key_goes_to_who_waits(
    bardo, terminal, tmp_path
):
    with contextlib.closing(bardo.with_home(tmp_path / "far")) as far:
        for one, golem in ((bardo, "ann"), (far, "bob")):
            one.daemon()
            one.run("emit", stdin=jsonl(*of(golem, [prompt(f"Work of {golem}")])))
        viewer = terminal(
            "watch", "--notify", "--connect", bardo.home.path, "--connect", far.home.path
        )
        viewer.shows("Work of bob")
        viewer.shows("2 runs")
        viewer.pty.type("h")
        far.run("emit", stdin=jsonl(*of("bob", [{"type": "run.waiting", "reason": "May I?"}])))
        eventually(lambda: b"\x1b]9;Bardo: bob: waiting. It needs you: May I?" in viewer.pty.output)
        assert b"\x1b]2;1 waiting - bardo" in viewer.pty.output
        viewer.pty.type("!")
        viewer.shows("WAITING FOR YOU")
        viewer.pty.type("q")
        eventually(lambda: b"\x1b[23;2t" in viewer.pty.output)
