"""By default a shared file holds what was chosen, and no credentials."""

import base64
import json
import re
import shlex

import pytest

from bardo_daemon.share.earlier_text_removal import Withholder
from bardo_daemon.store.base_state import history_of, thaw
from bardo_proto.events.timestamps import to_iso
from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from tests.support.logs import START, Life, decision, jsonl, marker, mood, stamped, vote
from tests.support.processes import eventually

KEY = "sk-proj-" + "T3stOnly_" * 6
RANGE = ["--from", to_iso(START + 3599), "--to", to_iso(START + 3603)]
SHARED = {
    "clip": ["clip", "-o", "-"],
    "envelope": ["export", "--envelope", "--from", "+0.1s"],
    "cast": ["export", "--format", "cast", "--undistorted", "--size", "140x40"],
    "report": ["report", "--json"],
    "frame": ["frame", "--undistorted"],
    "log screen": ["frame", "--screen", "log", "--size", "200x40"],
}


def saved(tmp_path, *timed):
    (path := tmp_path / "agent.jsonl").write_bytes(jsonl(*stamped(*timed)))
    return path


@pytest.fixture
def old_talk(tmp_path):
    earlier = [
        mood(0.5, 0, 0),
        marker(situation="OLD chill", id="OLD-marker"),
        vote("melchior", "yes", "OLD remark"),
        {"type": "mind.step", "step": "observe", "text": "OLD prompt"},
        decision("OLD plan", id="d1"),
        decision("OLD plan of bob's", golem_id="OLD bob"),
    ]
    open_stream = {"type": "decision.token", "text": "OLD start "}
    inside = [(3600 + n, decision(f"inside {n}")) for n in range(3)]
    return saved(tmp_path, *enumerate(earlier), (3598, open_stream), *inside)


@pytest.mark.parametrize("command", [SHARED["clip"], ["export", "--envelope"], SHARED["cast"]])
def test_no_text_or_golem_from_outside_the_range_is_shared_unless_asked(bardo, old_talk, command):
    plain = bardo.run(*command, old_talk, *RANGE).stdout
    assert b"OLD" not in plain and b"inside" in plain
    assert b"OLD" in bardo.run(*command, old_talk, *RANGE, "--with-history").stdout


def test_the_body_still_opens_as_it_stood(bardo, old_talk, tmp_path):
    bardo.run("clip", old_talk, *RANGE, "-o", clip := tmp_path / "clip.bardo")
    whole, cut = (
        bardo.json("state", log, "--at", to_iso(START + 3601)) for log in (old_talk, clip)
    )
    assert (cut["targets"], cut["emotion"]) == (whole["targets"], whole["emotion"])


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_sentence_of_a_simulated_life_survives_in_its_opening_state(scenario):
    archive = Life.simulated(Simulation(scenario=scenario)).recorder.archive
    start, end = archive.start("golem"), archive.end("golem")
    said = b"".join(row.raw for row in archive.log.rows("golem", 0))
    for share in (0.3, 0.6, 1.0):
        base = archive.opening("golem", start + share * (end - start))
        withheld = Withholder([base]).withhold(base)
        assert thaw(withheld).eased == thaw(base).eased and len(history_of(withheld)) < 20
        words = re.findall(rb'"((?:[^"\\]|\\.)*)"(:?)', withheld.state + withheld.history)
        assert [
            text for text, is_key in words if not is_key and text in said and b" " in text
        ] == []


@pytest.mark.parametrize("kind", SHARED)
def test_a_credential_is_masked_and_counted_unless_it_is_to_be_kept(bardo, tmp_path, kind):
    log = saved(tmp_path, (0, mood(0, 0, 0)), (1, decision(f"Use {KEY} now.")), (3, mood(0, 0, 0)))
    done = bardo.run(*SHARED[kind], log)
    assert b"T3st" not in done.stdout and b"redacted" in done.stdout
    assert re.search(rb"masked \d+ credential", done.stderr)
    assert b"T3st" in bardo.run(*SHARED[kind], log, "--keep-credentials").stdout


@pytest.mark.parametrize("kind", ["report", "frame", "log screen"])
def test_reports_and_frames_take_patterns(bardo, tmp_path, kind):
    log = saved(tmp_path, (0, decision("Pay Zebulon.", golem_id="Zebulon")))
    assert b"Zebulon" not in bardo.run(*SHARED[kind], log, "--redact", "Zeb\\w+").stdout


@pytest.mark.parametrize("command", [*SHARED.values(), [*SHARED["log screen"], "--keys", "tab"]])
def test_a_credential_that_was_streamed_in_pieces_is_masked(bardo, tmp_path, command):
    pieces = ["Use ", *re.findall(".{1,9}", KEY), " now."]
    tokens = ((1 + n / 10, {"type": "decision.token", "text": t}) for n, t in enumerate(pieces))
    log = saved(tmp_path, (0, mood(0, 0, 0)), *tokens, (4, mood(0, 0, 0)))
    assert b"stOnly" not in bardo.run(*command, log).stdout


def test_a_field_that_is_named_as_a_secret_is_masked_and_plain_exports_stay_exact(bardo, tmp_path):
    log = saved(tmp_path, (0, decision(f"a\n{KEY}", db_password="hunter2hunter2")))
    assert b"hunter2" not in bardo.run("clip", log, "-o", "-").stdout
    assert bardo.run("export", log).stdout == log.read_bytes()
    assert json.loads(bardo.run("export", log, "--envelope").stdout)["raw"] == log.read_text()[:-1]


@pytest.mark.parametrize("source", ["daemon", "file"])
def test_the_copied_command_cuts_from_what_is_watched(bardo, terminal, tmp_path, source):
    (log := tmp_path / "a, b's $HOME.jsonl").write_bytes(
        jsonl(*stamped((0, decision("Watched.")), (9, decision("Watched."))))
    )
    other = bardo.with_home(tmp_path / "other home")
    try:
        other.daemon()
        other.run("emit", log)
        args = ["watch", "--connect", other.home.path] if source == "daemon" else ["replay", log]
        viewer = terminal(*args)
        viewer.shows("Watched.")
        viewer.pty.type("e")
        copied = eventually(lambda: re.search(rb"\]52;c;([^\a]*)\a", viewer.pty.output))
        words = shlex.split(base64.b64decode(copied[1]).decode())
        assert b"Watched." in bardo.run(*words[1:-1], "-").stdout
    finally:
        other.close()
