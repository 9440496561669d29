"""Which stage of sleep an event tells of."""

import re

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.mind_level_state import AWAKE
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, rust_spelling

Staged = catalogue.DreamPhase | rust_spelling.DreamPhaseTransition
# A return that is reported this soon after a dream's end is that dream's.
_SAME_WAKING_S = 60.0
# Tried in this order, on a phase's letters alone.
_SPELLINGS = {
    "return": re.compile("hypnopomp|return|waking"),
    "onset": re.compile("hypnagog|onset"),
    "nrem": re.compile("^n(on)?rem|slowwave"),
    "rem": re.compile("^rem"),
    "integration": re.compile("integrat|consolidat"),
    AWAKE: re.compile("^(awake|wake|idle|none)$"),
}


def stage_of(state: GolemState, event: Staged) -> str | None:
    """Give None if it changes nothing."""
    written = event.phase if isinstance(event, catalogue.DreamPhase) else event.to
    letters = re.sub("[^a-z]", "", safe_labels.label(written) or "")
    stage = next((name for name, spelled in _SPELLINGS.items() if spelled.search(letters)), None)
    last = state.inner.episodes.get("dreams")
    has_woken = last and last.ending and state.time - (last.until or 0) <= _SAME_WAKING_S
    return None if state.life == "dead" or (stage == "return" and has_woken) else stage
