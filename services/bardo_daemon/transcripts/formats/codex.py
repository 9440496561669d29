"""Codex CLI writes each item twice, and a reply's usage only after it. Forks open with a copy."""

import re
from pathlib import PurePath
from typing import Any

from bardo_daemon.transcripts.event_builder import PLAN_APPROVAL, Dialogue, Step
from bardo_daemon.transcripts.lenient_parsing import (
    Record,
    count,
    error_words,
    name,
    question_in,
    record_in,
    table,
    time_in,
    words_in,
)
from bardo_daemon.transcripts.translator import NotUnderstood, Translator, kind_of
from bardo_proto.events import runs
from bardo_proto.model.runs import Tokens
from bardo_proto.text import as_text

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_SAID_ELSEWHERE = re.compile(
    r"agent_(?:message|reasoning)\w*|\w+_(?:begin|end)|item_started|context_compacted"
    r"|thread_\w+|\w+_review_mode|turn_diff|plan_update|warning|collab_\w+"
)
_BOOKKEEPING = ("world_state", "ghost_snapshot", "compaction", "compaction_summary")
# The client puts its own messages among the user's.
_INJECTED = re.compile(r"\s*(?:<[\w ]+[ >].*</[\w ]+>\s*\Z|# AGENTS\.md |Warning: )", re.DOTALL)
_FOLDER = re.compile(r"<cwd>(.{1,999}?)</cwd>")
_VARYING = re.compile(r"^(?:Chunk ID|Wall time|Original token count)\b.*\n", re.MULTILINE)
_RUNNING = re.compile(r"(?:Process|Script) running with (?:session|cell) ID (\w+)")
_DENIED = re.compile(r".{0,200}(?:rejected by (?:the )?user|rejected by .{0,30}approval)")
_FAILED = re.compile(
    r"[\w ]{0,40}(?:verification failed|failed[: ])|unsupported call|Script failed"
)
# A fork's copy is written in one burst.
_BURST_S = 1.0


