"""A hook says what a transcript does not: that a person is asked, or that the agent has quit."""

import zlib
from typing import Any

from msgspec import Struct

from bardo_daemon.transcripts.event_builder import Speaker, Step
from bardo_daemon.transcripts.lenient_parsing import count, is_only_a_question, table
from bardo_proto.events import runs

_QUOTA_NAMES = {"five_hour": "5h", "seven_day": "7d"}
_ASKING = ("PermissionRequest", "Elicitation", "ToolPermission", "permission_prompt")
_MOST_OPEN = 64


class Hook(Struct):
    """This is what `bardo hook` keeps of a payload."""

    time: float
    client: str
    session: str
    event: str
    folder: str | None = None
    agent: str | None = None
    tool: str | None = None
    # The command or the path that is asked about has this checksum.
    checksum: int | None = None
    text: str | None = None
    limits: Any = None
    window: Any = None

    @property
    def speaker(self) -> Speaker:
        return Speaker(self.client, self.session, folder=self.folder)

    @property
    def may_begin_a_run(self) -> bool:
        return self.event in (*_ASKING, "Stop", "AfterAgent", "StopFailure")


class HookTranslator:
    """This follows one session's steps, so that it knows which call or turn a hook is about."""

    def __init__(self) -> None:
        self._open: dict[str, Step] = {}
        self._turn: str | int | None = None

    def note(self, step: Step) -> None:
        event = step.event
        if not step.speaker.agent and isinstance(event, runs.RunPrompt | runs.CallEvent):
            self._turn = event.turn
        if isinstance(event, runs.CallStarted) and step.given is not None:
            self._open[str(event.id)] = step
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
        elif isinstance(event, runs.CallEnded):
            self._open.pop(str(event.id), None)
        elif isinstance(event, runs.RunEnded):
            still = (
                one for one in self._open.items() if event.turn not in (None, one[1].event.turn)
            )
            self._open = dict(still)

    def event_of(self, hook: Hook) -> runs.RunEvent | None:
        if hook.event in _ASKING:
            return self._waiting(hook)
        if hook.event == "StatusLine":
            return _limits(hook)
        if hook.agent:  # a sub-agent's ending is not its parent's
            return None
        match hook.event:
            case "Stop" | "AfterAgent" if is_only_a_question(hook.text or ""):
                return runs.RunWaiting(reason=hook.text)
            case "Stop" | "AfterAgent":
                return runs.RunEnded(outcome="done", turn=self._turn, if_open=True)
            case "StopFailure":
                return runs.RunEnded(outcome="failed", error=hook.text)
            case "SessionEnd":
                return runs.RunEnded(outcome="interrupted", if_open=True)
        return None

    def _waiting(self, hook: Hook) -> runs.RunWaiting:
        def likeness(step: Step) -> tuple[bool, bool]:
            texts = (one for one in table(step.given).values() if isinstance(one, str))
            sums = {zlib.crc32(one.encode(errors="replace")) for one in texts}
            return hook.checksum in sums, getattr(step.event, "name", None) == hook.tool

        step = max(self._open.values(), key=likeness, default=None)
        if step and not likeness(step)[0] and hook.checksum and hook.client == "claude":
            step = None  # it passes the input on as it is, so the call is not written yet
        call = step.event if step and isinstance(step.event, runs.CallStarted) else None
        if hook.event == "Elicitation":
            return runs.RunWaiting(reason=hook.text, call=call.id if call else None)
        about = ": ".join(filter(None, [hook.tool, hook.text]))
        if call and call.name in ("AskUserQuestion", "ExitPlanMode", "ask_user", "exit_plan_mode"):
            return runs.RunWaiting(call=call.id)
        return runs.RunWaiting(
            reason=f"permission for {about or 'a call'}", call=call.id if call else None
        )


def _limits(hook: Hook) -> runs.RunUpdated:
    quotas = [
        runs.StatedQuota(name, used / 100, count(limit.get("resets_at")) or None)
        for key, name in _QUOTA_NAMES.items()
        if isinstance(
            used := (limit := table(table(hook.limits).get(key))).get("used_percentage"),
            int | float,
        )
    ]
    return runs.RunUpdated(quotas=quotas or None, context_window=count(hook.window) or None)
