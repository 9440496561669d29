"""Files of each format version, as they were first written. Never make them again."""

import gzip
import hashlib
from pathlib import Path

import pytest

RECORDINGS = Path(__file__).parents[2] / "recordings"


@pytest.mark.parametrize("name", ["format-1.bardo.gz", "envelope-1.jsonl"])
def test_format_1_opens_whole(bardo, name):
    state = bardo.json("state", RECORDINGS / name, "--at", "2026-01-01T00:02:00Z")
    assert (state["events"], state["emotion"], state["pad"]["pleasure"]) == (92, "trust", 0.396)
    assert (state["clocks"]["economic"], state["heartbeat"]["beats"]) == (0.9816, 28.138631)
    assert b"Add a little, up to 80%." in bardo.run("frame", RECORDINGS / name).stdout


@pytest.mark.parametrize(
    ("name", "expired"),
    [("format-2.bardo.gz", 0), ("clip-2.bardo.gz", 54), ("envelope-2.jsonl.gz", 54)],
)
def test_format_2_opens_with_its_base_state_bookmarks_and_derived_rows(bardo, name, expired):
    state = bardo.json("state", RECORDINGS / name, "--at", "2026-01-01T00:02:00Z")
    assert (state["events"], state["emotion"], state["pad"]["pleasure"]) == (460, "trust", 0.336)
    assert (state["clocks"]["economic"], state["heartbeat"]["beats"]) == (0.679575, 31.267388)
    risk = bardo.json("explain", "hidden-risk", RECORDINGS / name)
    assert risk["value"] == pytest.approx(4.7266994636475315e-06)
    assert (risk["recorded_at"], len(risk["sources"]), risk["expired"]) == (463, 68, expired)
    frame = bardo.run("frame", RECORDINGS / name, "--keys", "B").stdout
    assert b"Add a little, up to 60%." in frame
    assert b"00:00:57 UTC  here" in frame


def test_format_3_opens_with_the_dead_and_the_knowledge_that_were_pruned(bardo):
    log = RECORDINGS / "format-3.bardo.gz"
    crypt = bardo.json("explain", "crypt", log, "--golem", "sim")
    assert (crypt["value"], crypt["expired"]) == (10, 9)
    assert bardo.json("explain", "jamais-vu", log, "--golem", "one")["sources"][-1] == 2041
    frame = bardo.run("frame", log, "--golem", "one", "--screen", "grimoire", "--undistorted")
    assert b"15 entries" in frame.stdout
    assert b"Gas is cheapest when nothing is happening." in frame.stdout


def test_format_4_opens_with_its_runs_as_they_were_appraised(bardo):
    runs = bardo.json("runs", RECORDINGS / "format-4.bardo.gz", "--json")
    found = [(run["status"], run["calls"], run["failed_calls"]) for run in runs]
    assert found == [("failed", 1, 0), ("done", 2, 0), ("lost", 4, 3)]
    assert (runs[0]["cost_usd"], runs[2]["stuck_at"]) == (0.304, "2026-09-21T14:13:36.000Z")


@pytest.mark.parametrize(
    ("version", "digest"),
    [
        (1, "5903246f44327d5b"),
        (2, "fc825599a60785bc"),
        (3, "2505fb4a30b23fef"),
        (4, "6cc50131cb824130"),
    ],
)
def test_a_daemon_takes_it_over_with_every_byte(bardo, version, digest):
    bardo.home.path.mkdir()
    packed = (RECORDINGS / f"format-{version}.bardo.gz").read_bytes()
    bardo.home.log.write_bytes(gzip.decompress(packed))
    bardo.daemon()
    assert hashlib.sha256(bardo.run("export").stdout).hexdigest().startswith(digest)
