"""Each coding agent keeps its transcripts and its hooks in a folder of its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Client(NamedTuple):
    """A client is a coding agent, and the layout of its folder."""

    name: str
    title: str
    variable: str
    # The folder is this one in the user's home. Its variable names it, or else that home.
    folder_name: str
    variable_is_home: bool
    transcripts: tuple[str, ...]
    hooks_file: str
    hook_events: tuple[str, ...]
    # It is in the unit that the client takes.
    hook_timeout: int

    def folder(self, environment: Mapping[str, str]) -> Path:
        if not (given := environment.get(self.variable)):
            return Path(environment.get("HOME") or Path.home(), self.folder_name).absolute()
        return (
            Path(given, self.folder_name if self.variable_is_home else "").expanduser().absolute()
        )


CLIENTS = (
    Client(
        name="claude",
        title="Claude Code",
        variable="CLAUDE_CONFIG_DIR",
        folder_name=".claude",
        variable_is_home=False,
        transcripts=("projects",),
        hooks_file="settings.json",
        hook_events=("PermissionRequest", "Elicitation", "Stop", "StopFailure", "SessionEnd"),
        hook_timeout=3,
    ),
    Client(
        name="codex",
        title="Codex CLI",
        variable="CODEX_HOME",
        folder_name=".codex",
        variable_is_home=False,
        transcripts=("sessions", "archived_sessions"),
        hooks_file="hooks.json",
        hook_events=("PermissionRequest", "SessionEnd"),
        hook_timeout=3,
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        variable="GEMINI_CLI_HOME",
        folder_name=".gemini",
        variable_is_home=True,
        transcripts=("tmp",),
        hooks_file="settings.json",
        hook_events=("Notification", "AfterAgent", "SessionEnd"),
        hook_timeout=3000,
    ),
)


def transcript_folders(environment: Mapping[str, str]) -> tuple[Path, ...]:
    return tuple(one.folder(environment) / name for one in CLIENTS for name in one.transcripts)


def is_transcript_place(path: str) -> bool:
    """The clients keep much else beside their transcripts, such as tools' saved results."""
    is_lines = path.endswith((".jsonl", ".jsonl.zst", ".jsonl.gz"))
    return (is_lines and "/tool-results/" not in path) or (
        path.endswith(".json") and "/chats/" in path
    )
