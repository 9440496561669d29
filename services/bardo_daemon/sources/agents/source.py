"""`--agents` follows the folders of Claude Code, Codex CLI and Gemini CLI."""

import os
from typing import TYPE_CHECKING

from bardo_daemon.common import setting_values as values
from bardo_daemon.server.config import Config
from bardo_daemon.server.option import Option, anywhere
from bardo_daemon.sources.declaration import Attached, SourceDeclaration
from bardo_daemon.transcripts.agent_folders import transcript_folders

if TYPE_CHECKING:
    from bardo_daemon.server.feature_context import FeatureContext

AGENTS = Option[bool](
    "agents",
    "[on|off]",
    "Follow the transcripts of Claude Code, Codex CLI and Gemini CLI.",
    anywhere(lambda value: values.switch({"on": True, "off": False}.get(str(value), value))),
    False,
    show=lambda is_on: "on" if is_on else "off",
    bare_value="on",
)


def _attach(context: "FeatureContext") -> Attached:
    from bardo_daemon.sources.agents.start import attach

    return attach(context, transcript_folders(os.environ) if context.config[AGENTS] else ())


def _check(config: Config) -> str | None:
    folders = ", ".join(map(str, transcript_folders(os.environ)))
    return f"Transcripts: {folders}" if config[AGENTS] else None


# Hooks are heard, and `bardo agents` is obeyed, without the option too.
SOURCE = SourceDeclaration((AGENTS,), _attach, _check, always_runs=True)
