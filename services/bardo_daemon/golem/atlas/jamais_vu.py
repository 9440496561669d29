"""A familiar entry is contradicted."""

from bardo_daemon.golem import episodes, safe_labels
from bardo_daemon.golem.explanations import account_for_episodes
from bardo_daemon.golem.rules.handler_registry import notice
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.atlas.knowledge import Lore
from bardo_proto.model.cues import Notice

_NAME = "jamais-vu"
_FAMILIAR_FROM = 50
_LASTS_S = 9.0


def begin_jamais_vu(
    state: GolemState, before: Lore, after: Lore, reason: str | None
) -> Notice | None:
    # A shock fells several at once, and each would cut the last one short.
    if before.retrievals < _FAMILIAR_FROM or episodes.under_way(state, _NAME):
        return None
    measures = {
        "retrievals": float(before.retrievals),
        "confidence before": before.confidence,
        "confidence after": after.confidence,
    }
    text = before.text or before.id
    episodes.begin(
        state,
        _NAME,
        True,
        _LASTS_S,
        words=(before.id, text, *filter(None, [safe_labels.phrase(reason)])),
        levels={name: size for name, size in measures.items() if size is not None},
        sources=(before.position, before.retrieved),
    )
    return notice(state, "consciousness", "jamais vu (derived)", text)


account_for_episodes(
    _NAME,
    "An entry that it relied on has failed, and looks strange to it.",
    "grimoire.retrieved 50 times for one entry, and then grimoire.contradicted",
    "An entry that has been retrieved 50 times or more is contradicted or demoted.",
)
