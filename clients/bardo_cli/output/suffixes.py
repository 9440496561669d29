"""A command obeys its output's suffix, or refuses it."""

from collections.abc import Mapping
from pathlib import Path

from bardo_proto.errors import BardoError

# Other contents under one of these names would only be found out by whoever it was sent to.
_MEANINGFUL = {"txt", "md", "markdown", "html", "htm", "json", "jsonl", "ndjson", "csv", "xml"}
_MEANINGFUL |= {"pdf", "docx", "xlsx", "yaml", "yml", "cast", "bardo", "ans", "ansi"}
_MEANINGFUL |= {"png", "apng", "jpg", "jpeg", "gif", "svg", "webp", "bmp", "mp4", "mov", "webm"}
_MEANINGFUL |= {"gz", "bz2", "xz", "zst", "zip", "tar"}


def form_for(output: Path | None, suffixes: Mapping[str, str], asked: str | None = None) -> str:
    """Choose a form. Each has its suffixes in a string, and the first is the default."""
    suffix = output.suffix.lower()[1:] if output else ""
    fitting = [form for form, own in suffixes.items() if suffix in own.split()]
    if suffix not in _MEANINGFUL:
        return asked or next(iter(suffixes))
    if not fitting:
        known = ", ".join(dict.fromkeys(f".{own.split()[0]}" for own in suffixes.values()))
        raise BardoError(f"this command writes {known}, but not .{suffix}")
    if asked and asked not in fitting:
        raise BardoError(
            f"{output} would not hold {asked}: end it in .{suffixes[asked].split()[0]}"
        )
    return asked or fitting[0]
