"""The lead in a replay, at every speed, measured as in `lead`."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.lead import HEADING, leads_ms, report
from benchmarks.verdict import judge
from tests.support.logs import decision, jsonl, marker, mood, stamped
from tests.support.processes import BARDO, Bardo
from tests.support.screen import Watched
from tests.support.terminal import Pty

SPEEDS = (0.1, 1, 10, 100, 1000)


def replayed(speed):
    """Six seconds of replay, with a decision every 1.2 s of the log (less, when slowed)."""
    every_s = 1.2 * min(speed, 1)
    pairs = [(marker(), decision(f"D{n:04}x.")) for n in range(int(6 * speed / every_s))]
    timed = [(2 * speed + n * every_s, event) for n, pair in enumerate(pairs) for event in pair]
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "log")).write_bytes(jsonl(*stamped((0, mood(0, 0, 0)), *timed)))
        pty = Pty([*BARDO, "replay", log, "--speed", str(speed)], Bardo(folder).env)
        with contextlib.closing(pty):
            Watched(pty).shows("REPLAY")
            time.sleep(9)
    return pty


def main():
    print(HEADING)
    found = {speed: leads_ms(replayed(speed).chunks) for speed in SPEEDS}
    # Of all the texts that were ever on screen.
    kept = [report(f"replay at {speed:g}×", ms, len(ms)) == len(ms) for speed, ms in found.items()]
    figure = f"held at {sum(kept)} of {len(kept)} speeds"
    sys.exit(not judge("The lead in a replay", figure, "all", all(kept)))


if __name__ == "__main__":
    main()
