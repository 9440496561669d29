"""Settings, the doctor, and the flags, through the real command."""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bardo_cli.main import bardo as group
from bardo_cli.settings import viewer as settings
from bardo_proto.errors import BardoError
from bardo_viewer.model.preferences import Preferences
from tests.support.alerts import configure
from tests.support.logs import clocks, jsonl, mood, stamped


def test_flags_beat_the_environment_which_beats_the_file(bardo):
    path = configure(bardo, '[viewer]\ncolor = 16\nglyphs = "ascii"\nmouse = false\n')
    bardo.env |= {"BARDO_COLOR": "none", "BARDO_GLYPHS": "ascii", "BARDO_FLASH_LIMIT": "off"}
    report = bardo.run("--reduced-motion", "doctor", "--glyphs", "unicode").stdout.decode()
    rows = [line.split() for line in report.split("\n")]
    for row in (
        ["colour", "none", "BARDO_COLOR"],
        ["glyphs", "unicode", "flag"],
        ["reduced_motion", "true", "flag"],
        ["flash_limit", "false", "BARDO_FLASH_LIMIT"],
        ["mouse", "false", str(path)],
        ["screen", "hearth", "default"],
    ):
        assert row in rows


def test_every_preference_has_a_flag_on_every_viewer():
    fields = {field.name for field in dataclasses.fields(Preferences)}
    for command in (
        group,
        *(group.get_command(None, name) for name in ("watch", "demo", "replay")),
    ):
        assert fields <= {parameter.name for parameter in command.params}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[viewer]\nreduce-motion = true", "reduce-motion.*nearest is reduced_motion"),
        ("[veiwer]\nmouse = true", "veiwer.*nearest is viewer"),
        ("mouse = true", r"needs a table, such as \[viewer\]"),
        ("viewer = 1", "must be a table"),
        ("[viewer]\ncolour = 255", "auto, truecolor, 256, 16, none"),
        ("[viewer]\ncolour = 16\ncolor = 16", "twice"),
        ("[viewer]\nmouse = []", "neither true nor false"),
        ('[viewer]\nscreen = "harth"', "harth.*hearth"),
        ("[viewer", "not valid TOML"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, message):
    (path := tmp_path / "config.toml").write_text(text)
    with pytest.raises(BardoError, match=f"config.toml.*{message}"):
        settings.gather({}, {}, path)


def test_the_doctor_in_a_pipe(bardo):
    report = bardo.run("doctor").stdout.decode()
    assert "\x1b" not in report
    for text in ("COLORTERM=truecolor", "none answers", "─∿≈∿─", "界"):
        assert text in report
    bardo.daemon()
    bardo.env = {k: v for k, v in bardo.env.items() if not k.startswith("LC_")} | {"LANG": "C"}
    report = bardo.run("doctor", "--colour", "256").stdout
    assert report.isascii() and b"0 events" in report and b"38;5;" in report


def test_the_doctor_still_reports_when_the_settings_are_wrong(bardo, tmp_path):
    configure(bardo, "[viewer]\nmoose = true")
    done = bardo.run("doctor", exit=2)
    assert b"Test card" in done.stdout and b"nearest is mouse" in done.stderr
    assert b"absent.toml" in bardo.run("watch", "--config", tmp_path / "absent.toml", exit=2).stderr


def test_a_frame_goes_by_its_flags_alone(bardo, tmp_path):
    log = tmp_path / "life.jsonl"
    log.write_bytes(jsonl(*stamped((0, mood(0.3, 0.1, 0.2)), (0, clocks(0.9, 0.9, 0.9)))))

    def frame(*flags):
        return bardo.run("frame", log, "--format", "ansi", *flags).stdout

    usual, path = frame(), configure(bardo, '[viewer]\nglyphs = "ascii"')
    bardo.env |= {"NO_COLOR": "1", "BARDO_COLOUR": "16", "LC_ALL": "C"}
    assert frame() == usual
    asked = frame("--config", path, "--color", "256")
    assert asked.isascii() and b"38;5;" in asked


def test_a_viewer_in_ascii_and_16_colours(terminal):
    viewer = terminal("demo", "--ascii", "--speed", "20", env={"BARDO_COLOUR": "16"})
    viewer.shows("* LIVE", "~=~")
    assert viewer.pty.output.isascii() and not re.search(rb"[34]8;[25];", viewer.pty.output)


def test_the_command_line_loads_nothing_heavy():
    code = "import sys, bardo_cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_viewer_loads_no_database(bardo, terminal):
    bardo.fresh = True
    viewer = terminal("watch")
    viewer.shows("daemon")
    maps = Path(f"/proc/{viewer.pty.process.pid}/maps")
    if not maps.exists():
        pytest.skip("this needs /proc")
    assert "numpy" in maps.read_text()
    assert not re.search(r"/_sqlite3\.", maps.read_text())
