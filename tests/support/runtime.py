"""A runtime as its documents describe it, on loopback: WebSocket, SSE and the state."""

import contextlib
import http.server
import json
import queue
import socket
import threading
from collections import deque
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.logs import START


def snapshot(seq=0, at=START, golem="g-7f3a", **parts):
    vitality = {"economic": 0.4, "epistemic": 0.6, "age_factor": 0.9, "composite": 0.35}
    return {
        "version": 1,
        "seq": seq,
        "tick": 40,
        "timestamp": datetime.fromtimestamp(at, UTC).isoformat(),
        "identity": {"golem_id": golem, "name": "Ember", "generation_number": 2},
        "heartbeat": {"phase": "Idle", "tier": "T1", "tick_number": 40},
        "vitality": vitality | {"phase": "Conservation", "projected_life_hours": 30.0},
        "mood": {"pad": {"pleasure": -0.6, "arousal": 0.8, "dominance": -0.5}, "label": "Fear"},
        "economic": {"balance_usdc": 12.5},
        "death": {"protocol_active": False, "phase": None, "cause": None},
        **parts,
    }


class Runtime:
    """`heard` is every message from a client, and `requests` every request's path and headers."""

    def __init__(self, token=None, ring=10_000, tls=None):
        self.token, self.heard, self.requests, self.links = token, [], [], []
        self.redirects, self.unknown_categories, self.state = {}, set(), {}
        self.sequence, self.now = 0, START
        self._ring, self._lock, self._listeners = deque(maxlen=ring), threading.RLock(), {}
        self._ws = serve(self._talk, "127.0.0.1", 0, process_request=self._check, ssl=tls)
        self._http = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.ws = f"ws{'s' * bool(tls)}://127.0.0.1:{self._ws.socket.getsockname()[1]}/events"
        self.sse = f"http://127.0.0.1:{self._http.server_port}/api/v1/events"
        threading.Thread(target=self._ws.serve_forever, daemon=True).start()
        threading.Thread(target=self._http.serve_forever, args=[0.02], daemon=True).start()

    @property
    def listeners(self):
        return len(self._listeners)

    def stamp(self, event):
        """The next event, which nobody has been sent."""
        self.sequence, self.now = self.sequence + 1, self.now + 0.01
        stamps = {"sequence": self.sequence, "timestamp": round(self.now * 1000)}
        return {**event, "golem_id": "g-7f3a", **stamps}

    def emit(self, *events):
        with self._lock:
            for event in map(self.stamp, events):
                self._ring.append(event)
                self.send(event)

    def send(self, *frames):
        with self._lock:
            for frame in frames:
                for deliver, _ in list(self._listeners.values()):
                    deliver(frame)

    @contextlib.contextmanager
    def away(self):
        """Clients are cut off, and get no further until the block ends."""
        with self._lock:
            for _, hang_up in list(self._listeners.values()):
                hang_up()
            self._listeners.clear()
            yield

    def restart(self):
        self.sequence, self.now = 0, self.now + 5
        self._ring.clear()

    def close(self):
        with self.away():
            pass
        self._ws.shutdown()
        self._http.shutdown()
        self._http.server_close()

    def _snapshot(self):
        return snapshot(self.sequence, self.now, **self.state)

    def _since(self, last):
        is_too_old = self._ring and self._ring[0]["sequence"] > last + 1
        return None if is_too_old else [event for event in self._ring if event["sequence"] > last]

    def _lets_in(self, auth):
        return self.token is None or auth == f"Bearer {self.token}"

    def _check(self, link, request):
        self.requests.append((request.path, request.headers))
        if location := self.redirects.get(request.path):
            response = link.respond(307, "")
            response.headers["Location"] = location
            return response
        return None

    def _talk(self, link):
        def deliver(frame):
            with contextlib.suppress(ConnectionClosed):
                link.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))

        def hang_up():
            with contextlib.suppress(OSError):
                link.socket.shutdown(socket.SHUT_RDWR)

        self.links.append(link)
        with contextlib.suppress(ConnectionClosed):
            for message in map(json.loads, link):
                self.heard.append(message)
                if not self._lets_in(auth := message.get("auth")):
                    deliver({"type": "error", "message": f"no such token: {auth}"})
                    link.close(1008, f"refused {auth}")
                    return
                with self._lock:
                    for frame in self._answer(message):
                        deliver(frame)
                    self._listeners[link] = deliver, hang_up
        self._listeners.pop(link, None)

    def _answer(self, message):
        if (
            message["type"] == "subscribe"
            or (missed := self._since(message["lastSequence"])) is None
        ):
            return [self._snapshot()]
        return [{"type": "reconnect.replay_start"}, *missed, {"type": "reconnect.replay_end"}]

    def _stream(self, request, categories):
        waiting = queue.SimpleQueue()
        with self._lock:
            if last := request.headers.get("Last-Event-ID"):
                for event in self._since(int(last)) or []:
                    waiting.put(event)
            self._listeners[request] = waiting.put, lambda: waiting.put(None)
        request.begin(200, "text/event-stream")
        with contextlib.suppress(OSError):
            while (frame := waiting.get()) is not None:
                if isinstance(frame, bytes):
                    request.wfile.write(frame)
                elif "all" in categories or frame["type"].partition(".")[0] in categories:
                    lines = f"id: {frame['sequence']}\ndata: {json.dumps(frame)}\n\n"
                    request.wfile.write(lines.encode())
        self._listeners.pop(request, None)


def _handler(runtime):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            runtime.requests.append((self.path, self.headers))
            url = urlsplit(self.path)
            categories = set(parse_qs(url.query).get("categories", [""])[0].split(","))
            if location := runtime.redirects.get(url.path):
                self.begin(307, "text/plain", Location=location)
            elif not runtime._lets_in(self.headers.get("Authorization")):
                self.begin(401, "text/plain")
            elif url.path == "/api/v1/state":
                with runtime._lock:
                    state = runtime._snapshot()
                self.begin(200, "application/json")
                self.wfile.write(json.dumps(state).encode())
            elif len(categories) > 5 or categories & runtime.unknown_categories:
                self.begin(400, "text/plain")
            else:
                runtime._stream(self, categories)

        def begin(self, status, kind, **headers):
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    return Handler
