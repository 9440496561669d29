"""One row's effect on the world. Rows go by position, and the result depends on them alone."""

from collections.abc import Iterable

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.mortality import counts_anew
from bardo_daemon.golem.state import GolemState
from bardo_daemon.world.rules import HANDLERS, agreement, lives, vitals
from bardo_daemon.world.rules.common import MOST_COUNTED
from bardo_daemon.world.slow_measures import survey
from bardo_daemon.world.state import SILENT_AFTER_S, Member, WorldState
from bardo_proto.events import Decoded, catalogue
from bardo_proto.events.runs import RunAppraisal
from bardo_proto.model.runs import ENDINGS

# Producers' batches overtake each other by less than this.
_SAME_CLOCK_S = 2.0
_AT_REST = ("waiting", *ENDINGS)
# The rules that pass over what the dead say.
_ONLY_THE_LIVING = (agreement.__name__, vitals.__name__)


def world_time(world: WorldState, golem: str, time: float, arrival: float) -> float:
    """A row counts when it happened. One from a clock that is off counts when it arrived.

    If the world is ahead even of that, its clock runs on at the pace of the Golem's.
    """
    clock = world.clock
    if clock - _SAME_CLOCK_S <= time <= arrival + _SAME_CLOCK_S:
        counted = time
    elif arrival >= clock - _SAME_CLOCK_S:
        counted = arrival
    else:
        counted = time + world.offsets.get(golem, 0.0)
    return counted if counted > clock else clock  # several times quicker than max


def fold(
    world: WorldState, position: int, golem: str, time: float, arrival: float, decoded: Decoded
) -> None:
    now = world.clock = world_time(world, golem, time, arrival)
    world.position = position
    world.rows += 1
    if abs(now - time) > _SAME_CLOCK_S:
        world.offsets[golem] = now - time
    elif world.offsets:
        world.offsets.pop(golem, None)
    try:
        _apply_rules(world, position, golem, time, decoded)
    except Exception:  # the row is in the log for good, so it must always fold
        report_fault("a rule of the world")


def _apply_rules(
    world: WorldState, position: int, golem: str, time: float, decoded: Decoded
) -> None:
    now = world.clock
    if now >= world.next_silence:
        _fall_silent(world)
    member = world.living.get(golem) or _newcomer(world, golem, time, decoded)
    if member.silent and member.died is None:
        member.silent = False
        agreement.tally(world, member, 1)
        agreement.settle(world, member.domain)
    member.heard = now
    member.own_end = time
    member.last_event = position
    if isinstance(event := decoded.event, RunAppraisal) and event.changes:
        member.is_at_rest = event.changes.get("status", "") in _AT_REST or (
            member.is_at_rest and "status" not in event.changes
        )
    if (tick := decoded.tick) is not None:
        if member.life == "dying" and _counts_anew(member, tick):
            lives.recover(member)
        member.counted = tick
        if member.died is None:
            member.tick = tick if 0 <= tick <= MOST_COUNTED else None
    handler = HANDLERS.get(type(decoded.event))
    if handler and (member.died is None or handler.__module__ not in _ONLY_THE_LIVING):
        handler(world, member, decoded.event)
    if now >= world.next_survey:
        survey(world)


def _newcomer(world: WorldState, golem: str, time: float, decoded: Decoded) -> Member:
    """The dead may still speak, as a testament does. They live again as their own fold has it."""
    dead = world.find(golem)
    if dead is None:
        return lives.be_born(world, golem, time)
    beats = isinstance(decoded.event, catalogue.HeartbeatTick)
    if not (beats or vitals.says_alive(decoded.event) or _counts_anew(dead, decoded.tick)):
        return dead
    member = lives.be_born(world, golem, time)
    member.counted = dead.counted or 0
    return member


def _counts_anew(member: Member, tick: int | None) -> bool:
    return counts_anew(member.tick if member.counted is None else member.counted, tick)


def _fall_silent(world: WorldState) -> None:
    earliest = world.clock
    for member in world.living.values():
        if member.silent:
            continue
        if member.heard + SILENT_AFTER_S <= world.clock:
            agreement.tally(world, member, -1)
            member.silent = True
            agreement.settle(world, member.domain)
        else:
            earliest = min(earliest, member.heard)
    world.next_silence = earliest + SILENT_AFTER_S


def world_of(states: Iterable[GolemState]) -> WorldState:
    """Give as much of a world as some Golems' own base states hold: how each fared, and who is
    dead.
    """
    world = WorldState()
    for state in sorted(states, key=lambda state: state.died_at or state.heard_at):
        if not state.events:
            continue
        # The oldest base states lack `last_event`, and an id of 0 means no Golem.
        world.position = state.last_event or state.position
        world.clock = state.died_at or state.heard_at
        member = lives.be_born(world, state.golem, state.start)
        member.born = state.born_at or state.start
        member.own_end = state.time
        level = {name: ease.target for name, ease in state.eased.items()}
        if {"pleasure", "arousal", "dominance"} <= level.keys():
            member.pad = level["pleasure"], level["arousal"], level["dominance"]
        member.economic = level.get("economic")
        member.epistemic = level.get("epistemic")
        member.vitality = level.get("vitality")
        member.phase = state.phase
        member.counted = state.tick or 0
        member.life = state.life
        member.cause = state.cause_of_death
        member.emotion = state.emotion
        if state.life == "dead":
            lives.bury(world, member)
    world.position = 0
    return world
