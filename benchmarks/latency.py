"""From `Emitter.emit` to the last byte of the marker's first frame, read from a viewer's pty."""

import argparse
import bisect
import contextlib
import itertools
import math
import random
import statistics
import sys
import time

from bardo_proto import Emitter
from benchmarks.load import flooded, new_home
from benchmarks.verdict import judge
from tests.support.logs import clocks, marker, mood
from tests.support.processes import BARDO
from tests.support.screen import Watched, frames
from tests.support.terminal import Pty

TARGET_MS = 50
# A ∿ is gone within 700 ms. The spread puts markers at every phase of a frame.
_APART_S = 0.76, 0.81
# By then the last marker has faded, and the viewer sleeps between its frames.
_FROM_REST_S = 3.3, 3.8


def perform(count, load):
    """When each marker was emitted, and the viewer's pty."""
    chance, emitted = random.Random(1), []
    with new_home() as bardo:
        bardo.daemon("--silence", "5m" if load else "1s", start_new_session=True)
        pty = Pty([*BARDO, "watch", "golem"], bardo.env, size=(200, 60))
        with contextlib.closing(pty), Emitter(connect=bardo.home.path) as emitter:
            for event in (mood(0, 0, 0), clocks(0.9, 0.9, 1.0)):
                emitter.emit(event)
            Watched(pty).shows("golem")
            with flooded(bardo, load, "golem"):
                time.sleep(2)
                for _ in range(count):
                    emitted.append(time.monotonic())
                    emitter.emit(marker())
                    time.sleep(chance.uniform(*(_APART_S if load else _FROM_REST_S)))
    return emitted, pty


def delays_ms(emitted, pty):
    """Infinite for a marker that had no onset of its own."""
    rippling = [(at, "∿" in screen) for at, screen in frames(pty)]
    onsets = [at for (_, was), (at, now) in itertools.pairwise(rippling) if now and not was]
    for began, following in itertools.pairwise([*emitted, math.inf]):
        onset = [*onsets, math.inf][bisect.bisect(onsets, began)]
        yield 1000 * (onset - began) if onset < following else math.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markers", type=int, default=60, help="under 100, p99 is the slowest")
    parser.add_argument("--load", type=int, default=0, help="other events a second")
    asked = parser.parse_args()
    ms = sorted(delays_ms(*perform(asked.markers, asked.load)))
    p99 = ms[math.ceil(0.99 * len(ms)) - 1]
    figure = f"p99 {p99:.0f} ms, median {statistics.median(ms):.0f}, least {ms[0]:.0f}"
    what = f"From emit to the frame, {len(ms)} markers" + ", each from rest" * (not asked.load)
    sys.exit(not judge(what, figure, f"p99 under {TARGET_MS} ms", p99 < TARGET_MS))


if __name__ == "__main__":
    main()
