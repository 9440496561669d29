"""Events a second through JetStream beside the direct path, and the capacity that follows."""

import argparse
import contextlib
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import msgspec

from bardo_proto import Emitter, wire
from bardo_proto.transport.client import Client
from bardo_proto.transport.destinations import destination, open_outbox
from bardo_proto.transport.send_queue import Policy, new_run
from benchmarks.lead import perform
from benchmarks.load import cpu_s, memory_mb
from benchmarks.verdict import judge
from tests.support.ledger import varied_event
from tests.support.logs import mood
from tests.support.nats import Cluster, far_from, nats_server
from tests.support.processes import BARDO, Bardo, eventually
from tests.support.screen import Watched, leads
from tests.support.terminal import Pty

FLEET, RATES = 100_000, (0.1, 1, 10)
# A daemon that is half busy reads a backlog as fast as it built up.
LOAD = 0.5
ROUND_TRIP_S = 0.05


class Run(NamedTuple):
    per_s: float
    daemon_us: float
    nats_us: float
    resident_mb: float
    log_bytes: float


def events_of(count, golems):
    named = (varied_event(n // golems) | {"golem_id": f"golem-{n % golems}"} for n in range(count))
    return [msgspec.json.encode(event) for event in named]


def wait_until_stored(bardo, count):
    with Client(bardo.home.address, 60) as client:
        # A status lists every Golem, so it is asked for only as often as the end may have come.
        began = time.monotonic()
        while (stored := (status := client.ask(wire.GetStatus())).events) < count:
            spent_s = time.monotonic() - began
            assert spent_s < 900, f"only {stored} of {count} events are stored"
            time.sleep(min(max(spent_s * (count - stored) / max(stored, 1) / 2, 0.02), 1))
    assert (status.events, status.missing, status.refused) == (count, 0, 0), status


def measure(home, events, cluster=None, is_rebuild=False, url=None):
    """From the first event handed over until the daemon has committed the last."""
    nodes = [node.process for node in cluster.nodes] if cluster else []
    with contextlib.closing(Bardo(home)) as bardo:
        # Through a wildcard, as a share of a fleet is read, which costs the server more.
        share = ["--nats", cluster.url, "--nats-subject", "bardo.events.*"] if cluster else []
        daemon = bardo.daemon("--max-golems", FLEET, *share)
        if cluster and not is_rebuild:
            eventually(lambda: cluster.consumers, "the consumer")
        address = destination(url or cluster.url) if cluster else bardo.home.address
        began, before, nats_before = time.monotonic(), cpu_s(daemon), sum(map(cpu_s, nodes))
        with contextlib.closing(
            open_outbox(address, new_run(None), Policy(len(events), 1 << 30))
        ) as outbox:
            for raw in () if is_rebuild else events:
                outbox.put(raw)
            wait_until_stored(bardo, len(events))
        took_s, resident = time.monotonic() - began, memory_mb(daemon, "VmRSS")
        spent_s = cpu_s(daemon) - before, sum(map(cpu_s, nodes)) - nats_before
        daemon.terminate()
        daemon.wait()
        each_us = (1e6 * spent / len(events) for spent in spent_s)
        log_bytes = bardo.home.log.stat().st_size / len(events)
    return Run(len(events) / took_s, *each_us, resident, log_bytes)


@contextlib.contextmanager
def fresh_cluster(size):
    with (
        tempfile.TemporaryDirectory() as name,
        contextlib.closing(Cluster(Path(name), size)) as new,
    ):
        new.create_stream()
        yield new, Path(name)


def leads_ms(cluster, folder, decisions):
    with contextlib.ExitStack() as stack:
        bardo = stack.enter_context(contextlib.closing(Bardo(folder / "home")))
        bardo.daemon("--nats", cluster.url)
        emitter = stack.enter_context(Emitter(connect=cluster.url))
        emitter.emit(mood(0, 0, 0))
        pty = stack.enter_context(contextlib.closing(Pty([*BARDO, "watch"], bardo.env)))
        Watched(pty).shows("LIVE")
        time.sleep(3)
        perform(emitter, decisions)
    return [1000 * lead for lead in leads(pty, r"D\d{4}x").values() if lead is not None]


def row(*cells):
    print("|", " | ".join(cells), "|")


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def print_measured(runs):
    heading(
        "Measured, one daemon", "Events/s", "Of direct", "Daemon, CPU µs each", "NATS, CPU µs each"
    )
    direct = next(iter(runs.values())).per_s
    for name, run in runs.items():
        figures = (
            f"{round(run.per_s, -2):,.0f}",
            f"{run.per_s / direct:.2f}",
            f"{run.daemon_us:.0f}",
        )
        row(name, *figures, f"{run.nats_us:.0f}" if run.nats_us else "none")


def print_worked_out(live, rebuild, golems, stream_bytes):
    heading(f"Worked out for {FLEET:,} Golems", *(f"{rate:g} events/s each" for rate in RATES))
    totals = [FLEET * rate for rate in RATES]
    daemons = {t: max(math.ceil(t * live.daemon_us / 1e6 / LOAD), FLEET // golems) for t in totals}
    for name, cell in {
        "Events a second": lambda t: f"{t:,.0f}",
        "Cores that the daemons keep busy": lambda t: f"{t * live.daemon_us / 1e6:.1f}",
        f"Daemons, of at most {golems:,} Golems and half a core": lambda t: f"{daemons[t]:,}",
        "Their memory in all, GB": lambda t: f"{daemons[t] * live.resident_mb / 1000:.1f}",
        "Cores that the three nodes keep busy": lambda t: f"{t * live.nats_us / 1e6:.1f}",
        "Logs in all, GB a day": lambda t: f"{t * 86_400 * live.log_bytes / 1e9:,.0f}",
        "The stream on each node, GB a day": lambda t: f"{t * 86_400 * stream_bytes / 1e9:,.0f}",
        "Minutes to rebuild a daemon from a day's events": (
            lambda t: f"{t / daemons[t] * 1440 / rebuild.per_s:,.0f}"
        ),
    }.items():
        row(name, *map(cell, totals))


def verdicts(direct, live, far, ms, decisions):
    share, per_trip = live.per_s / direct.per_s, far.per_s * ROUND_TRIP_S
    kept, median = sum(200 <= lead <= 500 for lead in ms), statistics.median(ms or [math.nan])
    beside = f"{live.per_s:,.0f}/s, {share:.2f} of the direct {direct.per_s:,.0f}/s"
    alone = f"{far.per_s:,.0f}/s, {per_trip:,.0f} a round trip"
    leading = f"{kept} of {decisions}, median {median:.0f} ms"
    return [
        judge("Ingest through three NATS nodes", beside, "0.33 of direct", share >= 0.33),
        judge("One Golem far from NATS", alone, "100 a round trip", per_trip >= 100),
        judge("The lead through NATS", leading, "all within 200–500 ms", kept == decisions),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=30_000)
    parser.add_argument("--golems", type=int, default=1000)
    parser.add_argument("--decisions", type=int, default=20, help="for the lead; at least 1")
    asked = parser.parse_args()
    subprocess.run([nats_server(), "--version"], check=True)
    events, runs = events_of(asked.events, asked.golems), {}
    # A fleet's Golems are too slow for their events to share messages, so these must not either.
    singly = mock.patch.object(wire, "MAX_BATCH_EVENTS", min(asked.golems, wire.MAX_BATCH_EVENTS))
    with fresh_cluster(1) as (cluster, folder):
        runs["Direct"] = measure(folder / "direct", events)
        with singly:
            runs["JetStream, one node"] = measure(folder / "live", events, cluster)
    with fresh_cluster(3) as (cluster, folder), singly:
        live = runs["JetStream, three nodes"] = measure(folder / "live", events, cluster)
        rebuild = measure(folder / "new", events, cluster, is_rebuild=True)
        runs["Rebuilding from three nodes"] = rebuild
        stream_bytes = cluster.api("STREAM.INFO.BARDO")["state"]["bytes"] / len(events)
    with fresh_cluster(3) as (cluster, folder), far_from(cluster.nodes[0], ROUND_TRIP_S) as url:
        far = measure(folder / "far", events_of(asked.events // 2, 1), cluster, url=url)
        runs[f"Three nodes, one Golem {1000 * ROUND_TRIP_S:.0f} ms away"] = far
    with fresh_cluster(3) as (cluster, folder):
        ms = leads_ms(cluster, folder, asked.decisions)
    print_measured(runs)
    print(
        f"\nAn event of {statistics.mean(map(len, events)):.0f} bytes takes {stream_bytes:.0f} in "
        f"the stream and {live.log_bytes:.0f} in the log. The daemon held {live.resident_mb:.0f} "
        "MB."
    )
    print_worked_out(live, rebuild, asked.golems, stream_bytes)
    print()
    sys.exit(not all(verdicts(runs["Direct"], live, far, ms, asked.decisions)))


if __name__ == "__main__":
    main()
