"""A call's input says which files it changes, and how."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

from bardo_daemon.runs.call_inputs import parsed
from bardo_proto.model.transcript import FileEdit
from bardo_proto.text import as_text

# A shell may be handed a patch too.
MAY_EDIT = re.compile(r"edit|write|patch|replace|create|insert|shell|exec", re.IGNORECASE)
_PATH_KEYS = ("file_path", "path", "notebook_path", "filepath", "filename", "file")
_OLD_KEYS = ("old_string", "old_str", "oldText", "old_text")
_NEW_KEYS = ("new_string", "new_str", "newText", "new_text", "content", "file_text", "new_source")
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: (.+)")
# Matching takes time by the square of the lines.
_MOST_MATCHED_LINES = 400


def edits_of(name: str, given: Any, with_diffs: bool = True) -> tuple[FileEdit, ...]:
    if not MAY_EDIT.search(name):
        return ()
    fields = parsed(given)
    if isinstance(fields, dict) and (path := _first(fields, _PATH_KEYS)):
        listed = fields.get("edits")
        parts = [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
        changes = [one for one in parts or [fields] if _first(one, _NEW_KEYS) is not None]
        diffs = (_diff(one) for one in changes if with_diffs)
        return (FileEdit(path, "\n ⋮\n".join(diffs)),) if changes else ()
    patch = next((text for text in _texts_in(fields) if "*** Begin Patch" in text), "")
    return tuple(_patched(patch, with_diffs))


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((as_text(fields[key]) for key in keys if fields.get(key) is not None), None)


def _diff(change: dict[str, Any]) -> str:
    old = (_first(change, _OLD_KEYS) or "").splitlines()
    new = (_first(change, _NEW_KEYS) or "").splitlines()
    if max(len(old), len(new)) > _MOST_MATCHED_LINES or old == new:
        return "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
    # The first three lines are headers, whose numbers count from the excerpt and not the file.
    lines = [*difflib.unified_diff(old, new, lineterm="")][3:]
    return "\n".join(" ⋮" if line.startswith("@@") else line for line in lines)


def _texts_in(fields: Any) -> Iterator[str]:
    for value in fields.values() if isinstance(fields, dict) else [fields]:
        yield from (
            one for one in (value if isinstance(value, list) else [value]) if type(one) is str
        )


def _patched(patch: str, with_diffs: bool) -> Iterator[FileEdit]:
    """Read the patches that OpenAI's models write."""
    _, *parts = _PATCHED_FILE.split(patch.partition("*** End Patch")[0])
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [one for one in body.splitlines() if one[:1] in ("+", "-", " ", "@") and with_diffs]
        marked = "\n".join(" ⋮" if line.startswith("@@") else line for line in lines)
        yield FileEdit(path.strip(), marked.removeprefix(" ⋮\n"))
