"""A model on loopback that speaks OpenAI's chat completions, and follows its task's script."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Each step is a command to ask for. None is a refusal, and after the last step comes the answer.
SCRIPTS = {
    "healthy": ["ls", "make"],
    "loop": [f"pytest --seed {n}" for n in range(6)],
    "crash": ["ls", None],
    "hang": ["wait"],
}
ANSWER = "That is all.\n\n- one\n- two"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
USAGE |= {"prompt_tokens_details": {"cached_tokens": 400}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        script = SCRIPTS[next(m["content"] for m in messages if m["role"] == "user")]
        step = sum(message["role"] == "tool" for message in messages)
        message = {"role": "assistant", "content": ANSWER}
        if step < len(script):
            if script[step] is None:
                return self._send(400, {"error": {"message": "The script says no."}})
            function = {"name": "shell", "arguments": json.dumps({"cmd": script[step]})}
            call = {"id": f"call_{step}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        reason = "stop" if message["content"] else "tool_calls"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        about = {"id": f"chat-{step}", "object": "chat.completion", "created": 1, "model": "gpt-4o"}
        return self._send(200, about | {"choices": [choice], "usage": USAGE})

    def _send(self, status, fields):
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()
