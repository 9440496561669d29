"""The roster and a page of a transcript, in a log with ten times as many calls as another."""

import argparse
import json
import statistics
import sys
import time

from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_proto import wire
from benchmarks.verdict import judge
from tests.support.logs import START
from tests.support.runs import ended, prompt, record, shell

TARGET_RATIO = 1.5
CALLS_A_RUN = 5


def events(calls):
    """Half of the calls are in one long run. The rest are in short ones, 200 of them a day."""
    for n in range(calls // 2 // CALLS_A_RUN):
        short = [shell(f"step {i}", f"result {i}") for i in range(CALLS_A_RUN)]
        short = [prompt(f"Task {n}"), *short, ended(error="boom" if n % 10 == 0 else None)]
        long = [shell(f"step {n}.{i}", f"result {n}.{i}") for i in range(CALLS_A_RUN)]
        for golem, run, story in ((f"g{n % 50}", f"r{n}", short), ("long", "long", long)):
            about = {"golem_id": golem, "run": run, "timestamp": START + 432 * n}
            yield from (json.dumps(event | about).encode() for event in story)


def questions(calls):
    archive = record(events(calls), TraceSettings())
    middle = START + 432 * (calls // 4 // CALLS_A_RUN)
    position = archive.head("long").position
    return QueryHandler(archive).ask, {
        "The roster's first page": wire.GetRoster(),
        "A page from the roster's middle": wire.GetRoster(around=("", 5.0, -middle, 0)),
        "A transcript's last page": wire.GetTranscript("long", "long", position),
        "A page from a transcript's middle": wire.GetTranscript(
            "long", "long", position, (middle, 0)
        ),
    }


def seconds(ask, query):
    began = time.perf_counter()
    reply = ask(query)
    took = time.perf_counter() - began
    assert len(reply.rows if isinstance(reply, wire.Roster) else reply.steps) >= 40
    return took


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    calls = parser.parse_args().calls
    logs = questions(calls // 10), questions(calls)
    verdicts = []
    for what in logs[0][1]:
        rounds = ([seconds(ask, asked[what]) for ask, asked in logs] for _ in range(100))
        small, large = map(statistics.median, zip(*rounds, strict=True))
        figure = f"{large / small:.2f}× of {1000 * small:.1f} ms"
        is_met = large / small <= TARGET_RATIO
        what = f"{what}, with {calls:,} calls against a tenth"
        verdicts.append(judge(what, figure, f"at most {TARGET_RATIO}×", is_met))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
