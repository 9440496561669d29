"""Whether files stream: memory against their size, and the first event against the whole."""

import argparse
import gzip
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bardo_daemon.files.recording import Recording
from bardo_proto import wire
from bardo_proto.transport.client import Client
from bardo_proto.transport.sockets import is_listening
from benchmarks.ingest import bare, by_msgspec
from benchmarks.load import memory_mb_of, new_home
from benchmarks.verdict import judge
from tests.support.logs import decision, jsonl, marker, mood, stamped
from tests.support.processes import eventually

MAX_MEMORY_RATIO, MAX_FIRST_SHARE = 1.25, 0.02
# As the replay server does between two frames.
SLICE_S = 0.005


def write(path, form, count):
    is_array = form == "one-line array"
    with (gzip.open if form == "gzip" else open)(path, "wb") as file:
        for index in range(count):
            event = (mood(index % 19 / 19, 0, 0), marker(), decision(f"Hold {index}."))[index % 3]
            line = jsonl(*stamped((index / 10, event)))
            file.write((b"," if index else b"[") + line.strip() if is_array else line)
        file.write(b"]" * is_array)


def measure(path, count):
    """In a process of its own, whose peak memory is then this file's alone."""
    began, first_s, slices_s = time.perf_counter(), None, []
    recording = Recording([path], None, sys.exit)
    while not recording.done:
        before = time.perf_counter()
        recording.index(SLICE_S)
        slices_s.append(time.perf_counter() - before)
        if first_s is None and recording.archive.heads:
            first_s = time.perf_counter() - began
    whole_s = time.perf_counter() - began
    assert recording.archive.head("golem").events == count
    slice_s = sorted(slices_s)[len(slices_s) * 99 // 100]
    # getrusage would count the peak of the process that started this one.
    peak_mb = memory_mb_of(os.getpid(), "VmHWM")
    return peak_mb, first_s, whole_s, slice_s


def against_the_bare_loop(path, count):
    """A replay's own server reads the file, until the end can be sought."""
    raws = path.read_bytes().splitlines()
    named = [(b'{"golem_id":"golem",' + raw[1:]) for raw in raws]
    bare_s, _ = bare(by_msgspec, named, ["golem"])
    with new_home() as bardo:
        began = time.perf_counter()
        bardo.start("replay", path, "--serve", "--paused", stdout=subprocess.DEVNULL)
        eventually(lambda: is_listening(bardo.home.address, "query"), "the replay")
        with Client(bardo.home.address, 60) as client:
            while client.ask(wire.GetProgress()).share is not None:
                pass
            took_s = time.perf_counter() - began
            assert client.ask(wire.GetStatus()).events == count
    figure = f"{took_s / bare_s:.1f}×: {took_s:.1f} s to {bare_s:.1f}"
    return judge(
        f"{count:,} lines to their end, against the bare loop", figure, "4×", took_s <= 4 * bare_s
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000, help="N")
    count, failed = parser.parse_args().events, False
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "events"
        for form in ("plain", "gzip", "one-line array"):
            runs = []
            for size in (count, 10 * count):
                write(path, form, size)
                runs.append(fresh.submit(measure, path, size).result())
            if form == "plain":
                failed |= not against_the_bare_loop(path, 10 * count)
            (small, *_), (large, first_s, whole_s, slice_s) = runs
            is_met = large / small <= MAX_MEMORY_RATIO and first_s / whole_s <= MAX_FIRST_SHARE
            figure = (
                f"memory {large / small:.2f}× at 10N; first event in {first_s * 1000:.0f} ms of "
                f"{whole_s:.0f} s; slices p99 {slice_s * 1000:.0f} ms"
            )
            target = f"{MAX_MEMORY_RATIO}×; {MAX_FIRST_SHARE:.0%} of the whole"
            failed |= not judge(f"Reading a file, {form}", figure, target, is_met)
    sys.exit(failed)


if __name__ == "__main__":
    main()
