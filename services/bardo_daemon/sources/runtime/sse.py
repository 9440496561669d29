"""The runtime's Server-Sent Events: a request for every five categories, and one for the state."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator
from urllib.parse import urlencode

import httpx
from httpx_sse import EventSource

from bardo_daemon.sources.runtime import frames
from bardo_daemon.sources.runtime.session import Session
from bardo_proto.errors import BardoError

_CONNECT_S = 10.0
_GRACE_S = 0.5
_BAD_CATEGORY = (400, 403, 404, 422)


class _Bounded(httpx.AsyncByteStream):
    """The parser would gather an endless event."""

    def __init__(self, response: httpx.Response) -> None:
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise BardoError("the answer is compressed, though we asked that it not be")
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._stream = response.stream
        response.stream = self
        self.unparsed = 0

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self.unparsed += len(chunk)
            if self.unparsed > frames.MAX_FRAME_BYTES:
                raise frames.FrameTooLarge
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def listen(session: Session) -> None:
    async with _client(session) as client:
        while await _listen_to_all(client, session):
            pass


def _client(session: Session) -> httpx.AsyncClient:
    access = session.access
    headers = {"Accept-Encoding": "identity", "Cache-Control": "no-store"}
    if access.token or access.basic:
        headers["Authorization"] = (
            f"Bearer {access.token}" if access.token else f"Basic {access.basic}"
        )

    async def check_origin(request: httpx.Request) -> None:
        session.endpoint.refuse_other_origin(str(request.url))

    return httpx.AsyncClient(
        headers=headers,
        timeout=httpx.Timeout(_CONNECT_S, read=frames.SILENCE_LIMIT_S),
        verify=ssl.create_default_context(),
        trust_env=not session.endpoint.is_loopback,
        follow_redirects=True,
        event_hooks={"request": [check_origin]},
    )


async def _listen_to_all(client: httpx.AsyncClient, session: Session) -> bool:
    """Listen until any one ends. Give True if they are to be opened again at once, for a replay."""
    session.wants_replay.clear()
    is_open = asyncio.Event()
    async with asyncio.TaskGroup() as group:
        state = group.create_task(_fetch_state(client, session, is_open))
        readers = [
            group.create_task(_listen_to(client, session, stream, is_open, state))
            for stream in range(len(session.endpoint.streams))
        ]
        restart = group.create_task(session.wants_replay.wait())
        await asyncio.wait([*readers, restart], return_when=asyncio.FIRST_COMPLETED)
        if not restart.done():
            # A server that closes them all leaves something to read in each.
            await asyncio.wait(readers, timeout=_GRACE_S)
        wants_replay = restart.done()
        for task in (*readers, state, restart):
            task.cancel()
    return wants_replay


async def _listen_to(
    client: httpx.AsyncClient,
    session: Session,
    stream: int,
    is_open: asyncio.Event,
    state: asyncio.Task[None],
) -> None:
    categories = ",".join(session.endpoint.streams[stream])
    url = _url(session, session.endpoint.url.path, ("categories", categories))
    while True:
        headers = {"Accept": "text/event-stream"}
        if (last := session.resume_from(stream)) is not None:
            headers["Last-Event-ID"] = str(last)
        async with client.stream("GET", url, headers=headers) as response:
            if (status := response.status_code) != 200:
                break
            is_open.set()
            await asyncio.wait([state], timeout=_GRACE_S)
            # A quiet category cannot be told from a dead link, so it is opened again.
            with contextlib.suppress(httpx.ReadTimeout):
                await _read(session, stream, response)
                return
    if stream == 0 or status not in _BAD_CATEGORY:
        raise BardoError(f"the runtime answers HTTP {status}")
    session.logger.tell(categories, "warning", "not served", categories=categories, status=status)
    await asyncio.Future()


def _url(session: Session, path: str, *more: tuple[str, str]) -> str:
    url = session.endpoint.url
    kept = [pair for pair in url.query.split("&") if pair and not pair.startswith("categories=")]
    query = "&".join(filter(None, [*kept, urlencode(more, safe=",")]))
    return url._replace(netloc=url.netloc.rpartition("@")[2], path=path, query=query).geturl()


async def _read(session: Session, stream: int, response: httpx.Response) -> None:
    bounded = _Bounded(response)
    last_id = ""
    response.encoding = "utf-8-sig"
    try:
        async for event in EventSource(response).aiter_sse():
            # An event with no id of its own repeats the one before.
            id = event.id * (event.id != last_id)
            last_id = event.id
            bounded.unparsed = 0
            await session.hear(event.data.encode(), stream, event.event, id)
    except frames.FrameTooLarge:
        session.pass_over(stream)
        raise


async def _fetch_state(client: httpx.AsyncClient, session: Session, after: asyncio.Event) -> None:
    """The stream has no opening snapshot, and a mood is sent only when it changes."""
    folder, _, leaf = session.endpoint.url.path.rstrip("/").rpartition("/")
    if leaf != "events":
        return
    url = _url(session, f"{folder}/state")
    await after.wait()
    try:
        async with client.stream("GET", url, headers={"Accept": "application/json"}) as response:
            kind = response.headers.get("Content-Type", "")
            if response.status_code != 200 or "json" not in kind:
                raise BardoError(f"HTTP {response.status_code} {kind}")
            _Bounded(response)
            await session.hear(await response.aread())
    except (BardoError, httpx.HTTPError, frames.FrameTooLarge) as error:
        cause = session.access.clean_message(str(error) or type(error).__name__)
        session.logger.tell("snapshot", "info", "no opening snapshot", cause=cause)
