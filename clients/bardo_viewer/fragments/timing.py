"""Which fragment a moment shows, and how brightly. The daemon times all but two kinds.

An epigraph comes with a change of screen, and a remark with its mechanism.
"""

from typing import NamedTuple

from bardo_proto.model.atlas.fragments import APART_S, FADES_IN_S, FADES_OUT_S, LASTS_S
from bardo_proto.noise import seed_of
from bardo_viewer.body.scene import Scene
from bardo_viewer.fragments import fragment
from bardo_viewer.fragments.occasions import REMARK_S, mechanism_in_view, occasion_of
from bardo_viewer.model.view_state import Epigraph

_CRISIS_BELOW_VITALITY = 0.1
# Among these walls, Bardo's words would be taken for the Golem's.
_ITS_OWN_WORDS_ONLY = ("tunnel", "outside-the-tunnel")
# Every other turn of these goes to a mechanism that is in view.
_COMMON = ("whisper", "epigraph")


class ShownFragment(NamedTuple):
    """This is the fragment that a moment shows, how brightly, and how much of its time is gone."""

    tier: str
    text: str
    light: float
    progress: float


def arrive(scene: Scene) -> None:
    """A change of screen brings an epigraph, unless another fragment is too near."""
    view = scene.view
    last = scene.view.epigraph
    is_near = last and abs(scene.time - last.since) < LASTS_S["epigraph"] + APART_S
    is_taken = occasion_of(scene) or scene.episode("fragment") or scene.episode("revelation")
    if not (is_near or is_taken):
        view.epigraph = Epigraph(view.screen, scene.time, last.turn + 1 if last else 0)


def remark_on(scene: Scene, mechanism: str) -> ShownFragment | None:
    """Give the remark that a mechanism's episode brings. Every other fragment gives way to it."""
    occasion = occasion_of(scene)
    if occasion is None or occasion.mechanism != mechanism or _is_no_place_for_words(scene):
        return None
    return _lit(scene, "remark", *occasion)


def shown(scene: Scene, episode_name: str = "fragment") -> ShownFragment | None:
    episode = scene.episode(episode_name)
    epigraph = scene.view.epigraph
    occasion = occasion_of(scene) if episode_name == "fragment" else None
    if not (episode or epigraph) or _is_no_place_for_words(scene):
        return None
    if occasion and _lit(scene, "remark", *occasion):
        return None
    is_rare = episode and episode.holds_at(scene.time) and episode.words[:1] != ("whisper",)
    if _is_in_crisis(scene) or (occasion and not is_rare):
        return None
    if episode and len(episode.words) == 2 and episode.words[0] in LASTS_S:
        tier, topic = episode.words
        gives_way = epigraph and 0 <= episode.since - epigraph.since < LASTS_S["epigraph"] + APART_S
        if not (tier == "whisper" and gives_way):
            return _lit(scene, tier, topic, episode.since, int(episode.levels.get("turn", 0)))
    if epigraph and epigraph.screen == scene.view.screen and episode_name == "fragment":
        return _lit(scene, "epigraph", *epigraph)
    return None


def _is_no_place_for_words(scene: Scene) -> bool:
    seen = scene.snapshot
    dream = scene.episode("dreams")
    if seen is None or scene.view.modals or (dream and dream.holds_at(scene.time)):
        return True
    return scene.view.place in _ITS_OWN_WORDS_ONLY


def _is_in_crisis(scene: Scene) -> bool:
    seen = scene.snapshot
    if seen is None or seen.life == "dead":
        return False
    is_failing = seen.vitality is not None and seen.vitality < _CRISIS_BELOW_VITALITY
    return seen.regime == "crisis" or is_failing


def _lit(scene: Scene, tier: str, topic: str, since: float, turn: int) -> ShownFragment | None:
    age_s = scene.time - since
    lasts_s = LASTS_S.get(tier, REMARK_S)
    light = min(age_s / FADES_IN_S, (lasts_s - age_s) / FADES_OUT_S, 1)
    if light <= 0:
        return None
    if tier in _COMMON and turn % 2 == 0 and (mechanism := mechanism_in_view(scene)):
        tier = "remark"
        topic = mechanism
        turn //= 2
    text = fragment(tier, topic, seed_of(scene.golem) + turn)
    return ShownFragment(tier, text, round(light * 12) / 12 if scene.moves else 1, age_s / lasts_s)
