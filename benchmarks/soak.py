"""The memory of a daemon, its workers and a viewer, early in a long stream and at its end."""

import argparse
import contextlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from bardo_proto.transport.outbox import Outbox
from bardo_proto.transport.send_queue import Policy, new_run
from benchmarks.load import family_of, memory_mb, memory_mb_of
from benchmarks.verdict import judge
from tests.support.ledger import varied_event
from tests.support.processes import BARDO, Bardo, eventually
from tests.support.screen import Watched
from tests.support.terminal import Pty

ALLOWED_CHANGE = 0.10
# Producers come and go, as they would over months.
EVENTS_PER_RUN = 50_000
# These leave out the libraries' pages, which the kernel drops and so would hide a leak.
OWN_PAGES = "RssAnon", "VmSwap"


def pour(address, start, end, meanwhile, events_per_run=EVENTS_PER_RUN):
    for first in range(start, end, events_per_run):
        count = min(events_per_run, end - first)
        with contextlib.closing(Outbox(address, new_run(None), Policy(count, 1 << 30))) as outbox:
            for n in range(first, first + count):
                outbox.put(msgspec.json.encode(varied_event(n)))
            eventually(lambda: meanwhile() or not outbox.pending, "the daemon", timeout_s=120)
            assert outbox.stored == count, outbox.last_error


def own_mb(process):
    return memory_mb(process, *OWN_PAGES)


def workers_mb(daemon):
    with contextlib.suppress(OSError):  # one may end while it is read
        pids = family_of(daemon.pid)[1:]
        return sum(memory_mb_of(pid, *OWN_PAGES) for pid in pids)
    return 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000, help="the log takes 350 B each")
    total, began, readings = parser.parse_args().events, time.monotonic(), []
    with contextlib.ExitStack() as stack:
        bardo = Bardo(Path(stack.enter_context(tempfile.TemporaryDirectory()), "home"))
        stack.callback(bardo.close)
        daemon, viewer = bardo.daemon(), Pty([*BARDO, "watch"], bardo.env)
        stack.callback(viewer.close)
        pour(bardo.home.address, 0, 1, lambda: None)
        Watched(viewer).shows("LIVE")
        print(
            f"{'events':>12} {'seconds':>8} {'daemon MB':>10} {'viewer MB':>10} {'workers MB':>10}"
        )
        for tenth in range(10):
            samples, drawn = [], []

            def watch(samples=samples, drawn=drawn):
                samples.append((own_mb(daemon), own_mb(viewer.process), workers_mb(daemon)))
                drawn.append(len(viewer.chunks))
                viewer.chunks.clear()

            done = total * (tenth + 1) // 10
            pour(bardo.home.address, max(total * tenth // 10, 1), done, watch)
            assert any(drawn), "the viewer has stopped drawing"
            # One reading would catch the queues at a random depth.
            last = samples[-len(samples) // 5 :]
            readings.append([statistics.median(each) for each in zip(*last, strict=True)])
            megabytes = "{:10.1f} {:10.1f} {:10.1f}".format(*readings[-1])
            print(f"{done:12,} {time.monotonic() - began:8.0f} {megabytes}", flush=True)
    changes = [last / first - 1 for first, last in zip(readings[0], readings[-1], strict=True)]
    figure = "daemon {:+.1%}, viewer {:+.1%}, workers {:+.1%}".format(*changes)
    target = f"{ALLOWED_CHANGE:+.0%}"
    sys.exit(
        not judge(f"Memory over {total:,} events", figure, target, max(changes) <= ALLOWED_CHANGE)
    )


if __name__ == "__main__":
    main()
