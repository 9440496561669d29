"""What the world costs the daemon, against the number of events and of Golems, and its frames.

python -m benchmarks.world [GOLEMS …]
"""

import contextlib
import gc
import itertools
import re
import sys
import time
from collections.abc import Iterator

import msgspec

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_daemon.world.fold import fold
from bardo_daemon.world.state import WorldState
from bardo_proto import wire
from bardo_proto.events import Decoded, decode
from bardo_proto.transport.client import Client, expect
from bardo_sim.ecosystem_stream import EcosystemRun
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.flash_limit import FlashLimit
from bardo_viewer.state import ViewerState
from benchmarks.load import cpu_s, new_home
from benchmarks.paint import WORST_SHARE, stock_mean_ms
from benchmarks.verdict import judge
from benchmarks.watching import be_born, next_tick, viewer_of
from tests.support.processes import eventually
from tests.support.screen import FRAME_END, Watched

EVENTS, BATCH = (30_000, 90_000), 500
WATCHED_S, FETCHES_A_SECOND = 8, 4
MOST_RATIO = 3
SIZE, FPS, DRAWN_S, STEPS_PER_S = (200, 60), 60, 9, 30
SETTLES_S, COUNTED_S = 3, 15
VIEWS = "world quorum physarum scale-shift clade mycelium octopus crypt spiral".split()  # noqa: SIM905
Row = tuple[str, float, bytes, Decoded]


def rows_of(golems: int, events: int) -> Iterator[Row]:
    for event in itertools.islice(EcosystemRun(golems=golems, duration_s=1e9).events(), events):
        decoded = decode(raw := msgspec.json.encode(event))
        yield decoded.golem or "", decoded.time or 0.0, raw, decoded


def folding_us(rows: list[Row]) -> float:
    world, began = WorldState(), time.process_time()
    for position, (golem, at, _, decoded) in enumerate(rows, 1):
        fold(world, position, golem, at, at, decoded)
    return (time.process_time() - began) / len(rows) * 1e6


def record(recorder: Recorder, rows: list[Row]) -> float:
    began = time.process_time()
    for start in range(0, len(rows), BATCH):
        with recorder.transaction():
            source = recorder.source("file", "benchmark")
            for golem, at, raw, decoded in rows[start : start + BATCH]:
                recorder.append(source, golem, at, at, raw, decoded)
    return (time.process_time() - began) / len(rows) * 1e6


def turns_ms(queries: QueryHandler, at: float) -> list[float]:
    """How long each slice of one answer holds up the frames."""
    job, marks = queries.work_on(wire.GetPanel("sim", "world", at)), [time.process_time()]
    marks += (time.process_time() for _ in job)
    return [(b - a) * 1e3 for a, b in itertools.pairwise([*marks, time.process_time()])]


def measure(golems: int, events: int) -> float:
    rows = [*rows_of(golems, events)]
    with contextlib.closing(open_scratch()) as database:
        recorder = Recorder(Log(database, "benchmark"))
        folding, recording = folding_us(rows), record(recorder, rows)
        queries, start = QueryHandler(recorder.archive), rows[-1][1] - WATCHED_S
        turns_ms(queries, rows[-1][1])  # loads the code
        seek = sum(turns_ms(queries, start))
        fetches = range(WATCHED_S * FETCHES_A_SECOND)
        turns = sorted(
            ms for n in fetches for ms in turns_ms(queries, start + n / FETCHES_A_SECOND)
        )
    print(
        f"{golems:>6} {len(rows):>8} {folding:>8.1f} {recording:>10.1f} {seek:>8.0f}"
        f" {sum(turns) / WATCHED_S / 10:>10.1f} {turns[len(turns) * 99 // 100]:>12.1f}"
    )
    return folding


