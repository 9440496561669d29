"""The bytes that real viewers of a calm Golem write to 120×40 ptys, and keys on a slow one."""

import argparse
import contextlib
import random
import statistics
import sys
import time

from benchmarks.load import judge
from benchmarks.watching import live_golem, viewer_of
from tests.support.screen import Watched, frames

SIZE, SLOW_BYTES_PER_S = (120, 40), 20_000
# Its birth is over by then, and every viewer has filled its screen.
SETTLES_S = 15
# Each viewer's flags, and the most kB a second that it may send.
VIEWERS = {"a calm Hearth": ((), 150), "with --low-bandwidth": (("--low-bandwidth",), 10)}
PAUSED_KB = 0.5
# A key, and what only the screen that it opens has in its key bar.
KEYS = ("m", "h hearth"), ("h", "m mind")


def kb_per_s(pty, start, end):
    return sum(len(data) for at, data in pty.chunks if start <= at < end) / (end - start) / 1e3


def answers_ms(pty, count):
    """From each key to the last byte of the first frame that shows its screen."""
    pressed, chance = [], random.Random(1)
    for index in range(count):
        key, sign = KEYS[index % 2]
        pressed.append((time.monotonic(), sign))
        pty.type(key)
        time.sleep(chance.uniform(0.8, 1.2))
    shown = list(frames(pty))
    return [
        1000 * (next(at for at, screen in shown if at > typed and sign in screen) - typed)
        for typed, sign in pressed
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--keys", type=int, default=30)
    options, met = parser.parse_args(), []
    with live_golem("calm") as (bardo, born):
        with contextlib.ExitStack() as stack:
            paused, *ptys = (
                stack.enter_context(viewer_of(bardo, SIZE, *flags))
                for flags in [(), *(flags for flags, _ in VIEWERS.values())]
            )
            paused.type(" ")
            Watched(paused).shows("paused")
            time.sleep(max(born + SETTLES_S - time.monotonic(), 5))
            start = time.monotonic()
            time.sleep(options.seconds)
        targets = [*((name, most) for name, (_, most) in VIEWERS.items()), ("paused", PAUSED_KB)]
        for pty, (name, most) in zip([*ptys, paused], targets, strict=True):
            rate = kb_per_s(pty, start, start + options.seconds)
            met.append(judge(name, f"{rate:.1f} kB/s", f"at most {most}", rate <= most))
        with viewer_of(bardo, SIZE, bytes_per_s=SLOW_BYTES_PER_S) as slow:
            time.sleep(5)
            ms = answers_ms(slow, options.keys)
    figure = f"median {statistics.median(ms):.0f} ms, most {max(ms):.0f}"
    met.append(judge("a key's answer, read at 20 kB/s", figure, "within 100", max(ms) <= 100))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
