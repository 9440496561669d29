"""Files of each format version, as they were first written. Never make them again."""

import gzip
import hashlib
from pathlib import Path

import pytest

RECORDINGS = Path(__file__).parents[1] / "recordings"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").write_bytes(gzip.decompress((RECORDINGS / "format-1.bardo.gz").read_bytes()))
    return tmp_path / "log"


@pytest.mark.parametrize("envelope", [None, "envelope-1.jsonl"])
def test_it_opens_whole(bardo, log, envelope):
    path = RECORDINGS / envelope if envelope else log
    state = bardo.json("state", path, "--at", "2026-01-01T00:02:00Z")
    assert (state["events"], state["emotion"], state["pad"]["pleasure"]) == (92, "trust", 0.396)
    assert (state["clocks"]["economic"], state["heartbeat"]["beats"]) == (0.9816, 28.138631)
    assert b"Add a little, up to 80%." in bardo.run("frame", path).stdout


def test_a_daemon_takes_it_over_with_every_byte(bardo, log):
    bardo.home.path.mkdir()
    log.rename(bardo.home.log)
    bardo.daemon()
    assert hashlib.sha256(bardo.run("export").stdout).hexdigest().startswith("5903246f44327d5b")
