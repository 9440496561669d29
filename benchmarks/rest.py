"""What a viewer and its daemon cost together while nothing happens, and without the focus."""

import argparse
import contextlib
import itertools
import sys
import time

from bardo_proto import Emitter
from benchmarks.load import family_cpu_s
from benchmarks.verdict import judge
from benchmarks.watching import live_home
from tests.support.logs import clocks, jsonl, mood, stamped
from tests.support.processes import BARDO
from tests.support.runs import model, prompt, shell, stories
from tests.support.screen import FRAME_END, Watched
from tests.support.terminal import Pty

TARGET_SHARE = 0.02
SETTLES_S = 5
FOCUS_IN, FOCUS_OUT = "\x1b[I", "\x1b[O"


def measured(pty, processes, seconds, meanwhile=lambda: None):
    """Give the share of a core, and the frames a second."""
    first, before, began = len(pty.chunks), sum(map(family_cpu_s, processes)), time.monotonic()
    while time.monotonic() - began < seconds:
        meanwhile()
        time.sleep(min(2, seconds))
    took_s = time.monotonic() - began
    frames = b"".join(data for _, data in pty.chunks[first:]).count(FRAME_END)
    return (sum(map(family_cpu_s, processes)) - before) / took_s, frames / took_s


@contextlib.contextmanager
def opened(bardo, size, command, shown):
    with contextlib.closing(Pty([*BARDO, *command], bardo.env, size)) as pty:
        Watched(pty).shows(shown)
        time.sleep(SETTLES_S)
        yield pty


def at_rest(size, seconds):
    felt = [mood(0.4, 0.3, 0.2), clocks(0.9, 0.9, 1)]
    done = stories()["done"][0]
    for name, events, flags, shown in (
        ("a silent agent", felt, [], "SILENT"),
        ("a run that is done", done, [], "DONE"),
        ("the roster of that run", done, ["--screen", "runs"], "1 run"),
    ):
        with live_home("--silence", "1s") as bardo:
            bardo.run("emit", stdin=jsonl(*events))
            with opened(bardo, size, ["watch", *flags], shown) as pty:
                yield name, measured(pty, [pty.process, bardo.served_by], seconds)
    with live_home() as bardo:
        (file := bardo.home.path / "life.jsonl").write_bytes(jsonl(*stamped(*enumerate(felt * 9))))
        with opened(bardo, size, ["replay", str(file), "--at", "+5s", "--paused"], "paused") as pty:
            yield "a paused replay", measured(pty, [pty.process], seconds)


def at_work(size, seconds):
    """The agent's model and its tool take turns, one every two seconds."""
    steps = (one for n in itertools.count() for one in (model(f"Step {n}."), shell(f"make {n}")))
    with live_home() as bardo, Emitter(connect=bardo.home.path) as emitter:
        emitter.emit(prompt())
        emitter.emit(next(steps))
        with opened(bardo, size, ["watch"], "WORKING") as pty:
            for report in (FOCUS_IN, FOCUS_OUT):
                pty.type(report)
                both = [pty.process, bardo.served_by]
                yield measured(pty, both, seconds, lambda: emitter.emit(next(steps)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--size", type=int, nargs=2, default=(120, 40))
    asked = parser.parse_args()
    size, met = tuple(asked.size), []
    for name, (share, per_s) in at_rest(size, asked.seconds):
        figure = f"{share:.1%} of a core, {per_s:.1f} frames/s"
        met.append(judge(f"Viewer and daemon, {name}", figure, "2%", share <= TARGET_SHARE))
    (focused, _), (blurred, per_s) = at_work(size, asked.seconds)
    figure = f"{blurred / focused:.2f}: {blurred:.1%} to {focused:.1%}, {per_s:.0f} frames/s"
    is_met = blurred <= focused / 2 and per_s >= 3
    met.append(
        judge("At work, without the focus against with it", figure, "half, and moving", is_met)
    )
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
