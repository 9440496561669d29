"""These are the formats that a transcript is tried against."""

from bardo_daemon.transcripts.formats.claude_code import ClaudeCode
from bardo_daemon.transcripts.formats.codex import Codex
from bardo_daemon.transcripts.formats.gemini_cli import GeminiCli
from bardo_daemon.transcripts.translator import Translator

FORMATS: tuple[type[Translator], ...] = (ClaudeCode, Codex, GeminiCli)