class Codex(Translator):
    """This reads a rollout, with or without the wrappers that later versions add."""

    CLIENT = "codex"

    def __init__(self, path: PurePath, steps: list[Step]) -> None:
        super().__init__(path, steps)
        self._id = ""
        self._lines = 0
        self._last_time = 0.0
        self._is_in_copy = False
        self._forked_from: str | None = None
        self._is_replying = False
        self._is_unpaid = False
        self._total: int | None = None
        self._prompt: str | None = None
        self._has_plan = False
        self._limits: Any = None
        self._declined: set[str] = set()
        # These are the commands that outlasted their calls, by the id with which they are polled.
        self._running: dict[str, Any] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        is_wrapped = record.get("type") in _WRAPPERS and isinstance(record.get("payload"), dict)
        return is_wrapped or _is_old_heading(record)

    def read(self, record: Record) -> None:
        kind = record.get("type")
        payload = table(record.get("payload", record))
        time = time_in(record.get("timestamp"))
        is_heading = kind == "session_meta" or _is_old_heading(record)
        if is_heading:
            self._read_heading(payload)
        dialogue = self.dialogue or self.turn_to(self.path.name.partition(".")[0][-36:])
        if self._is_in_copy and not is_heading:
            self._is_in_copy = not self._ends_the_copy(payload, time or 0.0)
        self._last_time = time or 0.0
        self._lines += 1
        key = f"{self._id or dialogue.speaker.session}/{time or 0}/{self._lines}"
        dialogue.at(self.steady(time), key)
        if self._is_in_copy:
            self._total = _total_in(payload) or self._total
        elif is_heading or "record_type" in record or kind in _BOOKKEEPING:
            pass
        elif kind == "turn_context":
            dialogue.model = name(payload.get("model"))
            dialogue.speaker.folder = dialogue.speaker.folder or name(payload.get("cwd"))
        elif kind == "compacted":
            dialogue.compact(as_text(payload.get("message")) or None)
        elif kind == "token_usage_record":
            self._pay(dialogue, table(payload.get("usage")), _total_in(payload), key)
        elif kind == "event_msg":
            self._read_event(dialogue, payload, key)
        elif kind == "response_item" or "payload" not in record:
            self._read_item(dialogue, payload, key)
        else:
            raise NotUnderstood(kind_of(kind))

    def _read_heading(self, payload: Record) -> None:
        id = name(payload["id"]) or ""
        if id != self._id and (id == self._forked_from or self._is_in_copy or self._lines == 1):
            self._is_in_copy = True
            return
        spawn = table(table(table(payload.get("source")).get("subagent")).get("thread_spawn"))
        parent = name(payload.get("parent_thread_id") or spawn.get("parent_thread_id"))
        speaker = self.turn_to(parent or id, parent and id).speaker
        speaker.folder = speaker.folder or name(payload.get("cwd"))
        about = spawn | payload
        speaker.name = name(about.get("agent_nickname") or about.get("agent_role"))
        self._id = id
        self._lines = 0
        self._total = None
        self._forked_from = name(payload.get("forked_from_id"))
        self._is_in_copy = self._forked_from is not None

    def _ends_the_copy(self, payload: Record, time: float) -> bool:
        """A UUID of version 7 begins with its time, so a turn shows if it is the fork's own."""
        turn = as_text(payload.get("turn_id"))
        if turn[14:15] == self._id[14:15] == "7":
            return turn[:13] >= self._id[:13]
        return time - self._last_time > _BURST_S

    def _read_event(self, dialogue: Dialogue, event: Record, key: str) -> None:
        item = table(event.get("item"))
        match kind := event["type"]:
            case "task_started" | "turn_started":
                dialogue.window = count(event.get("model_context_window")) or dialogue.window
                self._prompt = None
                self._has_plan = False
            case "user_message":
                self._read_prompt(dialogue, as_text(event.get("message")))
            case "item_completed" if item.get("type") == "UserMessage":
                self._read_prompt(dialogue, words_in(item.get("content")))
            case "item_completed" if item.get("type") == "CommandExecution":
                self._read_command(dialogue, item)
            case "item_completed":
                self._has_plan |= item.get("type") == "Plan"
            case "token_count":
                info = table(event.get("info"))
                dialogue.window = count(info.get("model_context_window")) or dialogue.window
                self._pay(dialogue, table(info.get("last_token_usage")), _total_in(event), key)
                self._read_limits(dialogue, table(event.get("rate_limits")))
            case "stream_error":
                dialogue.fail_reply(error_words(event.get("message")))
            case "error" | "task_complete" | "turn_complete" if kind == "error" or event.get(
                "error"
            ):
                dialogue.end("failed", error_words(event.get("error") or event.get("message")))
            case "task_complete" | "turn_complete":
                dialogue.end(waits_for=PLAN_APPROVAL if self._has_plan else None)
            case "turn_aborted":
                dialogue.end("interrupted")
            case _ if not _SAID_ELSEWHERE.fullmatch(kind):
                raise NotUnderstood(kind_of("event_msg", kind))

    def _read_item(self, dialogue: Dialogue, item: Record, key: str) -> None:
        kind = item["type"]
        id = name(item.get("call_id") or item.get("id")) or key
        if kind == "message" and item["role"] != "assistant":
            text = words_in(item["content"])
            if found := None if dialogue.speaker.folder else _FOLDER.search(text):
                dialogue.speaker.folder = name(found[1])
            if item["role"] == "user" and not _INJECTED.match(text):
                self._read_prompt(dialogue, text)
        elif kind.endswith("_output"):
            self._is_replying = False
            self._read_output(dialogue, id, item.get("output", item.get("tools")))
        elif kind in ("message", "reasoning") or kind.endswith("_call"):
            self._begin_reply(dialogue, key)
            if kind == "message":
                dialogue.say(words_in(item["content"]))
            elif kind == "reasoning":
                dialogue.think(words_in(item.get("summary") or item.get("content")))
            else:
                _start_call(dialogue, id, item)
        elif kind not in _BOOKKEEPING:
            raise NotUnderstood(kind_of("response_item", kind))

    def _begin_reply(self, dialogue: Dialogue, key: str) -> None:
        if not self._is_replying:
            dialogue.begin_reply(f"reply-{self._lines}-{dialogue.time:.3f}", key)
        self._is_replying = self._is_unpaid = True
        self._prompt = None

    def _read_prompt(self, dialogue: Dialogue, text: str) -> None:
        """The first of its two records may have pictures too."""
        if self._prompt is None or text.strip() not in self._prompt:
            dialogue.prompt(text)
            self._prompt = text
            self._is_replying = False

    def _read_command(self, dialogue: Dialogue, item: Record) -> None:
        """A script's commands have no items of their own, and so are known only from this."""
        id = name(item.get("id")) or ""
        if item.get("status") == "declined":
            self._declined.add(id)
        elif item.get("source") == "agent" and not dialogue.has_started(id):
            text = as_text(item.get("aggregated_output"))
            dialogue.start_tool(id, "exec_command", {"command": item.get("command")})
            dialogue.end_tool(id, text, result=f"Exit code: {item.get('exit_code')}\n{text}")

    def _read_output(self, dialogue: Dialogue, id: str, output: Any) -> None:
        text = words_in(table(output).get("content", output))
        tool, given = dialogue.open_tool(id) or ("", None)
        polled = as_text(table(given).get("session_id"))
        given = self._running.get(polled, given) if tool == "write_stdin" else given
        result = _VARYING.sub("", text, count=3)
        if "exit_code" in table((fields := record_in(text) or {}).get("metadata")):
            text = result = f"Exit code: {fields['metadata']['exit_code']}\n{fields.get('output')}"
        if id in self._declined or _DENIED.match(result):
            dialogue.end_tool(id, text, "denied")
        elif result.startswith("aborted"):
            dialogue.end_tool(id, text, "cancelled")
        elif running := _RUNNING.match(result):
            self._running[running[1]] = given
            dialogue.end_tool(id, text)
        elif _FAILED.match(result):
            dialogue.end_tool(id, text, "failed", result, given)
        else:
            dialogue.end_tool(id, text, None, result, given)

    def _pay(self, dialogue: Dialogue, usage: Record, total: int | None, key: str) -> None:
        """Totals repeat, and the first may be a parent's."""
        is_new = total is not None and total != self._total
        if is_new and (self._is_unpaid or self._total is not None):
            if not self._is_unpaid:
                self._is_replying = False
                self._begin_reply(dialogue, key)
            read = count(usage.get("cached_input_tokens"))
            written = count(usage.get("cache_write_input_tokens"))
            fresh = max(count(usage.get("input_tokens")) - read - written, 0)
            dialogue.pay(Tokens(fresh, read, written, count(usage.get("output_tokens"))))
            self._is_replying = self._is_unpaid = False
        self._total = self._total if total is None else total

    def _read_limits(self, dialogue: Dialogue, limits: Record) -> None:
        windows = (table(limits.get(which)) for which in ("primary", "secondary"))
        quotas = [
            runs.StatedQuota(
                _length_words(count(one.get("window_minutes"))),
                one["used_percent"] / 100,
                count(one.get("resets_at")) or None,
            )
            for one in windows
            if isinstance(one.get("used_percent"), int | float)
        ]
        if quotas and quotas != self._limits and dialogue.is_in_turn:
            self._limits = quotas
            dialogue.add(runs.RunUpdated(quotas=quotas))


def _is_old_heading(record: Record) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys() and "type" not in record


def _total_in(payload: Record) -> int | None:
    totals = payload.get("thread_token_usage") or table(payload.get("info")).get(
        "total_token_usage"
    )
    return (
        count(totals.get("input_tokens")) + count(totals.get("output_tokens")) if totals else None
    )


def _start_call(dialogue: Dialogue, id: str, item: Record) -> None:
    tool = name(item.get("name")) or item["type"].removesuffix("_call")
    given = next((item[key] for key in ("arguments", "input", "action") if key in item), None)
    dialogue.start_tool(id, tool, (isinstance(given, str) and record_in(given)) or given)
    if tool == "request_user_input":
        dialogue.ask(id, question_in(given))
    elif tool in ("web_search", "image_generation"):  # the provider has run these already
        dialogue.end_tool(id, "", "failed" if item.get("status") == "failed" else None)


def _length_words(minutes: int) -> str:
    hours = round(minutes / 60)
    return f"{round(hours / 24)}d" if hours >= 24 else f"{hours}h" if hours else "the limit"
