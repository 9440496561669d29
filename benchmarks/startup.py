"""From starting `bardo watch` to its first live frame, beside importing its libraries."""

import argparse
import contextlib
import statistics
import sys
import time

from benchmarks.load import life, new_home, spoken_by
from benchmarks.verdict import judge
from tests.support.processes import BARDO
from tests.support.screen import Watched, frames
from tests.support.terminal import Pty

# It ends a frame as a viewer does, so that both are timed alike, and neither pays for its exit.
_IMPORTS = r"import numpy, zmq, prompt_toolkit; print('LIVE\x1b[?2026l', flush=True)"


def until_live_s(command, env):
    began = time.monotonic()
    with contextlib.closing(Pty(command, env)) as pty:
        Watched(pty).shows("LIVE")
        time.sleep(0.05)  # for the rest of that frame
    return next(at for at, screen in frames(pty) if "LIVE" in screen) - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with new_home() as bardo:
        bardo.daemon()
        bardo.run("emit", stdin=b"\n".join(spoken_by(["sim"], life(2000))))
        # Bytecode is cached, as after an install, and the libraries start no pool of threads.
        env = {name: value for name, value in bardo.env.items() if "DONTWRITE" not in name}
        env |= {"PYTHONPYCACHEPREFIX": str(bardo.home.path / "pyc"), "OPENBLAS_NUM_THREADS": "1"}
        commands = [*BARDO, "watch"], [sys.executable, "-c", _IMPORTS]
        _, *runs = ([until_live_s(each, env) for each in commands] for _ in range(rounds + 1))
    ours, imports = map(statistics.median, zip(*runs, strict=True))
    figure = f"{1000 * ours:.0f} ms, {ours / imports:.2f}× the {1000 * imports:.0f} ms of imports"
    sys.exit(not judge("Start to first frame", figure, "2×", ours <= 2 * imports))


if __name__ == "__main__":
    main()
