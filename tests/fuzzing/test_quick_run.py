import importlib.util

import pytest

from benchmarks.fuzz import fuzz
from benchmarks.fuzz_targets import TARGETS

RUNS = 600


@pytest.mark.skipif(
    importlib.util.find_spec("atheris") is None, reason="atheris has no build for this platform"
)
def test_the_decoders_survive_a_little_fuzzing(tmp_path):
    done = fuzz(TARGETS, f"-runs={RUNS}", 1, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    assert done.stderr.count(f"Done {RUNS} runs") == len(TARGETS)
