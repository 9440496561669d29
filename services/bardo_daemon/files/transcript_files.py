"""Transcripts are found among the files of a folder, and beside the transcript of their parent."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from bardo_daemon.files.event_splitting import read_records
from bardo_daemon.transcripts.reader import Heading, TranscriptReader
from bardo_proto.errors import BardoError

_PACKINGS = (".gz", ".zst", ".xz", ".bz2")


def unpacked_name(name: str) -> str:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - a Path costs more than the walk itself
    return stem if suffix in _PACKINGS else name


def may_be_transcript(path: str) -> bool:
    return unpacked_name(path).endswith((".jsonl", ".json"))


def candidates_in(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from (f"{parent}/{name}" for name in names if may_be_transcript(name))


def heading_of(path: Path) -> Heading | None:
    """Give None for a file that is no transcript, or that has no conversation yet."""
    reader = TranscriptReader(path)
    if path.is_file():
        with path.open("rb") as file:
            for _, raw in read_records(file, lambda *_: None):
                reader.read(raw)
                if reader.heading or reader.is_no_transcript:
                    break
    return reader.heading


def with_transcripts(path: Path) -> Iterator[Path]:
    """Give a folder's transcripts or, for a file, itself and those of its sub-agents."""
    if path.is_dir():
        if not (found := _transcripts_in(path)):
            raise BardoError(f"{path} holds no transcript of Claude Code, Codex CLI or Gemini CLI")
        yield from found
        return
    yield path
    if may_be_transcript(path.name):
        with contextlib.suppress(OSError):  # opening it will say why
            yield from _sub_agents_of(path)


def _sub_agents_of(path: Path) -> Iterator[Path]:
    if (heading := heading_of(path)) is None or heading.speaker.agent:
        return
    session = heading.speaker.session
    for name in {Path(unpacked_name(path.name)).stem, Path(session).name} - {"", ".."}:
        yield from _transcripts_in(path.parent / name, session)


def _transcripts_in(folder: Path, session: str | None = None) -> list[Path]:
    """A fork comes after its parent, so that what they share is counted as the parent's."""
    found = []
    for path in map(Path, candidates_in(folder)):
        heading = heading_of(path)
        if heading and (
            session is None or (heading.speaker.agent and heading.speaker.session == session)
        ):
            found.append((heading.is_fork, path.stat().st_mtime, path))
    return [path for *_, path in sorted(found)]
