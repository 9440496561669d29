"""A connection to some server of the cluster, and the stream that holds the events."""

import asyncio
import contextlib
import itertools
import json
import random
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import Any

from bardo_proto.errors import BardoError, missing_extra
from bardo_proto.text import safe_text
from bardo_proto.transport.hostport import HostPort
from bardo_proto.transport.nats.address import NatsAddress
from bardo_proto.transport.nats.credentials import Login, NatsFiles
from bardo_proto.transport.nats.frame_parser import FrameParser, NatsFrame
from bardo_proto.transport.nats.subjects import EVERYTHING

try:
    from nats import errors
    from nats.aio.client import Client, RawCredentials
except ImportError:
    raise BardoError(f"NATS {missing_extra('nats')}") from None

STREAM = "BARDO"
PATIENCE_S = 2
_LOOK_EVERY_S = 0.1
_REPLICAS = 3
_NOT_CLUSTERED = 10074
_NO_RESPONDERS = "503"
# A cluster says that it has no suitable peers, or insufficient resources.
_TOO_FEW_SERVERS = (10005, 10023)


class Declined(BardoError):
    """JetStream's answer was an error."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(str(error.get("description")))
        self.code = error.get("err_code")
        self.is_not_found = error.get("code") == 404


class Unheard(BardoError):
    """Nothing listens on the subject."""


class NatsConnection(Client):
    """This is a connection to one server, with requests to JetStream."""

    def __init__(self) -> None:
        super().__init__()
        self._frames = FrameParser(self._ps.parse)
        self._ps = self._frames  # type: ignore[assignment]
        self._answers_to = ""
        self._numbers = itertools.count()
        self._awaited: dict[str, asyncio.Future[NatsFrame]] = {}

    async def listen(self, subject: str, listener: Callable[[NatsFrame], None]) -> None:
        self._frames.listeners[(await self.subscribe(subject))._id] = listener

    async def post(
        self, subject: str, body: bytes, headers: dict[str, str] | None = None
    ) -> asyncio.Future[NatsFrame]:
        """Send a request, and does not wait. `answer_in` reads what comes of it."""
        if not self._answers_to:
            self._answers_to = self.new_inbox()
            await self.listen(f"{self._answers_to}.*", self._hear_answer)
        reply = f"{self._answers_to}.{next(self._numbers)}"
        awaited = self._awaited[reply] = asyncio.get_running_loop().create_future()
        await self.publish(subject, body, reply, headers)
        return awaited

    async def wait_for_answers(self, extra_s: float = 0) -> None:
        """Only silence uses up patience: on a slow link, an answer queues behind deliveries."""
        began = time.monotonic()
        while self._awaited and not self.is_closed:
            await asyncio.wait(self._awaited.values(), timeout=_LOOK_EVERY_S)
            if time.monotonic() - max(began, self._frames.heard_at) > PATIENCE_S + extra_s:
                return

    def answer_in(self, awaited: asyncio.Future[NatsFrame]) -> dict[str, Any]:
        if not awaited.done():
            raise errors.ConnectionClosedError if self.is_closed else TimeoutError
        if awaited.result().status.startswith(_NO_RESPONDERS):
            raise Unheard("JetStream is not enabled, or is not ready")
        answer: dict[str, Any] = json.loads(awaited.result().body)
        if "error" in answer:
            raise Declined(answer["error"])
        return answer

    def _hear_answer(self, frame: NatsFrame) -> None:
        if awaited := self._awaited.pop(frame.subject, None):
            awaited.set_result(frame)

    async def api(self, call: str, **fields: object) -> dict[str, Any]:
        awaited = await self.post(f"$JS.API.{call}", json.dumps(fields).encode() if fields else b"")
        await self.wait_for_answers()
        return self.answer_in(awaited)

    async def stream_for(self, subject: str) -> str:
        """Give the name of the stream that holds it.

        If there is none, one is made for all events.
        """
        names = (await self.api("STREAM.NAMES", subject=subject)).get("streams") or []
        if len(names) > 1:
            raise BardoError(f"{subject} is spread over the streams {', '.join(names)}: narrow it")
        if names:
            return str(names[0])
        config = {"name": STREAM, "subjects": [EVERYTHING], "storage": "file"}
        replicas = _REPLICAS
        while True:
            try:
                await self.api(f"STREAM.CREATE.{STREAM}", **config, num_replicas=replicas)
                return STREAM
            except Declined as error:
                if error.code == _NOT_CLUSTERED and replicas > 1:
                    replicas = 1
                elif error.code in _TOO_FEW_SERVERS and replicas == _REPLICAS:
                    replicas = 2
                else:
                    raise BardoError(f"cannot create the stream {STREAM}: {error}") from None


class Dialler:
    """The dialler tries the servers in turn, with those that the cluster has told of.

    nats-py is not left to reconnect: it would send what it had buffered, out of turn.
    """

    def __init__(self, address: NatsAddress, access: NatsFiles, name: str) -> None:
        self._address = address
        self._access = access
        self._name = name
        self._servers = deque(random.sample(address.servers, len(address.servers)))
        # For each server that was told of: the host that told, whose name its certificate bears.
        self._told_by: dict[HostPort, str] = {}
        self._secrets: list[str] = []
        self._handshakes_first: set[HostPort] = set()
        self._complaint: Exception | None = None

    def check(self) -> None:
        """Raise if the files cannot be used."""
        self._options()

    @contextlib.asynccontextmanager
    async def dial(self) -> AsyncIterator[NatsConnection]:
        link, server = await self._connect()
        try:
            yield link
        finally:
            self._learn(link, server)
            await _hang_up(link)

    def explain(self, error: BaseException) -> str:
        """A request that is forbidden just times out: the server gives its reason separately."""
        if isinstance(error, TimeoutError | errors.NoServersError | errors.ConnectionClosedError):
            error = self._complaint or error
        text = "no answer" if isinstance(error, TimeoutError) else str(error) or repr(error)
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return safe_text(text.removeprefix("nats: "), 300)

    async def _connect(self) -> tuple[NatsConnection, HostPort]:
        options = self._options()
        untried = len(self._servers)
        while True:
            self._servers.rotate()
            link = NatsConnection()
            server = self._servers[0]
            untried = untried - 1
            self._complaint = None
            try:
                await link.connect(
                    self._address.url_of(server),
                    name=self._name,
                    error_cb=self._note,
                    allow_reconnect=False,
                    max_reconnect_attempts=1,
                    reconnect_time_wait=0,
                    connect_timeout=PATIENCE_S,
                    pending_size=0,  # past any limit, a publish would wait with no timeout
                    tls_hostname=self._told_by.get(server),
                    tls_handshake_first=server in self._handshakes_first,
                    **options,
                )
            except Exception as error:
                await _hang_up(link)
                # A server with `handshake_first` waits for TLS, while we wait for its greeting.
                is_mute = isinstance(self._complaint or error, TimeoutError)
                if server in self._handshakes_first:
                    self._handshakes_first.remove(server)
                elif is_mute and "tls" in options:
                    self._handshakes_first.add(server)
                    self._servers.rotate(-1)
                    untried += 1
                if not untried:
                    raise
            else:
                return link, server

    def _learn(self, link: NatsConnection, builder: HostPort) -> None:
        if not link.discovered_servers:
            return
        told = {HostPort(url.hostname or "", url.port or 0) for url in link.discovered_servers}
        host = self._told_by.get(builder, builder.host)
        self._told_by = dict.fromkeys({builder, *told} - set(self._address.servers), host)
        kept = [s for s in self._servers if s in self._address.servers or s in self._told_by]
        self._servers = deque(dict.fromkeys([*kept, *self._told_by]))

    def _options(self) -> dict[str, Any]:
        login = self._access.login(self._address)
        self._secrets = [secret for secret in (*login.words[-1:], login.seed) if secret]
        return _login_options(login) | self._access.tls_options(self._address)

    async def _note(self, error: Exception) -> None:
        self._complaint = error


def _login_options(login: Login) -> dict[str, Any]:
    if not login.seed:
        names = ("user", "password") if len(login.words) == 2 else ("token",)
        return dict(zip(names, login.words, strict=False))
    if not login.jwt:
        return {"nkeys_seed_str": login.seed}
    # Written afresh, because nats-py never returns from a file that lacks one of these lines.
    text = f"BEGIN NATS USER JWT\n{login.jwt}\nBEGIN USER NKEY SEED\n{login.seed}\n"
    return {"user_credentials": RawCredentials(text)}


async def _hang_up(link: NatsConnection) -> None:
    with contextlib.suppress(Exception):
        await asyncio.wait_for(link.close(), PATIENCE_S)
