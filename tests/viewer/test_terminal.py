"""Real viewers in real ptys."""

import itertools
import signal
import subprocess
import sys
import termios

import pytest

from tests.support.logs import clocks, decision, jsonl, marker, mood
from tests.support.logs import signal as reported
from tests.support.processes import BARDO, eventually
from tests.support.screen import frames

CRASHING = """
import bardo_cli.main, bardo_viewer.commands.controls
from bardo_viewer.commands.controls import Controls
Controls.press = lambda self, key: setattr(self._view, "screen", "gone")
bardo_cli.main.main()
"""


def is_sane(pty):
    output = pty.output
    undone = all(
        output.rfind(off) > output.rfind(on)
        for on, off in [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?7l", b"?7h")]
    )
    return undone and termios.tcgetattr(pty.slave) == pty.modes_before


@pytest.mark.parametrize("how", ["q", "\x03", signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_every_way_out_leaves_a_sane_terminal(terminal, how):
    viewer = terminal("watch")
    viewer.shows("DAEMON LOST")
    assert not is_sane(viewer.pty)
    viewer.pty.type(how) if isinstance(how, str) else viewer.pty.process.send_signal(how)
    assert viewer.pty.process.wait() == 0
    eventually(lambda: is_sane(viewer.pty))


def test_so_does_a_crash_and_it_says_why(terminal):
    viewer = terminal(program=[sys.executable, "-c", CRASHING])
    viewer.shows("DAEMON LOST")
    viewer.pty.type("\r")
    assert viewer.pty.process.wait() == 1
    eventually(
        lambda: is_sane(viewer.pty) and b"KeyError" in viewer.pty.output.rpartition(b"?1049l")[2]
    )


def test_ctrl_z_gives_the_terminal_back_and_fg_repaints(terminal):
    script = f"set -m; {' '.join(BARDO)} watch; echo STOPPED; read line; fg"
    viewer = terminal(program=["bash", "-c", script])
    viewer.shows("DAEMON LOST")
    viewer.pty.type("\x1a")
    eventually(lambda: b"STOPPED" in viewer.pty.output and is_sane(viewer.pty))
    viewer.pty.type("\n")
    eventually(lambda: b"DAEMON LOST" in viewer.pty.output.rpartition(b"STOPPED")[2])
    viewer.pty.type("q")
    assert viewer.pty.process.wait() == 0


def test_a_closed_terminal_ends_the_viewer(terminal):
    viewer = terminal("demo")
    viewer.shows("LIVE")
    viewer.pty.hang_up()
    assert viewer.pty.process.wait() == 0


def test_it_follows_a_resize(terminal):
    viewer = terminal("watch")
    viewer.shows("DAEMON LOST")
    for columns, rows in [(1, 1), (150, 45), (60, 15)]:
        viewer.pty.resize(columns, rows)
        eventually(
            lambda c=columns, r=rows: [len(line) for line in viewer.text.split("\n")] == [c] * r
        )
    assert "DAEMON LOST" in viewer.text.split("\n")[14]


def test_it_starts_before_the_daemon_and_survives_its_restart(bardo, terminal):
    viewer = terminal()
    viewer.shows("DAEMON LOST")
    daemon = bardo.daemon("--silence", "2s")
    viewer.shows("AGENT SILENT no events yet")
    bardo.run("emit", stdin=jsonl(mood(0, 0, 0), decision("Before the fall.")))
    viewer.shows("AGENT SILENT for", "Before the fall.")
    daemon.kill()
    viewer.shows("DAEMON LOST for", "Before the fall.")
    bardo.daemon()
    viewer.shows("LIVE")
    bardo.run("emit", stdin=jsonl(marker(), decision("After it.")))
    viewer.shows("After it.", "Before the fall.")


@pytest.mark.parametrize("stall", ["terminal", "process"])
def test_a_stalled_viewer_affects_nobody_and_loses_nothing(bardo, terminal, stall):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(mood(0, 1, 0)))
    stalled, other = terminal("watch"), terminal("watch")
    stalled.shows("LIVE")
    other.shows("LIVE")
    stalled.pty.stalled = True
    if stall == "process":
        stalled.pty.process.send_signal(signal.SIGSTOP)
    # Surprise spaces out the letters of a plain word.
    bardo.run("emit", stdin=jsonl(*(decision(f"Number-{n} " + "x" * 50) for n in range(3000))))
    other.shows("Number-2999")
    stalled.pty.stalled = False
    stalled.pty.process.send_signal(signal.SIGCONT)
    stalled.shows("Number-2999", "Number-2998")


@pytest.mark.parametrize("beside", ["", "\x00"], ids=["alone", "beside a key"])
def test_a_terminal_that_answers_goes_on_being_asked(terminal, beside):
    pty = terminal("demo", answers=False).pty
    for asked in range(1, 7):  # a mute one is asked three times
        eventually(lambda asked=asked: pty.output.count(b"\x1b[6n") >= asked)
        pty.type(f"{beside}\x1b[1;{asked}R")
    pty.type("q")
    assert pty.process.wait() == 0


def test_quit_works_while_the_terminal_is_stalled(terminal):
    viewer = terminal("demo", answers=False, size=(200, 60))
    viewer.shows("LIVE")
    viewer.pty.stalled = True
    viewer.pty.type("q")
    assert viewer.pty.process.wait() == 0
    assert termios.tcgetattr(viewer.pty.slave) == viewer.pty.modes_before


def test_without_colour_the_gut_still_comes_first(bardo, terminal):
    bardo.daemon()
    viewer = terminal("watch", env={"NO_COLOR": "1"})
    viewer.shows("no events yet")
    bardo.run("emit", stdin=jsonl(marker(), decision("Hold \x1b]0;owned\x07\u202e.")))
    viewer.shows("Hold", "owned")
    assert next(text for _, text in frames(viewer.pty) if "∿" in text).count("Hold") == 0
    untitled = viewer.pty.output.replace(b"\x1b]2;bardo\x1b\\", b"")
    untitled = untitled.replace(b"\x1b]2;no daemon - bardo\x1b\\", b"")
    assert not any(code in untitled for code in (b"38;", b"\x1b]", "\u202e".encode()))


def test_keys_the_palette_the_switcher_and_the_mouse(bardo, terminal):
    bardo.daemon()
    events = [decision(f"I am {name}.", golem_id=name) for name in ("ann", "bob")]
    bardo.run("emit", stdin=jsonl(*events, clocks(1, 1, 1, golem_id="ann")))
    viewer = terminal("watch", "bob")
    viewer.shows("I am bob.")
    viewer.pty.type("o")
    viewer.shows("Golems", "ann", "shown now")
    viewer.pty.type("\r")
    viewer.shows("I am ann.")
    viewer.pty.type(":mort\t\r")
    viewer.shows("MORTALITY", "takes space")
    viewer.pty.type("\x1bOS")
    viewer.shows("PORTAL")
    viewer.pty.type("\x1b")
    viewer.shows("MORTALITY")
    column = viewer.text.split("\n")[-1].index("q quit") + 1
    viewer.pty.type(f"\x1b[<0;{column};30M\x1b[<0;{column};30m")
    assert viewer.pty.process.wait() == 0
    eventually(lambda: viewer.pty.output.rfind(b"?1000l") > viewer.pty.output.rfind(b"?1000h") > 0)


def test_into_a_pipe_it_prints_plain_lines(bardo):
    bardo.daemon()
    watch = bardo.start("watch", stdout=subprocess.PIPE)
    assert watch.stdout.readline().startswith(b"link: agent silent")
    bardo.run("emit", stdin=jsonl(marker(), decision("Hold \x1b[2J.")))
    lines = list(itertools.takewhile(lambda line: b"decision" not in line, watch.stdout))
    assert b"gut: warning, strength 0.8\n" in lines
    watch.terminate()
    assert watch.wait() == 0
    replayed = bardo.run("replay").stdout.decode()
    assert replayed.endswith("gut: warning, strength 0.8\ndecision: Hold \ufffd[2J.\n")


def test_from_a_signal_down_to_its_raw_event_and_back(bardo, terminal):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(clocks(1, 1, 1), reported("belief-shift", 1.25)))
    viewer = terminal("watch")
    viewer.shows("LIVE")
    for keys, texts in [
        ("\x1bOQ", ["not measured"]),
        ("s\x1b[B", ["▸ Belief shift", "reported"]),
        ("\r", ["Source events", "frozen at"]),
        ("\r", ['"new_value": 1.25', "belief-shift › event/"]),
        ("\x7f\x7f\x1b[B", ["▸ Market structure map"]),
    ]:
        viewer.pty.type(keys)
        viewer.shows(*texts)
