"""Runs the benchmarks one after another, each in its own process, and prints one table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile

from benchmarks.verdict import GATHERED_IN

NAMES = """rest paint atlas world bandwidth tmux lead replay_lead remote latency ingest subscribers
startup fleet agents runs dormant transcripts replay files signals faults kills fuzz soak""".split()  # noqa: SIM905


def run(name):
    print(f"\n== {name}", flush=True)
    with tempfile.NamedTemporaryFile("r") as verdicts:
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        status = subprocess.run(command, env=os.environ | {GATHERED_IN: verdicts.name}).returncode
        rows = [json.loads(line) for line in verdicts]
    if status and all(is_met for *_, is_met in rows):
        rows.append(["it ran to its end", f"exit status {status}", "0", False])
    return [(name, *row) for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {' '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}")
    rows = [row for name in names for row in run(name)]
    table = [("", "What", "Figure", "Target", "")]
    table += [(*words, "" if is_met else "MISSED") for *words, is_met in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print()
    for line in table:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    sys.exit(not all(is_met for *_, is_met in rows))


if __name__ == "__main__":
    main()
