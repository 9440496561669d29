"""The third tier: what a value is, where it came from, and the way down to the raw events."""

import difflib

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.decision_text import still_held
from bardo_daemon.golem.explanations import ACCOUNTS
from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.golem.state import GolemState
from bardo_daemon.queries.event_explanations import event_page, event_table, tick_page
from bardo_daemon.queries.span_provenance import traced_back
from bardo_daemon.queries.world import answers
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.signals.summaries import as_seen, summary_of
from bardo_daemon.signals.worker_task import Wanted
from bardo_daemon.store.history_reader import Archive, opening_state
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.explanation_pages import AnyBlock, Page, Prose
from bardo_proto.model.readings import READINGS, provenance_of, value_of, written
from bardo_proto.model.signals import SIGNALS, Provenance, slug

_SOURCES_SHOWN = 12
_LONGEST_LINK = 1000
_OF_THE_LOG = {"tick": tick_page, "event": event_page}
_ALIASES = {slug(signal.term): name for name, signal in SIGNALS.items()} | {"φ": "phi"}
# What else a derived reading rests on, besides the event that last set it.
_RESTS_ON = {
    "heartbeat": ("arousal",),
    "emotion": ("pleasure",),
    "vitality": ("economic", "epistemic", "tick"),
    "phase": ("vitality",),
    "projected-end": ("economic", "epistemic", "stochastic"),
}


def explain(
    archive: Archive, deriver: Deriver, query: wire.Explain, silence_s: float
) -> Job[wire.Explanation]:
    if len(query.link) > _LONGEST_LINK:  # the search for the nearest name would hold up frames
        raise BardoError("nothing has so long a name")
    state = archive.state_at(query.golem, query.at, query.through)
    name, *path = query.link.split("/")
    name = _ALIASES.get(slug(name), slug(name))
    if name in _OF_THE_LOG and path:
        page = _OF_THE_LOG[name](archive, state, _position(path[0]))
        return wire.Explanation(query.link, None, "reported", page=page)
    if name in answers.SUBJECTS:
        return (yield from answers.explain(archive, query, [name, *path]))
    if name in READINGS and name not in ACCOUNTS:
        found = _of_reading(archive, state, query.at, name, silence_s)
    elif name in ACCOUNTS:
        found = _of_mechanism(archive, state, query.at, name, "/".join(path))
        path = []
    elif name in SIGNALS:
        found = yield from _of_signal(archive, deriver, state, query, (name, *path))
    else:
        [nearest] = difflib.get_close_matches(
            name, [*SIGNALS, *READINGS, *ACCOUNTS, *answers.SUBJECTS], 1, cutoff=0
        )
        raise BardoError(f"nothing is named {name}; the nearest is {nearest}")
    opens_at = opening_state(archive.log, query.golem).position
    found.expired = sum(position <= opens_at for position in found.sources)
    if found.page and not path:
        latest = found.sources[: -_SOURCES_SHOWN - 1 : -1]
        title = "Source events" + f": the last {len(latest)} of {len(found.sources)}" * (
            len(latest) < len(found.sources)
        )
        found.page.blocks += [event_table(archive, state.golem, title, latest)] if latest else []
    return found