def frames_ms(queries: QueryHandler, until: float, place: str) -> list[float]:
    """From snapshot to bytes. The panel is fetched as a viewer would, and that is not counted."""
    stage, limit, costs = ViewerState(Preferences(place)), FlashLimit(), []
    stage.connection, stage.size, encoder = Connection("up"), SIZE, Encoder(*SIZE, "truecolor")
    for frame in range(DRAWN_S * FPS):
        now = until - DRAWN_S + frame / FPS
        stage.snapshot = expect(wire.State, queries.ask(wire.GetState("sim", now))).snapshot
        stage.heard_through = stage.snapshot.position
        for want in stage.wants() if frame % (FPS // FETCHES_A_SECOND) == 0 else ():
            stage.panels.take(want.panel, queries.ask(want.query))
        next_tick()
        began = time.thread_time()
        encoder.encode(limit.apply(stage.frame(frame / FPS, *SIZE), frame / FPS))
        costs.append((time.thread_time() - began) * 1e3)
    return sorted(costs[FPS:])  # the first second fills the caches


def judge_views(golems: int) -> Iterator[bool]:
    most_ms = WORST_SHARE * stock_mean_ms()
    rows = [*rows_of(golems, EVENTS[0])]
    with contextlib.closing(open_scratch()) as database:
        record(recorder := Recorder(Log(database, "benchmark")), rows)
        queries = QueryHandler(recorder.archive)
        for place in VIEWS:
            gc.freeze()  # the daemon's objects are not a viewer's to collect
            drawn = frames_ms(queries, rows[-1][1], place)
            median, p99 = drawn[len(drawn) // 2], drawn[len(drawn) * 99 // 100]
            yield judge(
                f"a frame of {place}, among {golems:,}",
                f"{median:.1f} ms, {p99:.1f} at p99, {drawn[-1]:.1f} at most",
                f"at most {most_ms:.1f} at p99",
                p99 <= most_ms,
            )


def shown_fps(golems: int) -> tuple[float, float, float]:
    """Frames a second on a real pty, and the shares of a core of its viewer and its daemon."""
    with contextlib.ExitStack() as stack:
        bardo = stack.enter_context(new_home())
        # Linux shares the cores among sessions. Like a service, it has its own.
        daemon = bardo.daemon("--max-golems", str(2 * golems), start_new_session=True)
        be_born(bardo, "world", "--golems", str(golems))
        ask = stack.enter_context(Client(bardo.home.address, timeout_s=30)).ask
        eventually(lambda: any(one.name == "sim" for one in ask(wire.GetStatus()).golems), "sim")
        pty = stack.enter_context(viewer_of(bardo, SIZE, "sim", "--screen", "world"))
        screen = Watched(pty)
        eventually(lambda: _alive(screen.text) >= 0.98 * golems, "the whole world on screen")
        time.sleep(SETTLES_S)
        processes, first, began = (pty.process, daemon), len(pty.chunks), time.monotonic()
        before = [*map(cpu_s, processes)]
        time.sleep(COUNTED_S)
        chunks, took_s = pty.chunks[first:], time.monotonic() - began
        own, its = ((cpu_s(one) - s) / took_s for one, s in zip(processes, before, strict=True))
    return b"".join(data for _, data in chunks).count(FRAME_END) / took_s, own, its


def _alive(screen: str) -> int:
    return int(found[1]) if (found := re.search(r"(\d+) alive", screen)) else 0


def main() -> None:
    print("golems   events  fold µs  record µs  seek ms  watched %  p99 turn ms")
    sizes = [int(size) for size in sys.argv[1:]] or [10, 1000]
    costs = [measure(golems, events) for golems in sizes for events in EVENTS]
    ratio, most = costs[-1] / costs[0], sizes[-1]
    views = [*judge_views(most)]
    fps, own, its = shown_fps(most)
    world = f"World of {most:,} at {SIZE[0]}x{SIZE[1]}"
    met = [
        judge(
            "an event's cost, largest world to smallest",
            f"{ratio:.2f} times",
            f"at most {MOST_RATIO}",
            ratio <= MOST_RATIO,
        ),
        *views,
        judge(
            f"{world}, frames a second on a pty",
            f"{fps:.1f}, with {own:.0%} of a core for the viewer and {its:.0%} for the daemon",
            f"its steps, {STEPS_PER_S}",
            fps >= STEPS_PER_S - 1,
        ),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
