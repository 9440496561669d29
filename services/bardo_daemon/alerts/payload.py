"""An alert as the JSON that a command or a webhook is given. docs/alerts.md is the contract."""

import hashlib
from typing import Any

import msgspec

from bardo_daemon.alerts.crossings import Alert
from bardo_daemon.common.credential_masking import mask_json
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.vitals import RunNews, Vitals
from bardo_daemon.server.alert_rule import LEVELS, OF_RUNS, AlertRule
from bardo_proto.events.parse import parse
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import CLOCKS, Life
from bardo_proto.text import safe_json
from bardo_proto.wire import DEFAULT_GOLEM

_LISTED = ("id", "golem", "time")
_AND_MORE = " (and "


class _Counted(msgspec.Struct):
    count: int


def headline(alert: Alert) -> str:
    rule = alert.rule
    vitals = alert.vitals
    if alert.text:
        return alert.text
    match rule.when:
        case "phase":
            return f"{vitals.golem} is in the {vitals.phase} phase"
        case "silence":
            return f"{vitals.golem} has said nothing for {alert.quiet_s:,.0f} s"
        case "dying" | "death":
            return f"{vitals.golem} {'has died' if vitals.life == 'dead' else 'is dying'}"
    level = rule.when if rule.when == "vitality" else f"{rule.when} clock"
    return f"{vitals.golem}'s {level} is {vitals.levels[rule.when]:.4g}, below {rule.below:g}"


def payload(alert: Alert, test: bool = False) -> bytes:
    vitals = alert.vitals
    fields: dict[str, Any] = {
        "id": _id_of(alert),
        "rule": alert.rule.name,
        "when": alert.rule.when,
        "golem": vitals.golem,
        "text": ("Test: " if test else "") + headline(alert),
        "test": test,
        "time": to_iso(vitals.time),
        "raised_at": to_iso(alert.raised_at),
        "life": vitals.life,
        "phase": vitals.phase,
        "vitality": vitals.levels.get("vitality"),
        "clocks": {name: vitals.levels.get(name) for name in CLOCKS},
        "quiet_s": alert.quiet_s,
        # Parsed, to mend what the log takes and a strict reader would not.
        "event": None if vitals.event is None else parse(vitals.event),
        "run": vitals.news and _run_fields(vitals.news.run) if alert.text else None,
        "count": 1,
        "others": [],
    }
    fields, masked = (fields, 0) if alert.rule.keep_credentials else mask_json(fields)
    return _line(fields | {"masked": masked})


def _run_fields(run: Run) -> dict[str, Any]:
    names = "id", "title", "project", "status", "why", "last_error", "cost_usd"
    call = run.open[-1].text if run.open else run.failed_at
    return {name: getattr(run, name) for name in names} | {"call": call}


def _id_of(alert: Alert) -> str:
    """It follows from the crossing, so one that is raised again after a kill has the same."""
    vitals = alert.vitals
    crossing = alert.rule.name, vitals.golem, vitals.time, vitals.events, alert.text or vitals.event
    return hashlib.blake2b(ascii(crossing).encode(), digest_size=16).hexdigest()


def alerts_in(packed: bytes) -> int:
    return msgspec.json.decode(packed, type=_Counted).count


def summed_up(payloads: list[bytes]) -> bytes:
    """Give one alert that stands for these: the first, with a list of the others."""
    first, *rest = map(msgspec.json.decode, payloads)
    text = _own_text(first)
    others = first["others"]
    for later in rest:
        others.append({key: later[key] for key in _LISTED} | {"text": _own_text(later)})
        others += later["others"]
    return _line(
        first
        | {"text": f"{text}{_AND_MORE}{len(others):,} more of its kind)"}
        | {"count": 1 + len(others), "others": others}
    )


def _own_text(fields: dict[str, Any]) -> str:
    text: str = fields["text"]
    return text.rpartition(_AND_MORE)[0] if fields["others"] else text


def _line(fields: dict[str, Any]) -> bytes:
    return safe_json(msgspec.json.encode(fields)) + b"\n"


def rehearsal(rule: AlertRule, now: float) -> bytes:
    """Give an alert that `rule` could have raised, with no event behind it."""
    lives: dict[str, Life] = {"death": "dead", "dying": "dying"}
    vitals = Vitals(
        golem=rule.golem or DEFAULT_GOLEM,
        time=now,
        life=lives.get(rule.when, "alive"),
        phase=rule.phase if rule.when == "phase" else None,
        levels={rule.when: rule.below / 2} if rule.when in LEVELS else {},
        event=None,
    )
    quiet_s = (rule.after_s or DEFAULT_SILENCE_S) if rule.when == "silence" else None
    text = None
    if rule.when in OF_RUNS:
        vitals = vitals._replace(news=RunNews(Run("test", "working", "It is a test.", now, now)))
        text = f"{vitals.golem}: a run has met the rule {rule.name}"
    return payload(Alert(rule, vitals, now, quiet_s, text), test=True)
