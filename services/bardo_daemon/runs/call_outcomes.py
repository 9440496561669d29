"""A call has failed if its status or its result says so. Being stopped is no failure."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import regex

from bardo_daemon.runs.call_inputs import CallInput, parsed
from bardo_proto.events.runs import Outcome
from bardo_proto.text import as_text

Stop = Literal["paused", "cancelled", "denied", "ok"]

_EDGE_CHARS = 2000
_PATIENCE_S = 1.0
# Frameworks steer with exceptions of these names.
_CONTROL_FLOW: dict[str, Stop] = {
    **dict.fromkeys(("GraphInterrupt", "NodeInterrupt", "Interrupt", "CallDeferred"), "paused"),
    **dict.fromkeys(("ApprovalRequired", "InterruptException", "HumanFeedbackPending"), "paused"),
    **dict.fromkeys(("CancelledError", "KeyboardInterrupt", "AbortError"), "cancelled"),
    **dict.fromkeys(("APIUserAbortError", "CanceledError", "RunCancelled"), "cancelled"),
    **dict.fromkeys(("GeneratorExit", "ParentCommand", "GraphBubbleUp", "Handoff"), "ok"),
    **dict.fromkeys(("StopIteration", "StopAsyncIteration", "WorkflowDone"), "ok"),
    "ToolDenied": "denied",
}
_EXCEPTION = re.compile(r"(?:\w+\.)*(\w+)\s*(?:[:(]|$)")
_DENIED = re.compile(
    r"\W*(?:error: )?(?:the )?(?:user (?:doesn't want to|rejected|denied|declined)"
    r"|tool (?:call|use|execution) (?:was )?(?:denied|rejected|not approved)"
    r"|(?:denied|rejected) by (?:the )?user)",
    re.IGNORECASE,
)
_CANCELLED = re.compile(
    r"\W*(?:(?:request|operation|tool call) )?(?:was )?(?:cancell?ed|interrupted|aborted) by",
    re.IGNORECASE,
)
_EXIT_CODE = re.compile(
    r"^\W*(?:error: )?(?:(?:the )?(?:process|command) (?:\w+ ){1,2}with )?"
    r"(?:exit[ _]?(?:code|status)|return[ _]?code|code(?<=with code))\W{1,3}(-?\d{1,10})\b",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_ERROR = re.compile(
    r"\s*(?:<\w*error>|(?:error|failure|failed|fatal|exception)\s*:|[A-Z]\w*(?-i:Error|Exception):"
    r"|error (?:calling|executing|invoking|running)\b|an error occurred\b|failed to\b)",
    re.IGNORECASE,
)
_FAILING_RUN = re.compile(
    r"(?<![\w.])[1-9]\d* (?:failed(?=[,;.]| in | *$| *\||\s*=)|failing(?: test| *$)|tests? failed)"
    r"|^FAILED \((?:failures|errors)=|^FAILED \S+::|^(?:--- )?FAIL[:\t ]|^BUILD FAIL"
    r"|^test result: FAILED|^make(?:\[\d+\])?: \*\*\*|^npm (?:ERR!|error)"
    r"|^Tests run: .*(?:Failures|Errors): [1-9]|^Traceback \(most recent call last\)",
    re.MULTILINE,
)
# Each match holds one of these, and looking for them takes a hundredth of the time.
_FAILING_RUN_CLUES = ("fail", "FAIL", "***", "npm ", "Tests run", "Traceback")
_ERROR_LINE = re.compile(r"error|fail|exception|fatal|denied|not found|no such", re.IGNORECASE)
_TAG = re.compile(r"</?\w+>")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]|\r(?=\n)")
# These differ between two showings of one failure.
_INCIDENTAL = re.compile(
    r"0x[0-9a-f]+|[0-9a-f-]{16,}|\d+(?:\.\d+)? ?m?s\b|\d\d:\d\d:[\d.,]+|(?<=line )\d+|(?<=\w:)\d+"
    r"|/tmp/\S+|\b(?:req|call)_\w+",
    re.IGNORECASE,
)


class Verdict(NamedTuple):
    """A verdict is a call's outcome, with its error if it failed."""

    outcome: Outcome
    error: str | None = None


def stop_in(error: str) -> Stop | None:
    """Say how a call was stopped, if its error is only a framework's or a person's steering."""
    if (named := _EXCEPTION.match(error)) and named[1] in _CONTROL_FLOW:
        return _CONTROL_FLOW[named[1]]
    return "denied" if _DENIED.match(error) else "cancelled" if _CANCELLED.match(error) else None


