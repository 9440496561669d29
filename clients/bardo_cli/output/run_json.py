"""These are the public JSON forms of a run and of a call."""

import msgspec

from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.runs import Call, Run, Tokens


def run_json(golem: str, run: Run) -> dict[str, object]:
    spell = run.spell
    return {
        "id": run.id,
        "golem": golem,
        "title": run.title,
        "status": run.status,
        "why": run.why,
        "started": to_iso(run.started),
        "ended": run.ended and to_iso(run.ended),
        "stuck_at": run.stuck_at and to_iso(run.stuck_at),
        "calls": run.calls,
        "failed_calls": run.failed_calls,
        "tokens": msgspec.to_builtins(run.tokens or Tokens()),
        "cost_usd": run.cost_usd,
        "cost_is_estimate": run.cost_is_estimate,
        "context": {"used": None, "window": None} | msgspec.to_builtins(run.context or {}),
        "last_error": run.last_error,
        "open": [{"name": c.name, "text": c.text, "since": to_iso(c.since)} for c in run.open],
        "spell": spell
        and {"since": to_iso(spell.since), "calls": spell.calls, "tokens": spell.tokens}
        | {"cost_usd": spell.usd or None},
        "caveat": run.caveat,
        "project": run.project,
        "client": run.client,
        "quotas": [
            {"name": q.name, "used": q.used, "resets_at": q.resets_at and to_iso(q.resets_at)}
            for q in run.quotas
        ],
        "unknown_records": run.unknown_records,
    }


def call_json(call: Call) -> dict[str, object]:
    fields: dict[str, object] = msgspec.to_builtins(call)
    return fields | {"started": to_iso(call.started)}
