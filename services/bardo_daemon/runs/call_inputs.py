"""A call's input says what the call acts on, and whether it only looks."""

import json
import re
from typing import Any, NamedTuple

from bardo_proto.text import as_text

_COMMAND_KEYS = ("command", "cmd", "script", "full_command")
_PATH_KEYS = ("path", "file_path", "filepath", "file", "filename", "file_name", "url")
_SHELL = re.compile(r"bash|shell|terminal|exec|command|cmd", re.IGNORECASE)
_LOOKING_TOOL = re.compile(
    r"(?<![a-z])(read|view|cat|get|open|fetch|search|grep|glob|find|list|ls|lookup|query|show"
    r"|extract|retrieve)(?![a-z])"
)
_LOOKING_PROGRAMS = {"cat", "head", "tail", "less", "nl", "sed", "awk", "ls", "tree", "wc", "jq"}
_LOOKING_PROGRAMS |= {"sort", "uniq", "cut", "echo", "pwd", "cd", "journalctl"}
# These exit with 1 to say "none" or "different".
_SEARCHING_PROGRAMS = {"grep", "egrep", "fgrep", "rg", "ag", "find", "diff", "cmp", "which", "test"}
_SEARCHING_PROGRAMS |= {"[", "pgrep", "git grep", "git diff", "xargs grep", "command"}
_LOOKING_PROGRAMS |= _SEARCHING_PROGRAMS | {"git log", "git show", "git status", "git blame"}
_QUOTED = re.compile(r"'[^']*'" + r'|"(?:[^"\\]|\\.)*"')
_COMMAND_CHARS = 4000


class CallInput(NamedTuple):
    """This is what the rules need to know of a call's input."""

    # A later call with the same subject tries the same thing again.
    subject: str
    # Its result is other people's text, which may mention errors.
    only_looks: bool
    is_command: bool = False
    # An exit code of 1 means that nothing was found.
    searches: bool = False


def parsed(value: Any) -> Any:
    """Give the structure that a string holds as JSON, or else the value itself."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def read_input(name: str, given: Any) -> CallInput:
    fields = parsed(given)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    looks = _LOOKING_TOOL.search(words) is not None
    if not isinstance(fields, dict):
        is_command = isinstance(fields, str) and _SHELL.search(name)
        return _of_command(fields) if is_command else CallInput(as_text(fields), looks)
    command = next((fields[key] for key in _COMMAND_KEYS if fields.get(key)), None)
    if path := next((fields[key] for key in _PATH_KEYS if fields.get(key)), None):
        # An editor tool may name its action as a command, such as `view`.
        looks = looks or _LOOKING_TOOL.fullmatch(as_text(command)) is not None
        return CallInput(f"{looks} {as_text(path)}", looks)
    if isinstance(command, list):
        is_wrapped = len(command) == 3 and command[1] in ("-c", "-lc")
        command = as_text(command[2]) if is_wrapped else " ".join(map(as_text, command))
    if isinstance(command, str):
        return _of_command(command)
    return CallInput(json.dumps(fields, sort_keys=True), looks)


def _of_command(command: str) -> CallInput:
    bare = _QUOTED.sub("''", command[:_COMMAND_CHARS])
    steps = [
        [word for word in step.split() if not re.match(r"-|\d+$|\d?>|[A-Z_]+=\S*$", word)]
        for step in re.split(r"&&|\|\|?|;(?!\s*$)|\n", bare)
    ]
    steps = [step for step in steps if step]
    programs = [" ".join(s[:2]) if s[0] in ("git", "xargs") else s[0] for s in steps]
    doing = [
        step for step, one in zip(steps, programs, strict=True) if one not in _LOOKING_PROGRAMS
    ]
    # A script that is given in the command itself is what is being tried.
    subject = " ".join(doing[-1]) if doing and "''" not in doing[-1] else command
    searches = bool(programs) and programs[-1] in _SEARCHING_PROGRAMS
    return CallInput(subject, not doing, True, searches)


def call_text(name: str, given: Any) -> str:
    """Write a call as a person would, with its arguments in brackets."""
    fields = parsed(given)
    if isinstance(fields, dict):
        quoted = {k: f'"{v}"' if isinstance(v, str) else as_text(v) for k, v in fields.items()}
        fields = ", ".join(f"{key}={value}" for key, value in quoted.items())
    return f"{name}({as_text(fields)})"
