"""Gemini CLI writes a message again, under the same id, each time that more is known of it."""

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
from bardo_proto.model.runs import Tokens
from bardo_proto.text import as_text

_FOLDER = re.compile(r"Workspace Directories:\W+- (.+)|working in the directory: (.+)")
_NOT_PROMPTS = ("I ran the following shell command:", "System: ", "<hook_context>")
_VARYING = re.compile(r"^(?:</?untrusted_context>|(?:Process Group|Background) P\w+: .*)\n?", re.M)
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
_DENIED = re.compile(r"User denied|User did not allow|denied by policy")


class GeminiCli(Translator):
    """This reads a chat, as lines or as the one JSON value of older versions."""

    CLIENT = "gemini"
    # A reply's calls follow it at once, and no record marks the end of a turn.
    SETTLE_S = 1.0

    def __init__(self, path: PurePath, steps: list[Step]) -> None:
        super().__init__(path, steps)
        self._seen: set[str] = set()
        self._reply: str | None = None
        self._statuses: dict[str, str] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "projectHash" in record

    def read(self, record: Record) -> None:
        if self.recognises(record):
            self._read_heading(record)
        dialogue = self.dialogue
        assert dialogue
        if "messages" in record:
            for message in tables(record["messages"]):
                try:
                    self._read_message(dialogue, message)
                except NotUnderstood as unknown:
                    self.keep(str(unknown), as_text(message))
        elif "$set" in record:
            # This restates the history, in which only the client's own messages are new.
            for message in tables(table(record["$set"]).get("messages")):
                if message.get("type") == "user" and words_in(message["content"])[:1] == "<":
                    self._read_message(dialogue, message)
        elif "id" in record and "$patch" not in record:
            self._read_message(dialogue, record)
        elif record.keys().isdisjoint(("$rewindTo", "$patch", "sessionId")):
            raise NotUnderstood(kind_of(record.get("type") or next(iter(record), None)))

    def _read_heading(self, record: Record) -> None:
        id = name(record["sessionId"]) or self.path.stem
        folder = self.path.parent
        # A sub-agent's file lies in a folder that is named for its parent.
        if record.get("kind") == "subagent" and folder.parent.name == "chats":
            self.turn_to(folder.name, id)
        else:
            self.turn_to(id)
        self.steady(time_in(record.get("startTime")))
        self._seen.clear()
        self._statuses.clear()

    def _read_message(self, dialogue: Dialogue, message: Record) -> None:
        id = name(message["id"]) or ""
        key = f"{dialogue.speaker.agent or dialogue.speaker.session}/{id}"
        is_new = id not in self._seen
        self._seen.add(id)
        dialogue.at(self.steady(time_in(message.get("timestamp"))), key)
        content = message.get("content")
        if (kind := message.get("type")) == "gemini":
            self._read_reply(dialogue, message, key, is_new)
        elif not is_new:
            pass
        elif kind == "user":
            if not any("functionResponse" in part for part in tables(content)):
                self._read_user(dialogue, words_in(message.get("displayContent") or content))
        elif kind == "error":
            dialogue.end("failed", error_words(words_in(content)))
        elif kind == "info" and words_in(content).startswith(("Request cancelled", "User cancel")):
            dialogue.end("interrupted")
        elif kind not in ("info", "warning"):
            raise NotUnderstood(kind_of(kind))

    def _read_user(self, dialogue: Dialogue, text: str) -> None:
        speaker = dialogue.speaker
        if text.startswith("<session_context>"):
            found = _FOLDER.search(text)
            speaker.folder = speaker.folder or (found and name(found[1] or found[2]))
        elif text.startswith("<state_snapshot>"):
            dialogue.compact(text)
        elif not text.startswith(_NOT_PROMPTS):
            if not speaker.folder and self.path.parent.name == "chats":
                speaker.folder = name(self.path.parent.parent.name)
            dialogue.prompt(text)

    def _read_reply(self, dialogue: Dialogue, message: Record, key: str, is_new: bool) -> None:
        # One with none of these is the client's own, put there to keep the history in form.
        if is_new and any(message.get(one) for one in ("model", "tokens", "toolCalls")):
            dialogue.model = name(message.get("model")) or dialogue.model
            dialogue.begin_reply(name(message["id"]) or key, key)
            self._reply = key
        if self._reply == key:
            used = {one: count(n) for one, n in table(message.get("tokens")).items()}.get
            fresh = max(used("input", 0) - used("cached", 0), 0) + used("tool", 0)
            dialogue.pay(
                Tokens(fresh, used("cached", 0), 0, used("output", 0) + used("thoughts", 0))
            )
            for thought in tables(message.get("thoughts")) if is_new else ():
                parts = (as_text(thought.get(one)) for one in ("subject", "description"))
                dialogue.think("\n".join(filter(None, parts)))
            if f"{key}/said" not in self._seen and (text := words_in(message.get("content"))):
                self._seen.add(f"{key}/said")
                dialogue.say(text)
        calls = tables(message.get("toolCalls"))
        for call in calls:
            self._start_call(dialogue, call, f"{key}/{name(call['id'])}")
        for call in calls:
            self._follow_call(dialogue, call, f"{key}/{name(call['id'])}")

    def _start_call(self, dialogue: Dialogue, call: Record, key: str) -> None:
        if key not in self._statuses:
            self._statuses[key] = ""
            dialogue.at(dialogue.time, key)
            dialogue.start_tool(
                name(call["id"]) or "", name(call["name"]) or "tool", call.get("args")
            )

    def _follow_call(self, dialogue: Dialogue, call: Record, key: str) -> None:
        id = name(call["id"]) or ""
        status = as_text(call.get("status"))
        if status == self._statuses[key] or not dialogue.open_tool(id):
            return
        self._statuses[key] = status
        dialogue.at(self.steady(time_in(call.get("timestamp"))), f"{key}/{status}")
        if status in ("success", "error", "cancelled"):
            _end_call(dialogue, id, call)
        elif status == "executing":
            dialogue.note_running(id)
        elif call["name"] == "exit_plan_mode":
            dialogue.ask(id, PLAN_APPROVAL)
        elif call["name"] == "ask_user" or status == "awaiting_approval":
            dialogue.ask(id, question_in(call.get("args")))


def _end_call(dialogue: Dialogue, id: str, call: Record) -> None:
    first = next(iter(tables(call.get("result"))), {})
    response = table(table(first.get("functionResponse")).get("response"))
    text = words_in(response.get("error") or response.get("output", call.get("result")))
    result = _VARYING.sub("", text).strip()
    if call["status"] != "success" and _DENIED.search(text[:400]):
        dialogue.end_tool(id, text, "denied")
    elif call["status"] == "cancelled" or result.startswith("Command was cancelled by user"):
        dialogue.end_tool(id, text, "cancelled")
    elif call["status"] == "error":
        dialogue.end_tool(id, text, "failed", result)
    elif call["name"] == "run_shell_command":
        *_, code = "0", *_EXIT_CODE.findall(result)
        dialogue.end_tool(id, text, result=f"Exit code {code}\n{result.removeprefix('Output: ')}")
    else:
        dialogue.end_tool(id, text)
