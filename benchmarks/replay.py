"""Seeking, refolding, searching and clipping, in a long log and in one ten times as long."""

import argparse
import contextlib
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from bardo_daemon.golem.fold import fold
from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store import database
from bardo_daemon.store.history_reader import opening_state, with_meanings
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.model.cues import LISTED
from bardo_proto.transport.client import Client, expect
from bardo_sim.life_stream import DEFAULT_SEED, Simulation
from benchmarks.verdict import judge
from tests.support.logs import START
from tests.support.processes import Bardo

# Simulated lives, one after another, slowed until a million events take about a week.
_SLOWER = 4
SEARCHES = {"text": "no such words", "regular expression": r"re:gas (spike|surge) \d{4}"}


def build(path, count):
    life = [
        msgspec.json.encode(e) for e in Simulation("life", DEFAULT_SEED, None, None, "sim").events()
    ]
    decoded = [(raw, decode(raw)) for raw in life]
    born, span_s = decoded[0][1].time, decoded[-1][1].time - decoded[0][1].time + 1
    lives = ((lap * span_s - born, *event) for lap in itertools.count() for event in decoded)
    recorder = Recorder(Log(database.open_for_writing(path), path.name))
    while recorder.position < count:
        with recorder.transaction():
            source = recorder.source("file", "benchmark")
            for shift, raw, event in itertools.islice(
                lives, min(100_000, count - recorder.position)
            ):
                at = round(START + (shift + event.time) * _SLOWER, 6)
                recorder.append(source, "sim", at, at, raw, event)
    database.close_for_writing(recorder.archive.log.database)


def timed(work, *args):
    began = time.perf_counter()
    work(*args)
    return time.perf_counter() - began


class Served:
    """A log behind a real `replay --serve`, asked through its socket."""

    def __init__(self, stack, path):
        self.path, self.bardo = path, Bardo(path.with_suffix(".home"))
        stack.callback(self.bardo.close)
        self.bardo.start("replay", path, "--serve", stdout=subprocess.PIPE).stdout.readline()
        self.ask = stack.enter_context(Client(self.bardo.home.address, timeout_s=60)).ask
        [self.golem] = self.ask(wire.GetStatus()).golems

    def seek(self, share):
        """All that a viewer needs in order to draw the new place: the state, and the history."""
        at = self.golem.start + share * (self.golem.end - self.golem.start)
        seen = expect(
            wire.Playing, self.ask(wire.Play("sim", "live/sim", at, paused=True))
        ).snapshot
        page = wire.GetHistory("sim", kinds=LISTED, limit=200, through=seen.position)
        expect(wire.History, self.ask(page))

    def timeline(self):
        expect(
            wire.Timeline, self.ask(wire.GetTimeline("sim", self.golem.start, self.golem.end, 190))
        )

    def search(self, text):
        query = wire.Search("sim", text)
        while (found := expect(wire.Found, self.ask(query))).searched < found.total:
            assert found.place is None
            query.searched = found.searched

    def clip(self, seconds):
        start = (self.golem.end - self.golem.start) / 2
        range_ = "--from", f"+{start:.0f}s", "--to", f"+{start + seconds:.0f}s"
        (output := self.path.with_suffix(".clip")).unlink(missing_ok=True)
        self.bardo.run("clip", self.path, *range_, "-o", output)


def refold_against_decoding(path):
    log = Log(database.open_for_writing(path), path.name)

    def decode_all():
        return sum(1 for _ in with_meanings(log.rows("sim", 0)))

    def fold_all():
        state = opening_state(log, "sim")
        for row, decoded in with_meanings(log.rows("sim", 0)):
            fold(state, row.position, row.time, decoded, row.raw)

    rounds = [
        (timed(decode_all), timed(fold_all), timed(cache_writer.rebuild, log)) for _ in range(2)
    ]
    database.close_for_writing(log.database)
    return map(min, zip(*rounds, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="in the shorter log")
    count, missed = parser.parse_args().events, []

    def show(name, value, target=None, unit=""):
        wanted, is_met = ("none", True) if target is None else (f"{target:g}", value <= target)
        missed.append(not judge(name, f"{value:.2f} {unit}", wanted, is_met))

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name, events in (("short", count), ("long", 10 * count)):
            build(folder / f"{name}.bardo", events)
        decoding_s, refolding_s, indexing_s = refold_against_decoding(folder / "short.bardo")
        logs = short, long = [Served(stack, folder / f"{name}.bardo") for name in ("short", "long")]
        chance = random.Random(1)
        seeks = [[timed(log.seek, chance.random()) for log in logs] for _ in range(400)]
        p95 = [1000 * statistics.quantiles(times, n=20)[-1] for times in zip(*seeks, strict=True)]
        show(f"seek in {count:,} events, p95", p95[0], 50, "ms")
        show(f"seek in {10 * count:,} events, p95", p95[1], unit="ms")
        show("  the longer against the shorter", p95[1] / p95[0], 1.5, "×")
        show("reading and decoding the shorter", decoding_s, unit="s")
        show("  a full refold, against that", refolding_s / decoding_s, 3, "×")
        show("  the same, writing every cache to disk too", indexing_s / decoding_s, unit="×")
        for name, text in SEARCHES.items():
            worst_s = max(timed(short.search, text) for _ in range(3))
            show(f"search with no hit, {name}: slowest of 3", worst_s, 1, "s")
            show("  in the longer", timed(long.search, text), unit="s")
        show("the whole timeline of the longer", 1000 * timed(long.timeline), unit="ms")
        clips = [min(timed(log.clip, 600) for _ in range(5)) for log in logs]
        show("`bardo clip` of ten minutes, with its start-up", clips[0], unit="s")
        show("  from the longer, against that", clips[1] / clips[0], 1.5, "×")
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
