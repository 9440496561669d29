"""Transcripts as each coding agent writes them, a record at a time."""

import json
import time
import uuid
from datetime import UTC, datetime

LONG_AGO = 1_780_000_000.0


class Transcript:
    """Each record is a second after the last or, with no `start`, is dated as it is written."""

    def __init__(self, path, start=LONG_AGO):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.time = start

    def stamp(self):
        self.time = self.time and self.time + 1
        return datetime.fromtimestamp(self.time or time.time(), UTC).isoformat()

    def write(self, record):
        with self.path.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
        return self


class Claude(Transcript):
    cached = 100

    def __init__(self, path, start=LONG_AGO, session=None, agent=None, cwd="/work/shop"):
        super().__init__(path, start)
        self.session = session or path.stem
        self._around = {"sessionId": self.session, "cwd": cwd, "isSidechain": bool(agent)}
        self._around |= {"agentId": agent} if agent else {}

    def sub_agent(self, id):
        path = self.path.with_suffix("") / f"subagents/agent-{id}.jsonl"
        return Claude(path, self.time, self.session, id, "/work/shop/src")

    def record(self, type, **fields):
        own = {"type": type, "uuid": str(uuid.uuid4()), "timestamp": self.stamp()}
        return self.write(self._around | own | fields)

    def prompt(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, id=None, output=10, stop=None, model="claude-sonnet-4-5", **fields):
        usage = {"input_tokens": 3, "cache_read_input_tokens": self.cached, "output_tokens": output}
        message = {"id": (id := id or uuid.uuid4().hex), "model": model, "content": [block]}
        message |= {"usage": usage, "stop_reason": stop}
        return self.record("assistant", message=message, requestId=f"req_{id}", **fields)

    def say(self, text, **more):
        return self.block({"type": "text", "text": text}, **{"stop": "end_turn"} | more)

    def call(self, tool_id, name="Bash", given=None, **more):
        given = given or {"command": f"make {tool_id}"}
        return self.block({"type": "tool_use", "id": tool_id, "name": name, "input": given}, **more)

    def result(self, id, content="fine", is_error=False, **details):
        block = {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}
        return self.prompt([block], toolUseResult=details)


class Codex(Transcript):
    def __init__(self, path, id, start=LONG_AGO, **heading):
        super().__init__(path, start)
        self.total = 0
        self.record("session_meta", id=id, cwd="/work/shop", **heading)
        self.record("turn_context", model="gpt-5")

    def record(self, wrapper, **payload):
        return self.write({"timestamp": self.stamp(), "type": wrapper, "payload": payload})

    def event(self, type, **fields):
        return self.record("event_msg", type=type, **fields)

    def message(self, role, text):
        return self.record("response_item", type="message", role=role, content=[{"text": text}])

    def prompt(self, text, turn_id="turn"):
        self.event("task_started", turn_id=turn_id)
        return self.message("user", text).event("user_message", message=text)

    def usage(self, tokens=100):
        self.total += tokens
        totals = {"input_tokens": self.total}
        last = {"input_tokens": tokens, "cached_input_tokens": tokens // 2}
        return self.event(
            "token_count", info={"total_token_usage": totals, "last_token_usage": last}
        )

    def say(self, text):
        return self.message("assistant", text).usage().event("task_complete")

    def call(self, id, output, name="exec_command", **given):
        asked = {"name": name, "arguments": json.dumps(given), "call_id": id}
        self.record("response_item", type="function_call", **asked).usage()
        return self.record("response_item", type="function_call_output", call_id=id, output=output)


class Gemini(Transcript):
    def __init__(self, path, id, start=LONG_AGO, kind="main"):
        super().__init__(path, start)
        self.write({"sessionId": id, "projectHash": "0", "startTime": self.stamp(), "kind": kind})

    def message(self, type, content, id=None, **fields):
        own = {"id": id or str(uuid.uuid4()), "timestamp": self.stamp(), "type": type}
        return self.write(own | {"content": content} | fields)

    def prompt(self, text):
        return self.message("user", [{"text": text}])

    def say(self, text, **fields):
        tokens = {"input": 100, "cached": 40, "output": 5, "thoughts": 2, "tool": 1}
        return self.message("gemini", text, model="gemini-2.5-pro", tokens=tokens, **fields)

    def call(self, id, status, name="run_shell_command", given=None, **response):
        call = {"id": id, "name": name, "args": given or {"command": "make"}, "status": status}
        call["result"] = [{"functionResponse": {"response": response}}]
        return self.say("", id=f"reply-{id}", toolCalls=[call])
