"""`bardo runs` on a large folder of transcripts, against a bare loop and against ccusage."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from bardo_proto import wire
from bardo_proto.transport.client import Client
from benchmarks.load import new_home
from benchmarks.verdict import judge
from tests.support.processes import eventually
from tests.support.transcripts import LONG_AGO, Claude

CCUSAGE = Path(__file__).parents[1] / ".agents/node_modules/.bin/ccusage"
CALLS_A_SESSION = 300


def write_sessions(folder, megabytes):
    """A call takes about 10 kB, as in long real sessions, whose results are written twice."""
    written = number = 0
    while written < megabytes * 1e6:
        session = Claude(
            folder / f"project-{number % 9}/{number:07}.jsonl", LONG_AGO - 3600 * number
        )
        session.prompt("Fix the bug")
        for call in range(CALLS_A_SESSION):
            listing = "".join(
                f"{line:4}  total += price({number}, {call})\n" for line in range(130)
            )
            id = f"call-{number}-{call}"
            session.call(id).result(id, listing, stdout=listing)
        session.say("Fixed.")
        written += session.path.stat().st_size
        number += 1


def bare_loop(folder):
    decode = msgspec.json.Decoder().decode
    for path in folder.rglob("*.jsonl"):
        with path.open("rb") as file:
            for line in file:
                decode(line)


def seconds(work, *args, **named):
    began = time.perf_counter()
    work(*args, **named)
    return time.perf_counter() - began


def wait_until_recorded(bardo, runs):
    """It is done once it lists every run, and has stored no more for a while."""
    with Client(bardo.home.address, 60) as client:

        def is_done():
            before = client.ask(wire.GetStatus(1)).position
            time.sleep(2)
            has_all = client.ask(wire.GetRoster(limit=1)).runs >= runs
            return has_all and client.ask(wire.GetStatus(1)).position == before

        eventually(is_done, "the import", 1800)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=270)
    parser.add_argument("--ccusage", default=shutil.which("ccusage") or CCUSAGE, type=Path)
    asked = parser.parse_args()
    if not asked.ccusage.exists():
        sys.exit("this needs ccusage: `make test-agents` installs it")
    with new_home() as bardo, tempfile.TemporaryDirectory() as user:
        bardo.env = {k: bardo.env[k] for k in ("BARDO_HOME", "LANG", "PATH")} | {"HOME": user}
        write_sessions(folder := Path(user, ".claude/projects"), asked.megabytes)
        bare_s = min(seconds(bare_loop, folder) for _ in range(3))
        listed = []
        cold_s = seconds(lambda: listed.extend(bardo.json("runs", folder, "--json")))
        bardo.daemon("--agents")
        wait_until_recorded(bardo, len(listed))
        warm_s = min(seconds(bardo.run, "runs", "--json") for _ in range(3))
        command = [asked.ccusage, "claude", "session", "--json", "--offline"]
        options = {"env": bardo.env, "check": True, "capture_output": True}
        theirs = json.loads(subprocess.run(command, **options).stdout)["totals"]["totalTokens"]
        ours = sum(sum(run["tokens"].values()) for run in bardo.json("runs", "--json"))
        assert ours == theirs, f"Bardo counts {ours:,} tokens, and ccusage {theirs:,}"
        peer_s = min(seconds(subprocess.run, command, **options) for _ in range(3))
    cold = f"{cold_s / bare_s:.0f}×: {cold_s:.1f} s to {bare_s:.2f}"
    warm = f"{peer_s / warm_s:.1f}× as fast: {warm_s:.2f} s to {peer_s:.2f}"
    what = f"`bardo runs` on {asked.megabytes} MB of transcripts"
    met = [
        judge(f"{what}, against a bare loop", cold, "5×", cold_s <= 5 * bare_s),
        judge("  once recorded, against ccusage", warm, "2×", 2 * warm_s <= peer_s),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
