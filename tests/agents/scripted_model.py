"""This model on loopback speaks the Responses and Gemini APIs. The prompt picks its script."""

import contextlib
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "That is all."
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 20
# A loop does not end by itself: its last command lasts until the test has seen the run stuck.
SCRIPTS = {
    "task-healthy": ["echo one", "echo two"],
    "task-loop": [*["sh -c 'echo no such target; exit 2'"] * 3, "sleep 600"],
    "task-permission": ["touch ../outside"],
}


def _next_command(body, result_mark):
    """Give the task, and the command that follows those whose results the request holds."""
    text = json.dumps(body)
    task = next((name for name in SCRIPTS if name in text), None)
    return task, next(iter(SCRIPTS.get(task, [])[text.count(result_mark) :]), None)


def _responses(body):
    task, command = _next_command(body["input"], '"function_call_output"')
    id = uuid.uuid4().hex
    item = {
        "type": "message",
        "role": "assistant",
        "id": f"msg_{id}",
        "content": [{"type": "output_text", "text": ANSWER}],
    }
    if command:
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000}
        if task == "task-permission":
            arguments |= {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        item = {
            "type": "function_call",
            "call_id": f"call_{id}",
            "name": "exec_command",
            "arguments": json.dumps(arguments),
        }
    usage = {
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def _gemini(body):
    _, command = _next_command(body["contents"], '"functionResponse"')
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": ANSWER}]}
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return [{"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "task-refused" in json.dumps(body):
            error = {"code": 400, "message": "The model refuses.", "status": "INVALID_ARGUMENT"}
            self._reply(400, "application/json", json.dumps({"error": error}))
        elif self.path.endswith("/responses") or "streamGenerateContent" in self.path:
            events = _responses(body) if "input" in body else _gemini(body)
            self._reply(
                200, "text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in events)
            )
        else:
            self._reply(404, "application/json", "{}")

    def _reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
