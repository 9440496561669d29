"""Who answers for each panel of the Atlas."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.atlas.cathedral import streams_of
from bardo_daemon.golem.state import GolemState
from bardo_daemon.queries.life_review import review
from bardo_daemon.queries.world import answers
from bardo_daemon.store.history_reader import Archive
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.atlas import AnyContent

Composer = Callable[[Archive, wire.GetPanel], Job[AnyContent]]


def _from_state(read: Callable[[GolemState], AnyContent]) -> Composer:
    def compose(archive: Archive, query: wire.GetPanel) -> Job[AnyContent]:
        yield from ()
        state = archive.state_as_of(query.golem, query.at, query.through)
        return copied(read(state))

    return compose


PANELS: dict[str, Composer] = {
    **dict.fromkeys(answers.PANELS, answers.panel),
    "thought": _from_state(lambda state: state.inner.thought),
    "review": review,
    "streams": _from_state(streams_of),
    "knowledge": _from_state(lambda state: state.inner.knowledge),
    "dream": _from_state(lambda state: state.inner.running.sleep.dream),
}


def copied(content: AnyContent) -> AnyContent:
    """The fold goes on changing a state's lists and tables, though never what they hold."""
    parts = asdict(content).items()
    return replace(content, **{n: one.copy() for n, one in parts if isinstance(one, list | dict)})


def panel(archive: Archive, query: wire.GetPanel) -> Job[wire.Panel]:
    if query.panel not in PANELS:
        raise BardoError(f"there is no such panel (known: {', '.join(PANELS)})")
    return wire.Panel((yield from PANELS[query.panel](archive, query)), query.through or 0)
