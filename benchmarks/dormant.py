"""A daemon's start, its status and its memory, with very many dormant Golems and with few."""

import argparse
import contextlib
import statistics
import sys
import time

import msgspec

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.transport.client import Client
from benchmarks.load import memory_mb, new_home
from benchmarks.verdict import judge
from tests.support.logs import START, clocks, jsonl, mood

TARGET_RATIO = 1.5
FEW = 100


def fill(path, golems):
    """Each Golem tells its mood and its clocks, and is never heard again."""
    recorder = Recorder(Log(database.open_for_writing(path), path.name))
    raws = [msgspec.json.encode(event) for event in (mood(0.2, 0.1, 0.3), clocks(0.9, 0.8, 1))]
    for first in range(0, golems, 1000):
        with recorder.transaction():
            source = recorder.source("file", "benchmark")
            for n in range(first, min(first + 1000, golems)):
                for raw in raws:
                    recorder.append(source, f"golem-{n}", START + n, START + n, raw, decode(raw))
    recorder.put_to_rest([*recorder.archive.heads.awake])
    database.close_for_writing(recorder.archive.log.database)


def measure(bardo):
    began = time.perf_counter()
    daemon = bardo.daemon()
    with Client(bardo.home.address) as client:
        client.ask(wire.GetStatus(1))
    figures = {"Start, s": time.perf_counter() - began}
    for flags in ([], ["--json"], ["--line"]):
        began = time.perf_counter()
        bardo.run("status", *flags)
        figures[f"`{' '.join(['bardo status', *flags])}`, s"] = time.perf_counter() - began
    figures["The daemon's memory, MB"] = memory_mb(daemon, "VmRSS")
    for _ in range(2):  # enough events that the world is folded too
        bardo.run("emit", stdin=jsonl(*[mood(0, 0, 0)] * 300))
    figures["  and once it records"] = memory_mb(daemon, "VmRSS")
    daemon.terminate()
    daemon.wait()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--golems", type=int, default=100_000)
    many = parser.parse_args().golems
    with contextlib.ExitStack() as stack:
        homes = [stack.enter_context(new_home()) for _ in range(2)]
        for bardo, golems in zip(homes, (FEW, many), strict=True):
            fill(bardo.home.log, golems)
        rounds = [[measure(bardo) for bardo in homes] for _ in range(3)]
    met = []
    for what in rounds[0][0]:
        few, lots = (statistics.median(one[side][what] for one in rounds) for side in (0, 1))
        figure = f"{lots / few:.2f}×: {lots:.2f} to {few:.2f}"
        is_met = lots <= TARGET_RATIO * few
        met.append(judge(f"{what}, {many:,} Golems to {FEW}", figure, f"{TARGET_RATIO}×", is_met))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