def judge(
    error: str | None, output: Any, given: CallInput, patterns: Iterable[str], reads_result: bool
) -> Verdict:
    """Judge a tool call by the error that it stated, if any, and else by its result."""
    text = _COLOUR.sub("", _edges(as_text(output)))
    if (reads_result and not given.only_looks) or error is not None:
        if _DENIED.match(text):
            return Verdict("denied")
        if _CANCELLED.match(text):
            return Verdict("cancelled")
    if error is not None:
        stop = stop_in(error)
        if stop:
            return Verdict("cancelled" if stop == "paused" else stop)
        is_bare = error in ("", "error", "an error")
        return Verdict("failed", (is_bare and error_line(text)) or error or "an error")
    for pattern in patterns:
        try:
            if found := regex.search(pattern, as_text(output), regex.M, timeout=_PATIENCE_S):
                start = found.string.rfind("\n", 0, found.start()) + 1
                return Verdict("failed", found.string[start : start + 400].partition("\n")[0])
        except TimeoutError:
            continue
    if not reads_result:
        return Verdict("ok")
    fields = parsed(output)
    cause = _in_fields(fields, given) if isinstance(fields, dict) else _in_text(text, given)
    return Verdict("ok") if cause is None else Verdict("failed", cause or "an error")


def error_line(text: str) -> str:
    """Pick the line of a result that best says what went wrong."""
    lines = _lines(text)
    telling = [line for line in lines if _ERROR_LINE.search(line)]
    if telling and _SAYS_ERROR.match(text):
        return " ".join(lines[:2]) if lines[0].endswith(":") else lines[0]
    # A count of failures says less than the line before it.
    worded = [line for line in telling if not re.match(r"\W*(\d|FAILED \(|make)", line)]
    return (worded or telling or lines or [""])[-1]


def failure_text(error: str, output: Any) -> str:
    """Give what stays the same each time that one failure is met."""
    lines = _lines(_COLOUR.sub("", _edges(as_text(output))))
    telling = [line for line in lines if _ERROR_LINE.search(line)] or lines[-3:]
    return _INCIDENTAL.sub("", "\n".join([error, *telling[-12:]]))


def _edges(text: str) -> str:
    if len(text) <= 2 * _EDGE_CHARS:
        return text
    return f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"


def _lines(text: str) -> list[str]:
    lines = (line for line in text.splitlines() if not _EXIT_CODE.match(line))
    return [*filter(None, (_TAG.sub("", line).strip(" =\t") for line in lines))]


def _in_text(text: str, given: CallInput) -> str | None:
    lines = text.strip().splitlines()
    frame = "\n".join(lines[:4] + lines[-2:])
    code = _EXIT_CODE.search(frame) if given.is_command or not given.only_looks else None
    if code and (number := int(code[1])) and not (number == 1 and given.searches):
        return _with_code(error_line(text), number)
    if given.only_looks:
        # A file may open with an error too, but then it goes on.
        is_failure = not code and len(lines) <= 2 and _SAYS_ERROR.match(text)
        return error_line(text) if is_failure else None
    if (not code and _SAYS_ERROR.match(text)) or _has_failing_run(text, bool(code)):
        return error_line(text)
    return None


def _has_failing_run(text: str, has_exited_well: bool) -> bool:
    """A pipe hides a test run's exit code, but a traceback that was caught is no failure."""
    if not any(clue in text for clue in _FAILING_RUN_CLUES):
        return False
    found = (one[0] for one in _FAILING_RUN.finditer(text))
    return any(not (has_exited_well and one.startswith("Traceback")) for one in found)


def _in_fields(fields: dict[str, Any], given: CallInput) -> str | None:
    named = {key.lower().replace("_", ""): value for key, value in fields.items()}
    inner = named.get("metadata")
    codes = [named.get("exitcode"), named.get("returncode")]
    codes += [inner.get("exit_code")] if isinstance(inner, dict) else []
    code = next((one for one in codes if type(one) is int), None)
    streams = "\n".join(as_text(named.get(key)) for key in ("output", "stdout", "stderr"))
    if code is not None:
        return _in_text(f"exit code {code}\n{_edges(streams)}", given)
    status = as_text(named.get("status")).lower()
    is_flagged = named.get("iserror") is True or status == "error"
    # A record that was looked up may tell of a failure that is not the tool's own.
    if given.only_looks:
        is_flagged |= bool(named.get("error")) and len(named) <= 2
    else:
        is_flagged |= bool(named.get("error")) or status in ("failed", "failure")
    if is_flagged or named.get("success") is False or named.get("ok") is False:
        causes = (named.get(key) for key in ("error", "errormessage", "message", "content"))
        return _words_in(next(filter(None, causes), None) or named.get("response") or fields)
    return _in_text(_edges(streams), given) if given.is_command else None


def _words_in(value: Any) -> str:
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict):
        keys = ("text", "message", "error", "errorType")
        return as_text(next((first[key] for key in keys if first.get(key)), first))
    return as_text(first)


def _with_code(line: str, code: int) -> str:
    return f"{line} (exit code {code})" if line else f"exit code {code}"
