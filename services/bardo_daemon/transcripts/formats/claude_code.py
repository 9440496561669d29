"""Claude Code writes a record for each block of a message, and repeats its usage in each."""

import re
from pathlib import PurePath

from bardo_daemon.transcripts.event_builder import PLAN_APPROVAL, Dialogue, Step
from bardo_daemon.transcripts.lenient_parsing import (
    Record,
    count,
    error_words,
    name,
    question_in,
    table,
    tables,
    time_in,
    words_in,
)
from bardo_daemon.transcripts.translator import NotUnderstood, Translator, kind_of
from bardo_proto.events import runs
from bardo_proto.model.runs import Tokens
from bardo_proto.text import as_text

_SPOKEN = ("user", "assistant", "system", "attachment", "progress")
_BOOKKEEPING = {
    *("summary", "file-history-snapshot", "file-history-delta", "attribution-snapshot"),
    *("queue-operation", "last-prompt", "ai-title", "custom-title", "tag", "pr-link"),
    *("mode", "permission-mode", "agent-name", "agent-color", "agent-setting", "atis-latch"),
    *("worktree-state", "content-replacement"),
}
_NOTICES = {"local_command", "informational", "microcompact_boundary", "away_summary"}
_NOTICES |= {"bridge_status", "scheduled_task_fire", "memory_saved"}
_BLOCKS = {"text", "thinking", "redacted_thinking", "tool_use", "server_tool_use", "mcp_tool_use"}
_NOT_TO_THE_MODEL = ("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_ADDED_TO_PROMPTS = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-(name|args)>(.*?)(?:</command-\1>|\Z)", re.DOTALL)
_DENIED = re.compile(
    r"The user doesn't want to|Permission (?:to use|for this)[^\0]{0,2000}? denied"
    r"|.{0,300} but you haven't granted|This (?:\w+ )?command (?:requires|needs) approval"
)
_CANCELLED = re.compile(
    r"(?:<\w+>)?(?:Sibling tool call errored|Cancelled: |\[Request interrupted|Interrupted by user)"
)


