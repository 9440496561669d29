"""The simulated Golem: printed, or shown through a daemon of its own."""

import dataclasses
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from bardo_cli import options, viewer_flags
from bardo_proto import when
from bardo_proto.errors import BardoError
from bardo_sim.prices import read_prices
from bardo_sim.run import DEFAULT_NAME, DEFAULT_SEED, Simulation
from bardo_sim.scenarios import SCENARIOS

_SHARED = (
    click.option(
        "--scenario", type=click.Choice(list(SCENARIOS)), default="life", show_default=True
    ),
    click.option("--seed", type=int, default=DEFAULT_SEED, show_default=True),
    click.option(
        "--prices",
        type=click.Path(path_type=Path, dir_okay=False),
        metavar="CSV",
        help="Real prices, in place of the random market.",
    ),
    click.option("--from", "start", type=when.iso_time, metavar="T", help="Skip earlier prices."),
    click.option("--speed", type=when.speed, metavar="X", help="Market seconds in each real one."),
    options.golem,
)


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def _simulation(
    scenario: str,
    seed: int,
    prices: Path | None,
    start: float | None,
    golem: str | None,
    duration: float | None = None,
) -> Simulation:
    quotes = None if prices is None else read_prices(prices)
    if start is not None:
        if quotes is None:
            raise click.UsageError("--from goes with --prices")
        if not (quotes := [quote for quote in quotes if quote.time >= start]):
            raise BardoError(f"{prices} ends before the time given with --from")
    return Simulation(scenario, seed, quotes, duration, golem or DEFAULT_NAME)


@click.command()
@_shared_options
@click.option("--duration", type=when.duration, metavar="T", help="How much market time.")
def simulate(speed: float | None, **settings: Any) -> None:
    """Print a simulated Golem's events: all at once, or paced with --speed."""
    simulation = _simulation(**settings)
    for event in simulation.events() if speed is None else simulation.paced(speed):
        sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
        if speed is not None:
            sys.stdout.buffer.flush()


@click.command()
@_shared_options
@viewer_flags.for_viewer
def demo(speed: float | None, **settings: Any) -> None:
    """Watch a simulated Golem live its life, through a daemon that leaves nothing behind."""
    import structlog

    from bardo_cli.hosting import in_background, run_viewer
    from bardo_cli.scratch import scratch_home
    from bardo_daemon.daemon import open_daemon
    from bardo_proto import Emitter

    simulation, stopped = _simulation(**settings), threading.Event()
    preferences = viewer_flags.preferences()
    opens = SCENARIOS[simulation.scenario].opens
    if opens != "hearth" and viewer_flags.flagged("screen") is None:
        preferences = dataclasses.replace(preferences, screen=opens)
    with (
        scratch_home() as home,
        open_daemon(home, structlog.wrap_logger(structlog.ReturnLogger())) as server,
        in_background(server.run, server.stop),
        Emitter(connect=home.path) as emitter,
    ):

        def live() -> None:
            # Unless told otherwise, one price a second.
            for event in simulation.paced(speed or simulation.tick_s, sleep=stopped.wait):
                if stopped.is_set():
                    return
                emitter.emit(event)

        with in_background(live, stopped.set):
            run_viewer(home.address, simulation.name, preferences, ends_at_death=True)
