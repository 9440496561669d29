"""Events folded as the daemon does, and the signals that come of them."""

import json

import msgspec

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.state import GolemState, newborn
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.signals.worker_task import Wanted
from bardo_proto.events import decode
from bardo_proto.model.explanation_pages import Table
from bardo_proto.model.signals import SIGNALS
from tests.support.logs import START

EVERYTHING = Wanted(trail=True, detail=True)


def rust(name, tick=None, **fields):
    return {"seq": 0, "payload": {name: fields}} | ({} if tick is None else {"tick": tick})


def folded(timed):
    """From pairs of seconds and events, the first at position 1; and then stored and read back."""
    state = newborn("golem", START)
    for position, (at, event) in enumerate(timed, 1):
        fold(state, position, START + at, decode(json.dumps(event).encode()))
    return msgspec.json.decode(msgspec.json.encode(state), type=GolemState)


def in_turn(*events):
    return folded(enumerate(events))


def _result(state, signal, wanted, later_s=0, page=()):
    family = SIGNALS[signal].family
    result = Deriver().derive(state, state.time + later_s, family, wanted, page).result()
    assert result.fault is None
    return result


def found(state, signal, later_s=0):
    finding, bare = (
        _result(state, signal, wanted, later_s).findings[signal]
        for wanted in (EVERYTHING, Wanted())
    )
    assert msgspec.structs.replace(finding, trail=[], detail={}) == bare
    assert len(finding.note) < 90
    assert len(finding.shown) < 16
    assert len(finding.parts) <= 7
    if finding.value is not None:
        assert finding.trail[-1] == finding.value
        assert len(finding.trail) <= 48
        json.dumps(finding.detail, allow_nan=False)
    return finding


def without_trail(state, signal):
    """A trail derives the signal again for each of its points."""
    return _result(state, signal, Wanted(detail=True)).findings[signal]


def page(state, link):
    parts = tuple(link.split("/"))
    return _result(state, parts[0], Wanted(), page=parts).page


def rows(shown, title=""):
    tables = (b for b in shown.blocks if isinstance(b, Table) and b.title.startswith(title))
    return [row for table in tables for row in table.rows]


def walk(state, signal):
    """Follow every link. Give the pages that were reached, and the positions at the bottom."""
    pages, positions, waiting = {}, set(), [signal]
    while waiting:
        link = waiting.pop()
        if link.startswith(("tick/", "event/")):
            positions.add(int(link.partition("/")[2]))
        elif link not in pages:
            pages[link] = page(state, link)
            assert " — " in pages[link].title, link
            waiting += [row.link for row in rows(pages[link]) if row.link]
    return pages, positions
