"""Self-reference: reasoning whose subject is the Golem's own reasoning."""

import re

from msgspec.structs import replace

from bardo_daemon.golem import episodes, safe_labels
from bardo_daemon.golem.atlas.inferred_steps import DecisionText
from bardo_daemon.golem.explanations import account_for_episodes
from bardo_daemon.golem.rules.handler_registry import notice, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import consciousness, tick_steps
from bardo_proto.model.cues import Notice

_NAME = "strange-loop"
_LASTS_S = 12.0
_RESTS_S = 300.0
# No phrase is longer, so a stream is searched only so far back from its newest piece.
_LONGEST = 80
_DEEPEST = 1000
_THOUGHTS = (
    "reasoning|thinking|thoughts?|analys[ie]s|judge?ments?|assumptions?|beliefs?|conclusions?"
    "|assessments?|predictions?|estimates?|heuristics?|logic|decisions?|confidence|doubts?"
)
# "My analysis says sell" is about the market. It must look back at the thought, or doubt it.
_SELF_REFERENCE = re.compile(
    rf"\b(?:my (?:own|previous|earlier|prior|last|past|original|initial) (?:{_THOUGHTS})"
    r"|(?:reconsider|rethink|re-?examin|revisit|revis|question|doubt|distrust|second-guess"
    rf"|re-?evaluat|reassess)(?:e|ed|ing)? my (?:{_THOUGHTS})"
    rf"|my (?:{_THOUGHTS}) (?:was|were|is|are|may be|might be|could be|has been|have been)"
    r" (?:wrong|flawed|biased|mistaken|circular)"
    r"|my confidence (?:in (?:[\w'-]{1,20} ){1,3})?(?:has been|is|keeps|has)"
    r" (?:declin|fall|dropp|slipp|erod|waver|fad)(?:ing|ed|en)"
    r"|(?:doubt|question|watch|contradict|second-guess|fool|notic|catch|distrust)(?:e|ed|ing)?"
    r" myself|why (?:do |did )?i (?:keep|think|thought|believed?|assumed?)"
    r"|i notice (?:that )?i|i was wrong to (?:think|believe|assume))(?=\W)"
)


def self_references(text: str, whole: bool = True) -> list[str]:
    """Unless the text is whole, its last word may yet grow into another."""
    text = text.lower()
    if "my" not in text and "why " not in text and "i notice" not in text and "i was" not in text:
        return []
    return _SELF_REFERENCE.findall(text + (" " if whole else ""))


def _is_resting(state: GolemState) -> bool:
    last = state.inner.episodes.get(_NAME)
    if last is None or state.time - last.since >= _RESTS_S:
        return False
    return bool(last.words) or not last.holds_at(state.time)


def _turn_inward(
    state: GolemState, found: list[str], words: tuple[str, ...], source: int
) -> Notice | None:
    if reported := episodes.under_way(state, _NAME):  # it lacked only its words
        sources = source, reported.position
        state.inner.episodes[_NAME] = replace(
            reported, position=state.position, words=words, sources=sources
        )
        return None
    levels = {"depth": float(len(found))}
    episodes.begin(state, _NAME, True, _LASTS_S, words=words, levels=levels, sources=(source,))
    return notice(state, "consciousness", "strange loop (derived)", found[0])


@senses
def _said(
    state: GolemState, event: tick_steps.MindStep | tick_steps.ExtensionVoice
) -> Notice | None:
    if not event.text or _is_resting(state):
        return None
    text = safe_labels.phrase(event.text) or ""
    found = self_references(text)
    return _turn_inward(state, found, (found[0], text), state.position) if found else None


@senses
def _decided(state: GolemState, event: DecisionText) -> None:
    """Only the phrase is kept: the history has the decision, under the first source."""
    decision = state.speech.latest
    if decision is None or decision.position != state.position or _is_resting(state):
        return
    text = decision.text
    if not decision.done:
        start = len(text) - len(getattr(event, "text", "")) - _LONGEST
        text = text[start:].partition(" ")[2] if start > 0 else text
    if found := self_references(text, decision.done):
        _turn_inward(state, found, (found[0],), decision.first)


@senses
def _reported(state: GolemState, event: consciousness.StrangeLoopDetected) -> None:
    depth = event.self_reference_depth
    levels = {} if depth is None else {"depth": float(min(max(depth, 0), _DEEPEST))}
    if known := episodes.under_way(state, _NAME):
        sources = (*known.sources[:8], state.position)
        state.inner.episodes[_NAME] = replace(
            known, derived=False, levels=levels or known.levels, sources=sources
        )
    else:
        episodes.begin(state, _NAME, False, _LASTS_S, levels=levels)


account_for_episodes(
    _NAME,
    "It is thinking about its own thinking.",
    "consciousness.strange_loop_detected, or reasoning that refers to itself",
    "A decision, a step or a voice looks back at its own thought or doubts it, as in “my earlier "
    "analysis” or “question my reasoning”. At most once in 5 minutes.",
)
