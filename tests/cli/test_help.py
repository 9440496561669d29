import json
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from bardo_cli.command_groups import EXAMPLES, summary_of
from bardo_cli.main import bardo as group
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.screens.places import PLACES
from docs import make_commands
from tests.support.logs import Life, clocks, jsonl, mood
from tests.support.processes import eventually

EXAMPLES_FOLDER = Path(__file__).parents[2] / "examples"
LISTED = {name: example for job in EXAMPLES.values() for name, example in job.items()}


def test_the_help_has_every_command_with_its_whole_summary_and_an_example_that_parses(bardo):
    context = click.Context(group)
    assert sorted(LISTED) == group.list_commands(context)
    shown = " ".join(bardo.run("--help").stdout.decode().split())
    for name, example in LISTED.items():
        command = group.get_command(context, name)
        assert f"{name} {summary_of(command.help)} $ {example}" in shown
        command.make_context(name, shlex.split(example)[2:], context)


def test_the_page_of_commands_is_current():
    assert make_commands.PAGE.read_text() == make_commands.page(), "run `make docs`"


@pytest.mark.parametrize("names", [[], ["report"], ["keys", "pair"]])
def test_help_is_a_command_too(bardo, names):
    assert bardo.run("help", *names).stdout == bardo.run(*names, "--help").stdout


def test_help_on_no_command_says_so(bardo):
    assert b"no command is called nope" in bardo.run("help", "nope", exit=2).stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("bardo rep", {"replay", "report"}), ("bardo watch --screen tra", {"transcript"})],
)
def test_bash_completes(bardo, typed, offered):
    script = f"""eval "$(_BARDO_COMPLETE=bash_source bardo)"; COMP_WORDS=({typed})
        COMP_CWORD={len(typed.split()) - 1}; _bardo_completion bardo; echo "${{COMPREPLY[@]}}" """
    env = bardo.env | {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, timeout=60)
    assert {*done.stdout.decode().split()} == offered


def test_every_place_opens():
    life = Life((0, mood(0, 0, 0)), (0, clocks(1, 1, 1)))
    titles = {
        name: draw_still(life.queries.ask, life.at(1), (80, 24), Preferences(name)).text()[:80]
        for name in PLACES
    }
    assert "PORTAL" in titles["portal"] and "MIND" in titles["pipeline"]
    assert "SCALE-SHIFT" in titles["scale-shift"] and titles["cathedral"] == titles["ambient"]


def test_status_and_its_line_agree_on_a_dead_golem(bardo):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(clocks(1, 1, 1), {"type": "necrocracy.golem_died"}))
    assert all(b"golem: DEAD" in bardo.run("status", *flag).stdout for flag in ([], ["--line"]))


def test_the_example_viewer_and_tap_hear_the_example_producer(bardo, tmp_path):
    bardo.daemon()
    address = bardo.json("status", "--json")["address"]
    producer = [sys.executable, EXAMPLES_FOLDER / "producer.py", address]
    subprocess.run(producer, check=True)
    seen, tapped = tmp_path / "seen", tmp_path / "tapped"
    with seen.open("wb") as one, tapped.open("wb") as other:
        bardo.start("tap", "--frames", stdout=other)
        viewer = subprocess.Popen(
            [sys.executable, EXAMPLES_FOLDER / "viewer.py", address], stdout=one
        )
    try:
        eventually(
            lambda: "'example' feels 'fear'" in seen.read_text() and '"frame"' in tapped.read_text()
        )
        subprocess.run(producer, check=True)
        eventually(lambda: "decision: 'Revert the last change.'" in seen.read_text())
        eventually(lambda: "Revert the last change." in tapped.read_text())
    finally:
        viewer.kill()
        viewer.wait()
    kinds = {json.loads(line)["m"] for line in tapped.read_text().split("\n")[:-1]}
    assert kinds == {"pulse", "frame", "cued"}


def test_tap_without_a_daemon_says_so(bardo):
    assert b"no daemon is heard" in bardo.run("tap", exit=3).stderr
