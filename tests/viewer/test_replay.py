"""The player, in real viewers on real ptys."""

import base64
import json
import re
import subprocess

import pytest

from tests.support.logs import clocks, decision, jsonl, marker, mood, stamped
from tests.support.processes import BARDO, eventually
from tests.support.screen import frames, leads

HOME, END, DELETE, DOWN, LEFT = "\x1b[H", "\x1b[F", "\x1b[3~", "\x1b[B", "\x1b[D"
DAY = stamped(
    (0, mood(0.5, 0, 0.4, tick=1)),
    (0, clocks(1, 1, 1, phase="thriving")),
    *((at, mood(0.5, 0, 0.4)) for at in range(100, 40_000, 100)),
    (40_001, mood(-0.9, 0.9, -0.6, tick=77)),
    (40_002, marker()),
    (40_003, decision("Flee the pool.")),
    *((at, mood(0.5, 0, 0.4)) for at in range(40_100, 86_000, 100)),
    (86_000, decision("All is calm.")),
    (86_400, {"type": "necrocracy.golem_died", "cause": "boredom"}),
)


@pytest.fixture
def day(tmp_path):
    (tmp_path / "day.jsonl").write_bytes(jsonl(*DAY))
    return tmp_path / "day.jsonl"


def read_whole(viewer):
    eventually(lambda: "REPLAY" in (text := viewer.text) and "· reading" not in text)
    return viewer


def copied(viewer):
    found = eventually(lambda: re.findall(rb"\x1b]52;c;(.*?)\x07", viewer.pty.output))
    return base64.b64decode(found[-1]).decode()


def click(viewer, row_with, glyph):
    def place():
        rows = enumerate(viewer.text.split("\n"), 1)
        found = [(row.index(glyph) + 1, y) for y, row in rows if row_with in row and glyph in row]
        return found and found[-1]

    viewer.pty.type("\x1b[<0;{};{}M".format(*eventually(place)))


def test_finding_reading_copying_and_bookmarking_a_moment(terminal, day):
    viewer = read_whole(terminal("replay", day, size=(120, 40)))
    viewer.shows("REPLAY", "2026-09-21 14:13:2")
    viewer.pty.type("/FLEE\r")
    viewer.shows("Flee the pool.", "paused · 2026-09-22 01:20:03 UTC")
    viewer.pty.type("l")
    viewer.shows("daimon.somatic_marker · valence -0.8")
    viewer.pty.type("y")
    assert json.loads(copied(viewer)) == DAY[403]
    viewer.pty.type(DOWN + "\r")
    viewer.shows('"situation": "a chill"')
    viewer.pty.type("\r")
    viewer.shows("paused · 2026-09-22 01:20:02 UTC")
    # The last screen lingers at the edges while this one opens.
    eventually(lambda: "Flee the pool" not in viewer.text.partition("REPLAY")[0])
    viewer.pty.type("bit began here\r")
    viewer.shows("bookmarked")
    viewer.pty.type("q")
    assert viewer.pty.process.wait() == 0
    assert day.read_bytes() == jsonl(*DAY)

    again = read_whole(terminal("replay", day, "--paused", size=(120, 40)))
    again.pty.type("B")
    again.shows("it began here")
    again.pty.type("\r")
    again.shows("paused · 2026-09-22 01:20:02 UTC")
    again.pty.type("B" + DELETE)
    again.shows("None yet")


def test_seeking_by_mouse_time_tick_and_key(terminal, day):
    viewer = read_whole(terminal("replay", day, "--paused", size=(120, 40)))
    click(viewer, "−", "⣿")
    viewer.shows("01:20:01.000 UTC · tick 77")
    click(viewer, "time", "†")
    viewer.shows("died: boredom", "2026-09-22 14:13:20 UTC")
    for keys, shown in [
        ("j+1h\r", "2026-09-21 15:13:20 UTC"),
        ("jtick 77\r", "paused · 2026-09-22 01:20:01 UTC"),
        (">>", "Flee the pool."),
        ("<,", "01:20:01.983 UTC"),
        ("j03:00\r", "paused · 2026-09-22 03:00:00 UTC"),
        ("jsoon\r", "is not a time"),
        ("5", "paused · 2026-09-22 02:13:20 UTC"),
        ("[", "paused · 2026-09-22 01:20:02 UTC"),
        ("[", "no earlier notable moment"),
        (HOME + "+" * 9, "paused at 1000× · 2026-09-21 14:13:20 UTC"),
        ("-" * 12 + "iu ", "0.1× · 2026-09-21 14:13:20 UTC · skips idle · loops"),
    ]:
        viewer.pty.type(keys)
        viewer.shows(shown)


