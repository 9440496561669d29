"""The world's answers to `GetPanel` and `Explain`."""

from collections.abc import Callable

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.queries.event_explanations import entry_of, page_of
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.world_seeking import WorldMoment, at_moment
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.atlas import AnyContent
from bardo_proto.model.explanation_pages import Page, Prose, Table, TableRow
from bardo_proto.model.readings import written
from bardo_proto.model.signals import Provenance

PANELS = ("world", "clade", "physarum", "ages", "crypt")
# What `Explain` knows by itself, as well as under `world/`.
SUBJECTS = (
    *("world", "quorum", "physarum", "murmuration", "bioluminescence", "bleaching", "pheromones"),
    *("scale-shift", "pareidolia", "clade", "mycelium", "octopus", "capgras", "crypt", "spiral"),
)
_SOURCES_SHOWN = 24


def panel(archive: Archive, query: wire.GetPanel) -> Job[AnyContent]:
    # A daemon whose world nobody watches need not load the simulations.
    from bardo_daemon.queries.world import dead_golem_panels, living_golem_panels

    views: list[Callable[[WorldMoment], Job[AnyContent]]]
    views = [
        living_golem_panels.world,
        living_golem_panels.clade,
        living_golem_panels.physarum_panel,
        dead_golem_panels.ages,
        dead_golem_panels.crypt,
    ]
    return at_moment(
        archive, query.golem, query.at, query.through, views[PANELS.index(query.panel)]
    )


def explain(archive: Archive, query: wire.Explain, path: list[str]) -> Job[wire.Explanation]:
    from bardo_daemon.queries.world.explanations import ACCOUNTS

    name, *rest = path[1:] if path[0] == "world" and path[1:] else path
    part = "/".join(rest)

    def read(moment: WorldMoment) -> Job[wire.Explanation]:
        yield None
        if name == "event":
            return _of_event(archive, moment, part)
        if name not in ACCOUNTS:
            raise BardoError(f"the world has no such part (known: {', '.join(ACCOUNTS)})")
        value, meaning, rule, send, sources, more = ACCOUNTS[name](moment, part)
        provenance: Provenance = "absent" if value is None else "derived" if rule else "reported"
        positions = sorted({*sources} - {0})
        said = [f"{written(value)}, {provenance}.", meaning, rule and f"Rule: {rule}"]
        said.append(f"To see it, send {send}." if value is None else None)
        events = [_event(archive, position) for position in positions[: -_SOURCES_SHOWN - 1 : -1]]
        title = f"Source events: the last {len(events)} of {len(positions)}"
        tables = [Table(title, ["position", "golem", "time", "event"], events)] if events else []
        page = Page(name, [*(Prose(text) for text in said if text), *more, *tables])
        note = f"Send {send}." if value is None else meaning
        oldest = min((row.position for row in archive.log.page(None, 0, 1)), default=2**63)
        expired = sum(position < oldest for position in positions)
        return wire.Explanation(
            name, value, provenance, note, rule, positions, expired=expired, page=page
        )

    return at_moment(archive, query.golem, query.at, query.through, read)


def _row(archive: Archive, position: int) -> wire.Row | None:
    rows = archive.log.page(None, position - 1, 1)
    return rows[0] if rows and rows[0].position == position else None


def _event(archive: Archive, position: int) -> TableRow:
    if (row := _row(archive, position)) is None:
        return TableRow([str(position), "", "", "expired"])
    where, *rest = entry_of(row).cells
    return TableRow([where, row.golem, *rest], f"world/event/{position}")


def _of_event(archive: Archive, moment: WorldMoment, part: str) -> wire.Explanation:
    """Explain any Golem's event, but none that is still to come."""
    if not (part.isascii() and part.isdigit() and len(part) < 19):
        raise BardoError(f"{part!r} is not a position")
    if int(part) <= moment.world.position and (row := _row(archive, int(part))):
        page = page_of(row)
        page.title += f", of {row.golem}"
    else:
        page = Page(f"Event {part}", [Prose("It is not in the log at this moment.")])
    return wire.Explanation(f"world/event/{part}", None, "reported", page=page)
