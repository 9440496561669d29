"""The extensions' debate, and the decision that ends it."""

from collections import Counter

from msgspec.structs import replace

from bardo_daemon.golem import episodes, safe_labels
from bardo_daemon.golem.atlas.inferred_steps import DecisionText
from bardo_daemon.golem.explanations import ACCOUNTS, MechanismExplanation, accounts_for
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import tick_steps
from bardo_proto.model.atlas.thought import DELIBERATING, SEATS, Ruling, Voice, fate_of
from bardo_proto.model.explanation_pages import Table, TableRow, number

# A debate with no word for this long has lapsed, and no later decision is its own.
_LAPSES_S = 120.0
# It stays on the Mind for this long after a voice, and after its decision.
_SITS_S = 20.0
_RISES_S = 7.0
_QUORUM = 2
_RULE = "The decision gave no verdict, so the stance of more than half is taken to have prevailed."


def _open_session(state: GolemState, tier: str | None, lasts_s: float) -> None:
    """A round of unknown tier counts as T2, as it does for the MAGI."""
    voices = state.inner.thought.voices
    sitting = episodes.under_way(state, "deliberation")
    if sitting and sitting.position >= state.inner.thought.convened:
        state.inner.episodes["deliberation"] = replace(sitting, until=state.time + lasts_s)
    elif len(voices) >= _QUORUM and (tier is None or tier in DELIBERATING):
        episodes.begin(state, "deliberation", False, lasts_s)


def _has_lapsed(state: GolemState) -> bool:
    voices = state.inner.thought.voices
    return not voices or state.time - voices[-1].time > _LAPSES_S


@senses
def _voice(state: GolemState, event: tick_steps.ExtensionVoice) -> None:
    thought = state.inner.thought
    if (name := safe_labels.label(event.extension)) is None:
        return
    if thought.ruling or _has_lapsed(state) or thought.convened_tick != state.tick:
        thought.voices = []
        thought.ruling = None
        thought.convened = state.position
        thought.convened_tick = state.tick
    others = tuple(filter(None, map(safe_labels.label, (event.draws_on or [])[:SEATS])))
    said = (
        safe_labels.phrase(event.text) or "",
        safe_labels.label(event.stance),
        event.confidence,
        others,
    )
    rest = [voice for voice in thought.voices if voice.extension != name]
    thought.voices = [*rest, Voice(name, *said, state.position, state.time)][-SEATS:]
    _open_session(state, state.speech.tier or state.tier, _SITS_S)


@senses
def _close_session(state: GolemState, event: DecisionText) -> None:
    """A streamed decision ends the debate with its first token, and gives its verdict last."""
    thought = state.inner.thought
    decision = state.speech.latest
    if decision is None or decision.position != state.position:
        return
    if thought.ruling is None and decision.first == state.position and not _has_lapsed(state):
        thought.ruling = Ruling(None, state.position, state.time)
    if (ruling := thought.ruling) is None or ruling.position != decision.first:
        return
    if verdict := safe_labels.verdict(getattr(event, "verdict", None)):
        thought.ruling = Ruling(verdict, ruling.position, state.time)
    elif decision.done and ruling.verdict is None and (verdict := _majority(thought.voices)):
        thought.ruling = Ruling(verdict, ruling.position, state.time, derived=True)
    _open_session(state, decision.tier or state.tier, _RISES_S)


def _majority(voices: list[Voice]) -> str | None:
    stances = Counter(voice.stance for voice in voices if voice.stance)
    return next((said for said, count in stances.items() if 2 * count > stances.total()), None)


@accounts_for("parliament")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    ruling = state.inner.thought.ruling
    everyone = state.inner.thought.voices
    voices = [voice for voice in everyone if voice.extension == part] or everyone
    rows = [
        TableRow(
            [
                one.extension,
                one.stance or "",
                number(one.confidence),
                fate_of(one, ruling) or "",
                one.text,
            ],
            f"event/{one.position}",
        )
        for one in voices
    ]
    value = (ruling.verdict or "decided with no verdict") if ruling else "undecided"
    return MechanismExplanation(
        value if voices else None,
        "The latest debate. A voice is followed if its stance is the decision's verdict, and "
        "overruled if it took another.",
        "extension.voice events, and then a decision with a verdict",
        _RULE if ruling and ruling.derived else None,
        [*(voice.position for voice in voices), ruling.position if ruling else 0],
        [Table("Voices", ["extension", "stance", "confidence", "fate", "text"], rows)]
        if rows
        else [],
    )


ACCOUNTS["deliberation"] = _account
