"""A state at a moment, as a snapshot."""

from typing import cast

from bardo_daemon.golem.clock_history import projected_end
from bardo_daemon.golem.decision_text import still_held
from bardo_daemon.golem.episodes import episodes_at
from bardo_daemon.golem.heartbeat import period_s
from bardo_daemon.golem.magi_votes import council_at
from bardo_daemon.golem.run_state import shown_run
from bardo_daemon.golem.signal_values import Derived, levels_at
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.snapshot import (
    AXES,
    CLOCKS,
    Clocks,
    Emotion,
    Heartbeat,
    Pad,
    Playback,
    Snapshot,
    Tension,
)
from bardo_proto.noise import seed_of

DEFAULT_SILENCE_S = 300.0
# How long a word that has given way still counts as a recent value.
_RECENT_S = 600.0


def sample(
    state: GolemState,
    time: float,
    silence_s: float = DEFAULT_SILENCE_S,
    playback: Playback | None = None,
    asked: dict[str, Derived] | None = None,
    chosen_run: str | None = None,
) -> Snapshot:
    """`asked` holds signals that were derived on request, for want of a recorded value."""
    time = max(time, state.time)
    values = {name: ease.at(time) for name, ease in state.eased.items()}
    arousal = state.eased.get("arousal")
    chosen = state.work.get(chosen_run) if chosen_run else None
    run = (
        shown_run([chosen] if chosen else state.work.runs, time, silence_s)
        if state.work.runs
        else None
    )
    silent = time - state.heard_at > silence_s
    if run and state.is_appraised:
        silent = run.status == "lost"
        moves_until = min(time, state.heard_at + silence_s) if silent else time
    else:
        moves_until = min(time, state.heard_at + silence_s)
    if state.died_at is not None:
        moves_until = min(moves_until, state.died_at)
    moves_until = max(moves_until, state.heart.since, state.heart.arrhythmia.since)

    face = cast(Emotion, state.face.current) if state.face else None
    heartbeat = Heartbeat()
    if arousal is not None:
        heartbeat = Heartbeat(
            period_s=period_s(values["arousal"]),
            beats=state.heart.beats_at(arousal, moves_until, seed_of(state.golem)),
            beating=not silent and state.life != "dead",
            irregular=state.heart.arrhythmia.target > 0,
        )
    held = max(reversed(still_held(state.speech, time)), key=lambda m: m.strength, default=None)
    ends_at, ends_by = projected_end(state.chart) or (None, None)
    if state.reported_end is not None:
        ends_at = state.reported_end
        ends_by = None
    if ends_at is not None and ends_at < time:  # outlived, and so plainly wrong
        ends_at = ends_by = None
    tenor = state.inner.running.at(time, state.inner.survivals, values.get("vitality"))
    derived = {
        "emotion": face is not None and (state.emotion is None or state.is_appraised),
        "vitality": state.vitality_is_derived,
        "phase": state.phase_is_derived,
        "phi": "phi" not in values and tenor.phi is not None,
        "ends_in_s": ends_by is not None,
    }
    for name in state.appraised:
        derived[f"{'pad' if name in AXES else 'clocks'}.{name}"] = True
    return Snapshot(
        golem=state.golem,
        time=time,
        position=state.position,
        last_cue=state.last_cue,
        events=state.events,
        clamped=state.clamped,
        nothing_understood=0 < state.events == state.unknown_events,
        simulated=state.simulated,
        quiet_s=time - state.heard_at,
        silent=silent and not state.has_exited,
        life=state.life,
        tick=state.tick,
        tier=state.tier,
        regime=state.regime,
        pad=Pad(*map(values.get, AXES)),
        emotion=state.emotion or face,
        face=face,
        clocks=Clocks(*map(values.get, CLOCKS)),
        vitality=values.get("vitality"),
        phase=state.phase,
        phi=values.get("phi", tenor.phi),
        heartbeat=heartbeat,
        shimmer=state.heart.shimmer_at(arousal, moves_until),
        tension=None
        if held is None
        else Tension(held.kind, held.strength, held.time, bool(held.derived_by)),
        derived=tuple(name for name, is_derived in derived.items() if is_derived),
        faces=state.face.at(time) if state.face else {},
        face_s=time - state.face.since if state.face else None,
        past_faces=tuple(past for past in state.past_faces if time - past.until < _RECENT_S),
        earlier={name: word for name, (word, at) in state.earlier.items() if time - at < _RECENT_S},
        decline=values.get("decline"),
        age_s=None if state.born_at is None else time - state.born_at,
        dead_s=None if state.died_at is None else time - state.died_at,
        cause_of_death=state.cause_of_death,
        credit=state.credit,
        ends_in_s=None if ends_at is None or state.life == "dead" else ends_at - time,
        ends_by=ends_by,
        magi=council_at(state.magi, time),
        signals=levels_at(state.reported, state.recorded, asked or {}, time),
        episodes=episodes_at(state, time),
        survivals=state.inner.survivals,
        tenor=tenor,
        run=run,
        playback=playback,
    )
