"""Following coding agents: a new line's way to the screen, the cost at rest, and a hook's cost."""

import argparse
import contextlib
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.load import cpu_s, new_home
from benchmarks.verdict import judge
from tests.support.processes import BARDO, eventually
from tests.support.screen import Watched, frames
from tests.support.terminal import Pty
from tests.support.transcripts import LONG_AGO, Claude

TARGET_MS = 300
TARGET_SHARE = 0.01
TARGET_HOOK_RATIO = 3


def write_history(projects, count):
    """Each session has folders too, as one with saved results has, and each takes a watch."""
    for number in range(count):
        old = Claude(projects / f"project-{number % 100}/{number:07}.jsonl", LONG_AGO - 60 * number)
        old.prompt("Fix the bug").call("a").result("a").say("Fixed.")
        (old.path.with_suffix("") / "tool-results").mkdir(parents=True)
        os.utime(old.path, (old.time, old.time))


def share_at_rest(daemon, for_s):
    before = cpu_s(daemon)
    time.sleep(for_s)
    return (cpu_s(daemon) - before) / for_s


def delays_ms(bardo, projects, count):
    """Time each new call's line, from its write to the frame that shows its command."""
    chance = random.Random(1)
    live = Claude(projects / "project-0/live.jsonl", None).prompt("Mend the roof")
    written = {}
    with contextlib.closing(Pty([*BARDO, "agents"], bardo.env, size=(100, 30))) as pty:
        Watched(pty).shows("Mend the roof")
        for number in range(count):
            written[f"make step{number}x"] = time.monotonic()
            live.call(f"step{number}x")
            time.sleep(chance.uniform(0.8, 1.0))
            live.result(f"step{number}x", f"built {number}")
            time.sleep(chance.uniform(0.8, 1.0))
    shown = {}
    for at, screen in frames(pty):
        shown |= {text: at for text in written if text not in shown and text in screen}
    return sorted(1000 * (shown.get(text, math.inf) - at) for text, at in written.items())


def hook_ratio(bardo):
    def seconds(*command):
        began = time.perf_counter()
        payload = b'{"session_id":"s","hook_event_name":"SessionEnd"}'
        subprocess.run(command, input=payload, env=bardo.env, check=True)
        return time.perf_counter() - began

    script = Path(sys.executable).with_name("bardo")
    commands = [sys.executable, "-c", ""], [script, "hook"], [*BARDO, "hook"]
    times = zip(*([seconds(*command) for command in commands] for _ in range(40)), strict=True)
    bare, *hooks = map(statistics.median, times)
    return max(hooks) / bare, bare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcripts", type=int, default=5000)
    parser.add_argument("--lines", type=int, default=60)
    parser.add_argument("--rest", type=float, default=305, help="seconds, to hold a rescan")
    asked = parser.parse_args()
    with new_home() as bardo, tempfile.TemporaryDirectory() as user:
        bardo.env = {k: bardo.env[k] for k in ("BARDO_HOME", "TERM", "COLORTERM", "LANG")}
        bardo.env["HOME"] = user
        projects = Path(user, ".claude/projects")
        write_history(projects, asked.transcripts)
        ratio, bare_s = hook_ratio(bardo)
        began = time.monotonic()
        daemon = bardo.daemon("--agents", start_new_session=True)
        oldest = f"claude-shop-{asked.transcripts - 1:07}"
        for golem in ("claude-shop-0000000", oldest):
            asking = "status", "--line", "--golem", golem
            eventually(
                lambda a=asking: time.sleep(0.5) or b"done" in bardo.run(*a).stdout, golem, 900
            )
            print(f"{golem} was recorded after {time.monotonic() - began:.0f} s")
        time.sleep(5)
        share = share_at_rest(daemon, asked.rest)
        ms = delays_ms(bardo, projects, asked.lines)
    p95 = ms[math.ceil(0.95 * len(ms)) - 1]
    verdicts = [
        judge(
            f"From a transcript's line to the frame, {len(ms)} lines",
            f"p95 {p95:.0f} ms, median {statistics.median(ms):.0f}",
            f"p95 under {TARGET_MS} ms",
            p95 < TARGET_MS,
        ),
        judge(
            f"The whole daemon at rest, following {asked.transcripts:,} transcripts",
            f"{share:.2%} of a core",
            f"under {TARGET_SHARE:.0%}",
            share < TARGET_SHARE,
        ),
        judge(
            "`bardo hook`, against a bare Python start",
            f"{ratio:.1f}× of {1000 * bare_s:.0f} ms",
            f"at most {TARGET_HOOK_RATIO}×",
            ratio <= TARGET_HOOK_RATIO,
        ),
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
