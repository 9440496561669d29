"""`bardo hook` leaves what matters of a hook's payload in the home, for the daemon to take.

It prints nothing and always exits with 0, since an agent reads either as an answer. Its start is
all that it costs, so it imports none of Bardo, and not pathlib or typing.
"""

import json
import os
import select
import time
import zlib

_PATIENCE_S = 1.0
_MOST_WAITING = 5000
_TEXT_CHARS = 500
_SUBJECT_KEYS = ("command", "cmd", "file_path", "filePath", "url")
_TEXT_KEYS = ("error_details", "last_assistant_message", "prompt_response", "error", "message")


def leave_hook(client: str | None, home: str | None) -> None:
    try:
        home = os.path.expanduser(home or _default_home())
        if hook := _summary(_payload(), client):
            if _has_privacy_settings(home):
                hook["text"] = None
            _write(home, hook)
    except Exception:  # the agent goes on, whatever becomes of us
        return


def _default_home() -> str:
    state = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    return os.environ.get("BARDO_HOME") or os.path.join(state, "bardo")


def _payload() -> object:
    """Read one JSON value, and do not wait for the input to be closed."""
    deadline = time.monotonic() + _PATIENCE_S
    data = bytearray()
    while select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
        data += (piece := os.read(0, 1 << 20))
        if not piece or time.monotonic() > deadline:
            break
        if piece.rstrip().endswith(b"}"):
            try:
                return json.loads(data.decode("utf-8-sig", "replace"))
            except ValueError:
                continue
    return None


def _summary(payload: object, client: str | None) -> dict[str, object] | None:
    if not isinstance(payload, dict) or not _text(payload, "session_id"):
        return None
    given = payload.get("tool_input") or payload.get("details")
    subject = _text(given, *_SUBJECT_KEYS, chars=None)
    window = payload.get("context_window")
    event = _text(payload, "notification_type", "hook_event_name")
    return {
        "client": client or _client_of(payload),
        "session": _text(payload, "session_id", chars=200),
        "event": "StatusLine" if isinstance(window, dict) or "rate_limits" in payload else event,
        "folder": _text(payload, "cwd"),
        "agent": _text(payload, "agent_id"),
        "tool": _text(payload, "tool_name"),
        "checksum": subject and zlib.crc32(subject.encode()),
        "text": _text(given, *_SUBJECT_KEYS) or _text(payload, *_TEXT_KEYS),
        "limits": payload.get("rate_limits"),
        "window": window.get("context_window_size") if isinstance(window, dict) else None,
    }


def _text(fields: object, *keys: str, chars: int | None = _TEXT_CHARS) -> str | None:
    """Give the first of these that is text, without the half characters that JSON allows."""
    values = map(fields.get, keys) if isinstance(fields, dict) else ()
    found = next((one for one in values if one and isinstance(one, str)), None)
    return found and found[:chars].encode(errors="replace").decode()


def _client_of(payload: dict[str, object]) -> str:
    path = _text(payload, "transcript_path") or ""
    if "/rollout-" in path or "turn_id" in payload:
        return "codex"
    return "gemini" if "/chats/" in path or "timestamp" in payload else "claude"


def _has_privacy_settings(home: str) -> bool:
    """Parsing the settings would take too long, so any mention of either key counts."""
    try:
        with open(os.path.join(home, "config.toml"), "rb") as file:
            settings = file.read()
    except FileNotFoundError:
        return False
    return b"content" in settings or b"redact" in settings


def _write(home: str, hook: dict[str, object]) -> None:
    os.umask(0o077)
    os.makedirs(folder := os.path.join(home, "spool", "hooks"), exist_ok=True)
    if os.stat(folder).st_uid != os.getuid():
        return
    if len(waiting := os.listdir(folder)) >= _MOST_WAITING:
        os.unlink(os.path.join(folder, min(waiting)))
    name = f"{time.time_ns()}-{os.getpid()}"
    if hook["event"] == "StatusLine":  # it comes again and again with the same figures
        name = f"0-{zlib.crc32(json.dumps(hook).encode()):x}"
    draft = os.path.join(folder, f"{name}.{os.getpid()}")
    with open(draft, "x") as file:
        file.write(json.dumps(hook | {"time": time.time()}))
    os.rename(draft, os.path.join(folder, f"{name}.hook"))
