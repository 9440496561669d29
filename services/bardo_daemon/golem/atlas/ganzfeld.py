"""The Ganzfeld: the agent goes on, and its market feed does not."""

from msgspec.structs import replace

from bardo_daemon.golem.atlas.flow_ending import interrupt_flow
from bardo_daemon.golem.atlas.sleep_stages import Staged, stage_of
from bardo_daemon.golem.episodes import begin, end, under_way
from bardo_daemon.golem.explanations import account_for_episodes
from bardo_daemon.golem.feed_and_death_state import FeedPace
from bardo_daemon.golem.mind_level_state import AWAKE
from bardo_daemon.golem.rules.handler_registry import SENSORS, notice, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import (
    Event,
    Unknown,
    bardo_additions,
    catalogue,
    consciousness,
    rust_spelling,
)
from bardo_proto.events.registry import FLAT, RUST
from bardo_proto.model.cues import Notice

NAME = "ganzfeld"
_HABITS = 5
_LEAST_S = 5.0
_TOGETHER_S = 0.25
_GAPS_KEPT = 32
_GAPS_NEEDED = 4
# Nothing would ever end one that is reported by a Golem with no feed.
_FEEDLESS_S = 60.0


def patience_s(habit_s: float) -> float:
    return max(_HABITS * habit_s, _LEAST_S)


@senses
def _observe(
    state: GolemState, event: bardo_additions.MarketValues | catalogue.HeartbeatMarketObservation
) -> Notice | None:
    feed = state.inner.supply.feed
    now = state.time
    feed.time = now
    feed.position = state.position
    feed.missed = None
    if feed.delivered is None:
        feed.delivered = now
    elif now - feed.delivered >= _TOGETHER_S:
        feed.gaps.append(now - feed.delivered)
        feed.delivered = now
        del feed.gaps[:-_GAPS_KEPT]
        if len(feed.gaps) >= _GAPS_NEEDED:
            # The second longest: one outage is no habit, but a feed that has slowed soon is.
            feed.habit_s = sorted(feed.gaps)[-2]
    if end(state, NAME, "the feed came back"):
        return notice(state, "consciousness", "the market feed came back")
    return None


def _listen(state: GolemState, event: Event) -> Notice | None:
    """Only an agent that is still heard can tell a silent feed from its own silence."""
    feed = state.inner.supply.feed
    now = state.time
    if feed.habit_s is None or feed.time is None or now - feed.time < 2 * feed.habit_s:
        return None
    if under_way(state, "dreams"):  # it glanced at the market in its sleep
        feed.time = feed.delivered = None
        return None
    if feed.missed is None:
        feed.missed = now
    # An agent that is back from a pause of its own gets time to look at the market.
    is_due = now - feed.time >= patience_s(feed.habit_s) and now - feed.missed >= feed.habit_s
    if not is_due or state.life == "dead" or under_way(state, NAME):
        return None
    _begin(state, derived=True)
    return notice(state, "consciousness", "the market feed fell silent")


def _begin(state: GolemState, derived: bool) -> None:
    feed = state.inner.supply.feed
    fit = state.inner.running.fit
    flow = under_way(state, "flow")
    if flow and flow.derived and fit.swing is not None:  # it was measured by these prices
        interrupt_flow(state)
    if feed.time is None:
        begin(state, NAME, derived, None if feed.position else _FEEDLESS_S)
        return
    levels = {"seconds silent at first": state.time - feed.time}
    levels |= {"usual gap in seconds": feed.habit_s} if feed.habit_s else {}
    begin(state, NAME, derived, levels=levels, sources=(feed.position,))


@senses
def _reported(state: GolemState, event: consciousness.GanzfeldEntered) -> None:
    if episode := under_way(state, NAME):
        sources = (*episode.sources[:1], state.position)
        state.inner.episodes[NAME] = replace(episode, derived=False, sources=sources)
    elif state.life != "dead" and not under_way(state, "dreams"):
        _begin(state, derived=False)


@senses
def _sleep(
    state: GolemState, event: catalogue.DreamStart | rust_spelling.DreamStart | Staged
) -> None:
    """A sleeper does not watch the market, so nothing is due until it next does."""
    is_awake = isinstance(event, Staged) and stage_of(state, event) in (None, AWAKE)
    if is_awake and not under_way(state, "dreams"):
        return
    feed = state.inner.supply.feed
    feed.time = feed.delivered = None
    end(state, NAME, "it fell asleep")


@senses
def _cease(
    state: GolemState, event: catalogue.LifecycleBooted | catalogue.NecrocracyGolemDied
) -> None:
    state.inner.supply.feed = FeedPace()
    end(state, NAME, "it died" if state.life == "dead" else "it was restarted")


_KINDS: list[type] = [*FLAT.values(), *RUST.values(), Unknown]
for _kind in _KINDS:
    SENSORS.setdefault(_kind, []).append(_listen)

account_for_episodes(
    NAME,
    "The market feed is silent while the agent lives on. With nothing to perceive, it returns to"
    " the entries that it retrieves most and the skills that it uses most.",
    "market.observation at a steady pace and then none, or consciousness.ganzfeld_entered",
    f"The agent is still heard, but no market observation has come for {_HABITS} times the feed's"
    f" usual gap (the second longest of its last {_GAPS_KEPT}), and for at least {_LEAST_S:g} s.",
)