def _position(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise BardoError(f"{text!r} is not a position")
    return int(text)


def _of_reading(
    archive: Archive, state: GolemState, time: float, name: str, silence_s: float
) -> wire.Explanation:
    seen = sample(state, time, silence_s)
    reading = READINGS[name]
    value = value_of(seen, name)
    provenance = provenance_of(seen, name)
    set_by = state.set_by
    sources = {
        set_by.get(one) for one in (name, *_RESTS_ON.get(name, ()) * (provenance == "derived"))
    }
    detail: dict[str, object] = {}
    if ease := state.eased.get(name):
        detail = {
            "target": ease.target,
            "from": ease.start,
            "since": ease.since,
            "rate_per_s": ease.rate,
        }
    elif name == "marker" and state.speech.recent:
        markers = still_held(state.speech, time) or state.speech.recent[-1:]
        sources = {marker.position for marker in markers}
        detail = {"markers": markers}
        if value is None:  # its decision has come, or its time is up, but it may still ripple
            value = markers[0].kind
            provenance = "derived" if markers[0].derived_by else "reported"
    elif name == "votes" and seen.magi:
        sources = {vote.position for vote in seen.magi.votes}
        detail = {"votes": seen.magi.votes}
    elif name == "silence":
        sources = {state.last_event}
    rule = reading.rule if provenance == "derived" else None
    if provenance == "derived" and (
        traced := traced_back(archive.log, state, name, sources, is_direct=name == "marker")
    ):
        rule = traced.rule or rule
        detail["spans"] = traced.spans
        sources |= {*traced.spans.values()}
    blocks = _opening(value, provenance, reading.meaning, rule)
    if ease and ease.target != ease.start:
        blocks.append(
            Prose(
                f"It eases from {ease.start:.3f} to {ease.target:.3f}, at {ease.rate:g} a second."
            )
        )
    note = reading.meaning if value is not None else f"Send {reading.send}."
    blocks += _advice(value, reading.send)
    positions = sorted(filter(None, sources)) if value is not None else []
    return wire.Explanation(
        name, value, provenance, note, rule, positions, detail, page=Page(name, blocks)
    )


def _of_mechanism(
    archive: Archive, state: GolemState, time: float, name: str, part: str
) -> wire.Explanation:
    value, meaning, send, rule, sources, more = ACCOUNTS[name](state, time, part)
    if not rule and (traced := traced_back(archive.log, state, name, {*sources}, is_direct=True)):
        rule = traced.rule
        sources = [*sources, *traced.spans.values()]
    provenance: Provenance = "absent" if value is None else "derived" if rule else "reported"
    page = Page(name, [*_opening(value, provenance, meaning, rule), *more, *_advice(value, send)])
    note = f"Send {send}." if value is None else meaning
    positions = sorted({*sources} - {0})
    return wire.Explanation(name, value, provenance, note, rule, positions, page=page)


def _opening(
    value: float | str | None, provenance: Provenance, meaning: str, rule: str | None
) -> list[AnyBlock]:
    said = [f"{written(value)}, {provenance}.", meaning, rule and f"Rule: {rule}"]
    return [Prose(text) for text in said if text]


def _advice(value: float | str | None, send: str) -> list[AnyBlock]:
    return [Prose(f"To see it, send {send}.")] if value is None else []


def _of_signal(
    archive: Archive,
    deriver: Deriver,
    state: GolemState,
    query: wire.Explain,
    page: tuple[str, ...],
) -> Job[wire.Explanation]:
    name = page[0]
    signal = SIGNALS[page[0]]
    wanted = Wanted(detail=True)
    seen = as_seen(archive, state, query.at, signal.family)
    future = deriver.derive(seen, query.at, signal.family, wanted, page if query.page else ())
    yield future
    result = future.result()
    finding = result.findings[name]
    summary = summary_of(state, query.at, name, finding)
    found = wire.Explanation(
        name,
        summary.value,
        summary.provenance,
        summary.note,
        detail=finding.detail if query.detail else {},
    )
    if summary.provenance == "reported":
        found.sources = [state.set_by[name]] if name in state.set_by else []
    elif summary.provenance == "derived":
        found.sources = sorted(finding.inputs)
        found.rule = finding.rule
        if (recorded := state.recorded.get(signal.family)) and recorded.stands_at(query.at):
            found.recorded_at = recorded.row
    if query.page:
        inner = result.page or Page(signal.term, [])
        origin = f"{summary.provenance}{', and recorded' if found.recorded_at else ''}"
        opening = (
            f"{signal.label}: {summary.shown}, {origin}."
            if summary.value is not None
            else f"{signal.label} is absent."
        )
        lead_in: list[AnyBlock] = (
            [Prose(f"{opening} {summary.note}")] if len(page) == 1 or not inner.blocks else []
        )
        found.page = Page(inner.title, [*lead_in, *inner.blocks])
    return found
