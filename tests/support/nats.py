"""Real nats-server processes on loopback, and a plain client that owes nothing to Bardo's."""

import asyncio
import contextlib
import json
import os
import shutil
import socket
import subprocess
import threading
import time

import nats
import pytest

from tests.support.processes import eventually


def tool(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if not found:
        give_up = pytest.fail if os.environ.get("BARDO_REQUIRE_NATS") else pytest.skip
        give_up(f"{name} is not installed")
    return found


def nats_server():
    return tool("nats-server")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        bound = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in bound]


class Node:
    def __init__(self, folder, port, settings):
        self.name, self.port, self.url = folder.name, port, f"nats://127.0.0.1:{port}"
        self.folder, self.process = folder, None
        folder.mkdir(parents=True)
        (folder / "conf").write_text(
            f"server_name: {self.name}\nlisten: 127.0.0.1:{port}\n{settings}\n"
        )
        self.start()

    def start(self):
        journal = self.folder / "journal"
        journal.write_text("")
        files = ["--config", self.folder / "conf", "--store_dir", self.folder, "--log", journal]
        self.process = subprocess.Popen([nats_server(), "--jetstream", *files])
        eventually(
            lambda: self.process.poll() is not None or "Server is ready" in journal.read_text(),
            journal.read_text,
        )
        assert self.is_up, journal.read_text()

    @property
    def is_up(self):
        return self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def far_from(node, round_trip_s=0.0, bytes_per_s=10**9):
    """Gives a URL that reaches the node as over a network."""

    def carry(source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(1 << 16 if round_trip_s else 4096):
                time.sleep(round_trip_s / 2 + len(data) / bytes_per_s)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with contextlib.suppress(OSError):
            while True:
                ends = door.accept()[0], socket.create_connection(("127.0.0.1", node.port))
                for way in (ends, ends[::-1]):
                    way[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=carry, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as door:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"nats://127.0.0.1:{door.getsockname()[1]}"
        finally:
            door.shutdown(socket.SHUT_RDWR)


class Cluster:
    """One node is a server on its own."""

    def __init__(self, folder, size=1, settings=""):
        ports, self.nodes = free_ports(2 * size), []
        routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in ports[size:])
        try:
            for n in range(size):
                listen = f'listen: "127.0.0.1:{ports[size + n]}"'
                joining = f"cluster {{name: c, {listen}, routes: [{routes}]}}"
                own = f"{settings}\n{joining * (size > 1)}"
                self.nodes.append(Node(folder / f"node{n}", ports[n], own))
        except BaseException:
            self.close()
            raise
        self.url = ",".join(node.url for node in self.nodes)

    def close(self):
        for node in self.nodes:
            node.kill()

    def session(self, work):
        async def run():
            link = await nats.connect(next(node.url for node in self.nodes if node.is_up))
            try:
                return await work(link)
            finally:
                await link.close()

        return asyncio.run(run())

    def api(self, call, **fields):
        """It asks again while the cluster is electing."""

        async def ask(link):
            with contextlib.suppress(TimeoutError, nats.errors.NoRespondersError):
                body = json.dumps(fields).encode() if fields else b""
                answer = json.loads((await link.request(f"$JS.API.{call}", body, 2)).data)
                return None if answer.get("error", {}).get("code") == 503 else answer

        return eventually(lambda: self.session(ask), call)

    def create_stream(self, name="BARDO", **config):
        config = {"subjects": ["bardo.events.>"], "num_replicas": len(self.nodes)} | config
        eventually(lambda: "error" not in self.api(f"STREAM.CREATE.{name}", name=name, **config))

    def publish(self, subject, *events, headers=None, at_once=False):
        async def send(link):
            for number, event in enumerate(events, 1):
                body = event if isinstance(event, bytes) else json.dumps(event).encode()
                is_awaited = number == len(events) or not at_once
                client = link.jetstream(timeout=20) if is_awaited else link
                await client.publish(f"bardo.events.{subject}", body, headers=headers)

        self.session(send)

    @property
    def messages(self):
        async def read(link):
            state = (await link.jetstream().stream_info("BARDO")).state
            numbers = range(state.first_seq, state.first_seq + state.messages)
            return [await link.jetstream().get_msg("BARDO", number) for number in numbers]

        return self.session(read)

    @property
    def consumers(self):
        return self.api("CONSUMER.LIST.BARDO").get("consumers") or []

    @property
    def leader(self):
        def named():
            return self.api("STREAM.INFO.BARDO").get("cluster", {}).get("leader")

        name = eventually(named, "the stream's leader")
        return next(node for node in self.nodes if node.name == name)
