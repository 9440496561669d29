"""The lead, measured from the bytes that real viewers write to real ptys."""

import argparse
import contextlib
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bardo_proto import Emitter
from tests.support.logs import clocks, decision, jsonl, marker, mood, stamped
from tests.support.processes import BARDO, Bardo
from tests.support.screen import Watched, leads
from tests.support.terminal import Pty

VIEWERS = {
    "80x24, NO_COLOR": {"size": (80, 24)},
    "120x40": {"size": (120, 40)},
    "200x60": {"size": (200, 60)},
    "120x40 at 20 kB/s": {"bytes_per_s": 20_000},
    "120x40 at 20 kB/s, no cursor reports": {"bytes_per_s": 20_000, "answers": False},
}
# Seconds from a marker to its text: together, early, on time, on the edge, late, and reordered.
DELAYS_S = (0.0, 0.05, 0.2, 0.33, 0.44, 0.47, 0.6, 1.2, -0.1)
REPLAY_SPEEDS = (0.1, 1, 10, 100, 1000)


def perform(emitter, count):
    chance = random.Random(1)
    for index in range(count):
        emitter.emit(mood(*(chance.uniform(-1, 1) for _ in range(3))))
        names = {"id": f"m{index}"}, {"marker_id": f"m{index}"}
        pair = [marker(**names[0]), decision(f"D{index:04}x and the rest of it.", **names[1])]
        delay_s = DELAYS_S[index % len(DELAYS_S)]
        first, second = pair if delay_s >= 0 else reversed(pair)
        emitter.emit(first)
        time.sleep(abs(delay_s))
        emitter.emit(second)
        time.sleep(chance.uniform(0.3, 0.8))
    time.sleep(4)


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
            time.sleep(10)
    return pty


def report(name, pty, count=None):
    """Without a count, of all the texts that were ever on screen. True if each kept the lead."""
    found = leads(pty, r"D\d{4}x").values()
    ms, count = [1000 * lead for lead in found if lead is not None], count or len(found)
    kept = sum(200 <= lead <= 500 for lead in ms)
    spread = f"{min(ms):5.0f} {statistics.median(ms):7.0f} {max(ms):5.0f}"
    print(f"{name:38} {f'{kept} of {count}':>17} {spread}")
    return kept == count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=200)
    count = parser.parse_args().decisions
    with contextlib.ExitStack() as stack:
        bardo = Bardo(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(bardo.close)
        bardo.daemon()
        emitter = stack.enter_context(Emitter(connect=bardo.home.path))
        emitter.emit(mood(0, 0, 0))
        emitter.emit(clocks(0.9, 0.9, 1.0))
        viewers = {}
        for name, settings in VIEWERS.items():
            env = bardo.env | ({"NO_COLOR": "1"} if "NO_COLOR" in name else {})
            viewers[name] = Pty([*BARDO, "watch"], env, **settings)
            stack.callback(viewers[name].close)
        for pty in viewers.values():
            Watched(pty).shows("LIVE")
        time.sleep(5)
        perform(emitter, count)

    print(f"{'viewer':38} within 200–500 ms   min  median   max")
    failed = False
    for name, pty in viewers.items():
        # A terminal that never answers is reported, but no guarantee is made for it.
        failed |= not report(name, pty, count) and VIEWERS[name].get("answers", True)
    for speed in REPLAY_SPEEDS:
        failed |= not report(f"replay at {speed:g}×", replayed(speed))
    sys.exit(failed)


if __name__ == "__main__":
    main()
