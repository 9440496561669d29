"""A state at a moment, as a snapshot."""

from bardo_daemon.core.affect import face_of
from bardo_daemon.core.heart import period_s
from bardo_daemon.core.speech import still_held
from bardo_daemon.core.state import GolemState
from bardo_proto.noise import seed_of
from bardo_proto.snapshot import Clocks, Heartbeat, Pad, Playback, Snapshot, Tension

DEFAULT_SILENCE_S = 300.0
_AXES = ("pleasure", "arousal", "dominance")


def sample(
    state: GolemState,
    time: float,
    silence_s: float = DEFAULT_SILENCE_S,
    playback: Playback | None = None,
) -> Snapshot:
    time = max(time, state.time)
    values = {name: ease.at(time) for name, ease in state.eased.items()}
    arousal = state.eased.get("arousal")
    silent = time - state.heard_at > silence_s
    moves_until = min(time, state.heard_at + silence_s)
    if state.died_at is not None:
        moves_until = min(moves_until, state.died_at)
    moves_until = max(moves_until, state.heart.since, state.heart.arrhythmia.since)

    face, heartbeat = None, Heartbeat()
    if arousal is not None:
        # By the targets: on its way there, the eased mood may pass emotions that were never felt.
        face = face_of(state.emotion, tuple(state.eased[axis].target for axis in _AXES))
        heartbeat = Heartbeat(
            period_s=period_s(values["arousal"]),
            beats=state.heart.beats_at(arousal, moves_until, seed_of(state.golem)),
            beating=not silent and state.life != "dead",
            irregular=state.heart.arrhythmia.target > 0,
        )
    held = max(reversed(still_held(state.speech, time)), key=lambda m: m.strength, default=None)
    derived = {
        "emotion": face is not None and state.emotion is None,
        "vitality": state.vitality_is_derived,
        "phase": state.phase_is_derived,
    }
    return Snapshot(
        golem=state.golem,
        time=time,
        position=state.position,
        last_cue=state.last_cue,
        events=state.events,
        clamped=state.clamped,
        simulated=state.simulated,
        quiet_s=time - state.heard_at,
        silent=silent,
        life=state.life,
        tick=state.tick,
        tier=state.tier,
        regime=state.regime,
        pad=Pad(*map(values.get, _AXES)),
        emotion=state.emotion or face,
        face=face,
        clocks=Clocks(*map(values.get, ("economic", "epistemic", "stochastic"))),
        vitality=values.get("vitality"),
        phase=state.phase,
        phi=values.get("phi"),
        heartbeat=heartbeat,
        shimmer=state.heart.shimmer_at(arousal, moves_until),
        tension=None if held is None else Tension(held.kind, held.strength, held.time),
        derived=tuple(name for name, is_derived in derived.items() if is_derived),
        playback=playback,
    )
