"""What a family's module is asked, and what it answers. This file loads no numerical library.

A module has `derive(inputs, wanted) -> dict[str, Finding]`, for each of its signals, and
`deep_dive(inputs, signal, path) -> Page`. Both are pure. Either may raise `TooFew`.
"""

import importlib
import math
from types import ModuleType
from typing import Any

import msgspec
from msgspec import Struct, field

from bardo_daemon.golem.senses import Senses
from bardo_proto.errors import BardoError
from bardo_proto.model.explanation_pages import Page, Prose
from bardo_proto.model.signals import SIGNALS


class TooFew(BardoError):
    """The inputs are too few, constant or full of gaps. The message says what to send."""


class Inputs(Struct):
    """The inputs are all that a family may read."""

    senses: Senses
    # The positions of the markers that are still held as tension. Only the gut is told.
    held: list[int] = field(default_factory=list)


class Wanted(Struct, frozen=True):
    """This says which costly parts are wanted. The rest are left out."""

    trail: bool = False
    detail: bool = False


class SignalFinding(Struct):
    """A finding is one signal's result. With no value, `note` says why, and what to send."""

    value: float | None
    note: str = ""
    shown: str = ""
    # The value before the latest input, and the time of the last burst or crack.
    previous: float | None = None
    struck: float | None = None
    inputs: list[int] = field(default_factory=list)
    rule: str = ""
    trail: list[float | None] = field(default_factory=list)
    parts: list[tuple[str, float]] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)


class Task(Struct):
    """A task asks a worker to derive one family."""

    family: str
    inputs: Inputs
    wanted: Wanted
    # A signal, and then the parts of it to go down into.
    page: tuple[str, ...] = ()


class Result(Struct):
    """A result holds a family's findings, and any page that was asked for."""

    findings: dict[str, SignalFinding]
    page: Page | None = None
    # What went wrong, where the fault is not in the inputs.
    fault: str | None = None


pack = msgspec.msgpack.Encoder(enc_hook=lambda array: array.tolist()).encode
read_task = msgspec.msgpack.Decoder(Task).decode
read_result = msgspec.msgpack.Decoder(Result).decode


def all_absent(family: str, why: str | None = None) -> Result:
    members = {name: signal for name, signal in SIGNALS.items() if signal.family == family}
    return Result(
        {name: SignalFinding(None, why or f"Send {s.send}.") for name, s in members.items()}
    )


def carry_out(packed: bytes) -> bytes:
    task = read_task(packed)
    try:
        module = importlib.import_module(f"bardo_daemon.signals.{task.family}")
        found = module.derive(task.inputs, task.wanted)
        result = Result({name: found[name] for name in all_absent(task.family).findings})
        for finding in result.findings.values():
            _keep_finite(finding)
        if task.page:
            result.page = _page_of(module, task.inputs, *task.page)
        return pack(read_result(pack(result)))
    except TooFew as lack:
        return pack(all_absent(task.family, str(lack)))
    except ImportError as error:  # GUDHI has no build for some machines, such as ARM Linux
        return pack(all_absent(task.family, f"It needs {error.name}, which is not installed."))
    except Exception as error:  # one family's fault must not take the others with it
        result = all_absent(task.family, f"It could not be derived: {error!r}")
        return pack(Result(result.findings, fault=repr(error)))


def _page_of(module: ModuleType, inputs: Inputs, signal: str, *path: str) -> Page:
    try:
        page: Page = module.deep_dive(inputs, signal, [*path])
        return page
    except BardoError as error:
        why = str(error)
    except (LookupError, ValueError):
        why = "There is no such part."
    except Exception as error:  # the value stands, as it does on the Signals screen
        why = f"This page could not be made: {error!r}"
    return Page(SIGNALS[signal].term, [Prose(why)])


def _keep_finite(finding: SignalFinding) -> None:
    def finite(value: float | None) -> float | None:
        return float(value) if value is not None and math.isfinite(value) else None

    if finding.value is not None and finite(finding.value) is None:
        finding.note = "Its inputs give no finite value."
    finding.value, finding.previous = finite(finding.value), finite(finding.previous)
    finding.trail = [*map(finite, finding.trail)]
