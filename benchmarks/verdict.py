"""A figure beside its target. `python -m benchmarks` gathers these into its table."""

import json
import os
from pathlib import Path

GATHERED_IN = "BARDO_BENCH_VERDICTS"


def judge(what, figure, target, is_met):
    print(f"{what}: {figure} (target: {target}){'' if is_met else '  MISSED'}", flush=True)
    if path := os.environ.get(GATHERED_IN):
        with Path(path).open("a") as verdicts:
            print(json.dumps([what, figure, target, bool(is_met)]), file=verdicts)
    return is_met