class ClaudeCode(Translator):
    """This reads a session's file, or a sub-agent's."""

    CLIENT = "claude"

    def __init__(self, path: PurePath, steps: list[Step]) -> None:
        super().__init__(path, steps)
        self._seen: set[str] = set()
        # Only what follows a slash command shows whether it went to the model.
        self._command: str | None = None
        self._compaction: str | None = None

    @staticmethod
    def recognises(record: Record) -> bool:
        if (kind := name(record.get("type"))) in _SPOKEN:
            return "sessionId" in record and ("uuid" in record or "message" in record)
        return kind in _BOOKKEEPING and not record.keys().isdisjoint(
            ("sessionId", "leafUuid", "messageId")
        )

    def read(self, record: Record) -> None:
        if (kind := record.get("type")) in _BOOKKEEPING:
            return
        if kind not in _SPOKEN:
            raise NotUnderstood(kind_of(kind))
        agent = (name(record.get("agentId")) or "sub-agent") if record.get("isSidechain") else None
        dialogue = self.turn_to(name(record["sessionId"]) or self.path.stem, agent)
        dialogue.speaker.folder = dialogue.speaker.folder or name(record.get("cwd"))
        key = name(record.get("uuid")) or f"{dialogue.speaker.session}/{len(self._seen)}"
        if key in self._seen:
            return
        self._seen.add(key)
        self.opening = self.opening or key
        self.is_fork |= "forkedFrom" in record
        dialogue.at(self.steady(time_in(record.get("timestamp"))), key)
        if kind == "assistant":
            self._read_reply(dialogue, record, key)
        elif kind == "user":
            self._read_user(dialogue, record)
        elif kind == "system":
            self._read_system(dialogue, record)
        elif table(record.get("data")).get("type") in ("bash_progress", "mcp_progress"):
            dialogue.note_running(as_text(record.get("parentToolUseID")))
        elif (queued := table(record.get("attachment"))).get("type") == "queued_command":
            dialogue.prompt(words_in(queued.get("prompt")))

    def _read_reply(self, dialogue: Dialogue, record: Record, key: str) -> None:
        message = record["message"]
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        self._send_command(dialogue)
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            text = words_in(content)
            if record.get("isApiErrorMessage") or text.startswith("API Error"):
                dialogue.fail_reply(text)
                dialogue.end("failed", text)
                return
            if text == "No response requested.":
                return
        else:
            dialogue.model = name(message.get("model"))
        id = name(message.get("id")) or key
        # A proxy's ids may be unique only within a session.
        dialogue.begin_reply(
            id, f"{id}/{name(record.get('requestId')) or dialogue.speaker.session}"
        )
        usage = table(message.get("usage"))
        names = "input", "cache_read_input", "cache_creation_input", "output"
        for_an_hour = count(table(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
        dialogue.pay(Tokens(*(count(usage.get(f"{one}_tokens")) for one in names)), for_an_hour)
        for block in blocks:
            _read_block(dialogue, block)
        if message.get("stop_reason") == "end_turn" and blocks and blocks[-1]["type"] == "text":
            dialogue.end()
        for block in blocks:
            if block["type"] not in _BLOCKS and "tool_use_id" not in block:
                raise NotUnderstood(kind_of("assistant", block["type"]))

    def _read_user(self, dialogue: Dialogue, record: Record) -> None:
        content = record["message"]["content"]
        results = [block for block in tables(content) if block.get("type") == "tool_result"]
        for block in results:
            _read_result(dialogue, block, table(record.get("toolUseResult")))
        text = words_in([b for b in content if b not in results] if results else content)
        text = _ADDED_TO_PROMPTS.sub("", text).strip()
        is_from_outside = table(record.get("origin")).get("kind") in ("channel", "peer")
        if record.get("isCompactSummary"):
            id = self._compaction or dialogue.compact(None)
            dialogue.add(runs.CallUpdated(id=id, output=text))
            self._compaction = None
        elif text.startswith("[Request interrupted by user"):
            dialogue.end("interrupted")
        elif not text or text.startswith(_NOT_TO_THE_MODEL):
            pass
        elif record.get("isMeta") and not is_from_outside:
            self._send_command(dialogue)
        elif text.startswith("<command-"):
            self._command = " ".join(found[1] for found in _COMMAND.findall(text)).strip()
        else:
            self._command = None
            dialogue.prompt(text)

    def _read_system(self, dialogue: Dialogue, record: Record) -> None:
        match subtype := record.get("subtype"):
            case "api_error":
                self._send_command(dialogue)
                error = table(record.get("error"))
                words = error_words(record.get("error") or record.get("cause") or "an error")
                dialogue.fail_reply(f"{as_text(error.get('status'))} {words}".strip())
            case "compact_boundary":
                self._compaction = dialogue.compact(None)
            case "turn_duration":
                dialogue.end()
            case "stop_hook_summary":
                if not record.get("hookErrors"):  # such a hook sends the model back to work
                    dialogue.end()
            case _ if subtype is not None and subtype not in _NOTICES:
                raise NotUnderstood(kind_of("system", subtype))

    def _send_command(self, dialogue: Dialogue) -> None:
        if self._command and not dialogue.is_in_turn:
            dialogue.prompt(self._command)
        self._command = None


def _read_block(dialogue: Dialogue, block: Record) -> None:
    if block["type"] == "text":
        dialogue.say(as_text(block["text"]))
    elif block["type"] == "thinking":
        dialogue.think(as_text(block.get("thinking")))
    elif block["type"].endswith("tool_use"):
        id = name(block["id"]) or ""
        dialogue.start_tool(id, name(block["name"]) or "tool", block.get("input"))
        if block["name"] == "AskUserQuestion":
            dialogue.ask(id, question_in(block.get("input")))
        elif block["name"] == "ExitPlanMode":
            dialogue.ask(id, PLAN_APPROVAL)
    elif "tool_use_id" in block:
        _read_result(dialogue, block, {})


def _read_result(dialogue: Dialogue, block: Record, details: Record) -> None:
    id = name(block["tool_use_id"]) or ""
    text = words_in(block.get("content"))
    tool, _ = dialogue.open_tool(id) or ("", None)
    if (agent := name(details.get("agentId"))) and details.get("status") == "completed":
        dialogue.add(runs.RunEnded(outcome="done", agent=agent, turn=agent))
    if block.get("is_error") and _DENIED.match(text):
        dialogue.end_tool(id, text, "denied")
    elif details.get("interrupted") or (block.get("is_error") and _CANCELLED.match(text)):
        dialogue.end_tool(id, text, "cancelled")
    elif block.get("is_error") and not text.startswith("Exit code "):
        dialogue.end_tool(id, text, "failed")
    elif block.get("is_error"):
        dialogue.end_tool(id, text, result=text)
    else:
        dialogue.end_tool(id, text, result=f"Exit code 0\n{text}" if tool == "Bash" else None)
