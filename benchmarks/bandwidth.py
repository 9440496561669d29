"""The bytes that real viewers of a calm Golem write to 120×40 ptys, and keys on a slow one."""

import argparse
import contextlib
import random
import statistics
import sys
import time

from benchmarks.verdict import judge
from benchmarks.watching import live_golem, live_home, viewer_of
from tests.support.logs import clocks, decision, jsonl, mood
from tests.support.screen import Watched, frames

SIZE, SLOW_BYTES_PER_S = (120, 40), 20_000
# Its birth is over by then, and every viewer has filled its screen.
SETTLES_S = 15
# Its timeline still grows, once a second.
PAUSED_KB = 1.5
# A key, and what only the screen that it opens has in its key bar.
KEYS = ("m", "h hearth"), ("h", "m mind")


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


def rates_kb(bardo, born, seconds):
    """Of a viewer as it comes, one with --low-bandwidth, and one that is paused."""
    with contextlib.ExitStack() as stack:
        flags = (), ("--low-bandwidth",), ()
        ptys = [stack.enter_context(viewer_of(bardo, SIZE, *own)) for own in flags]
        ptys[-1].type(" ")
        Watched(ptys[-1]).shows("paused")
        time.sleep(max(born + SETTLES_S - time.monotonic(), 8))
        start = time.monotonic()
        time.sleep(seconds)
    sent = ([len(data) for at, data in pty.chunks if 0 <= at - start < seconds] for pty in ptys)
    return [sum(sizes) / seconds / 1e3 for sizes in sent]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=16)
    parser.add_argument("--keys", type=int, default=30)
    options = parser.parse_args()
    with live_home() as bardo:
        bardo.run(
            "emit", stdin=jsonl(mood(0.3, -0.2, 0.1), clocks(0.9, 0.9, 0.9), decision("Hold."))
        )
        calm_kb, _, _ = rates_kb(bardo, 0, options.seconds)
    with live_golem("calm") as (bardo, born):
        busy_kb, low_kb, paused_kb = rates_kb(bardo, born, options.seconds)
        with viewer_of(bardo, SIZE, bytes_per_s=SLOW_BYTES_PER_S) as slow:
            time.sleep(5)
            ms = answers_ms(slow, options.keys)
    met = [judge("a calm Hearth, at rest", f"{calm_kb:.0f} kB/s", "at most 150", calm_kb <= 150)]
    print(f"the calm scenario, with its markers and changes of mood: {busy_kb:.0f} kB/s")
    answers = f"median {statistics.median(ms):.0f} ms, most {max(ms):.0f}"
    met += [
        judge("  with --low-bandwidth", f"{low_kb:.1f} kB/s", "at most 10", low_kb <= 10),
        judge("  paused", f"{paused_kb:.1f} kB/s", "next to nothing", paused_kb <= PAUSED_KB),
        judge("  a key's answer, read at 20 kB/s", answers, "within 100", max(ms) <= 100),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