def test_one_viewer_rewinds_while_another_stays_live(bardo, terminal):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(mood(0, 0, 0), decision("Early.")))
    rewinding, other = terminal("watch"), terminal("watch")
    rewinding.shows("LIVE", "Early.")
    rewinding.pty.type(" ")
    rewinding.shows("REPLAY paused", "behind")
    bardo.run("emit", stdin=jsonl(marker(), decision("Late.")))
    other.shows("LIVE", "Late.")
    assert "Late." not in rewinding.text
    rewinding.pty.type(END)
    rewinding.shows("LIVE", "Late.")
    rewinding.pty.type(LEFT + " ")
    rewinding.shows("REPLAY paused")
    assert "Late." not in rewinding.text
    rewinding.pty.type("++++ ")
    rewinding.shows("LIVE", "Late.")
    assert b"REPLAY" not in other.pty.output


def test_a_daemon_keeps_bookmarks_and_takes_in_those_made_without_it(bardo, day):
    daemon = bardo.daemon()
    bardo.run("emit", day)
    bardo.run("frame", "--at", "+1h", "--keys", "b,o,n,e,enter")
    daemon.kill()
    daemon.wait()
    bardo.run("frame", "--at", "+2h", "--keys", "b,t,w,o,enter")
    bardo.daemon()
    listed = bardo.run("frame", "--keys", "B").stdout.decode()
    assert re.findall(r"(\d\d):13:20 UTC +(one|two)", listed) == [("15", "one"), ("16", "two")]
    assert not [*bardo.home.path.glob("*.bookmarks")]


def test_viewers_share_a_served_playback(bardo, terminal, day):
    server = bardo.start("replay", day, "--serve", "--paused", stdout=subprocess.PIPE)
    assert b"bardo watch --connect ipc://" in server.stdout.readline()
    first, second = terminal("watch"), terminal("watch")
    read_whole(first).shows("REPLAY paused")
    first.pty.type("/flee\r")
    second.shows("Flee the pool.", "paused · 2026-09-22 01:20:03 UTC")
    second.pty.type(END)
    first.shows("died: boredom")
    assert "NOT RECORDING" not in first.text
    server.terminate()
    assert server.wait() == 0


def test_playback_starts_before_the_input_ends_and_outlives_no_viewer(bardo, terminal, tmp_path):
    (scratch := tmp_path / "t").mkdir()
    (tmp_path / "start").write_bytes(b"A title\n" + jsonl(decision("Already.")))
    script = f"(cat {tmp_path}/start; sleep 100) | {' '.join(BARDO)} replay - & echo PID $!; wait"
    viewer = terminal(program=["bash", "-c", script], env={"TMPDIR": str(scratch)})
    viewer.shows("Already.", "reading")
    assert b"line 1" not in viewer.pty.output
    subprocess.run(["kill", "-9", re.search(rb"PID (\d+)", viewer.pty.output)[1]], check=True)
    eventually(lambda: b"line 1" in viewer.pty.output and not [*scratch.glob("bardo-*")])


@pytest.mark.parametrize(("speed", "every_s", "count"), [(0.1, 0.08, 4), (1000, 3, 1200)])
@pytest.mark.parametrize("screen", ["hearth", "log"])
def test_no_text_comes_before_its_ripple_at_any_speed(
    terminal, tmp_path, speed, every_s, count, screen
):
    """Only the order: the times are checked on a virtual clock, and in the benchmark."""
    pairs = [(marker(), decision(f"D{n:04}x")) for n in range(count)]
    timed = [(speed + n * every_s, event) for n, pair in enumerate(pairs) for event in pair]
    (tmp_path / "fast").write_bytes(jsonl(*stamped((0, mood(0, 0, 0)), *timed)))
    viewer = terminal("replay", tmp_path / "fast", "--speed", speed, "--screen", screen)
    viewer.shows(f"D{count - 1:04}x", f"D{count - 2:04}x")
    assert None not in leads(viewer.pty, r"D\d{4}x").values()


@pytest.mark.parametrize("keys", ["/The last word\r", "\x1b[F"])
def test_search_and_end_wait_for_a_file_that_is_still_being_read(terminal, tmp_path, keys):
    moods = ((n / 10, mood(n % 9 / 9, 0, 0)) for n in range(120_000))
    (path := tmp_path / "long.jsonl").write_bytes(
        jsonl(*stamped(*moods, (12_000, decision("The last word"))))
    )
    viewer = terminal("replay", path, "--paused")
    viewer.shows("· reading")
    viewer.pty.type(keys)
    eventually(lambda: "The last word" in "".join(viewer.text.split("\n")[1:3]), timeout_s=90)
    assert not any("no event holds" in text for _, text in frames(viewer.pty))
