"""Finding secrets in one piece of text, and blotting them out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from bardo_daemon.common.credential_masking import find_credentials
from bardo_proto.errors import BardoError

# A shorter beginning of a match is more likely to be chance than a secret.
_SHORTEST_STUB = 4
_PATIENCE_S = 10.0
_BREAKS = regex.compile(r"(?<!\\)((?:\\\\)*)(?:\\[nrt]|[\n\r\t])")


class SecretMatch(NamedTuple):
    """A match is the place of a secret in one text."""

    start: int
    end: int
    # This is None for a credential of a known shape.
    pattern: str | None
    # All that was matched; None where this only carries on a match from an earlier token.
    secret: str | None


class Patterns:
    """These find secrets in a text, blot them out, and count them."""

    def __init__(self, written: Sequence[str], with_credentials: bool = False) -> None:
        self.with_credentials = with_credentials
        # These count what the patterns matched, and what only the known shapes did.
        self.replaced = self.credentials = 0
        # This counts every piece that was blotted, even one that only carries a match on.
        self.matches = 0
        self.hits = Counter(dict.fromkeys(written, 0))
        self._marks: dict[str, str] = {}
        self._exact = [(text, _compiled(text)) for text in self.hits]
        # The fold turns line breaks into spaces, and puts labels into one case.
        spaced = [(text, _BREAKS.sub(r"\1\\s", text)) for text in self.hits]
        self._spaced = [*self._exact, *((text, _compiled(s)) for text, s in spaced if s != text)]
        self._caseless = [(text, _compiled(p.pattern, regex.I)) for text, p in self._spaced]

    def find(self, text: str, unfinished: bool = False) -> list[SecretMatch]:
        """In an `unfinished` text, a match that would have gone on past the end counts too."""
        return [*_search(self._exact, text, unfinished), *self._credentials(text, unfinished)]

    def find_folded(self, text: str) -> list[SecretMatch]:
        """Search in a text that the fold may have shortened, respaced or put into one case."""
        has_one_case = text in (text.lower(), text.upper())
        patterns = self._caseless if has_one_case else self._spaced
        found = [*_search(patterns, text, False), *self._credentials(text, False, has_one_case)]
        for cut in regex.finditer("…", text):
            found += _search(patterns, text[: cut.start()], True)
        return found

    def blot(self, text: str, found: Iterable[SecretMatch]) -> str:
        """Different secrets get different marks, so names and ids that differed still do."""
        parts = []
        done = 0
        for find in sorted(found, key=lambda f: (f.start, f.secret is not None, -f.end)):
            self.matches += 1
            if find.pattern is not None:
                self.hits[find.pattern] += 1
            if find.start >= done:
                parts.append(text[done : find.start])
                if find.secret is not None:
                    parts.append(self._mark(find.secret))
                    self.replaced += find.pattern is not None
                    self.credentials += find.pattern is None
            done = max(done, find.end)
        return "".join([*parts, text[done:]])

    def _credentials(
        self, text: str, unfinished: bool, any_case: bool = False
    ) -> list[SecretMatch]:
        spans = find_credentials(text, unfinished, any_case) if self.with_credentials else []
        return [SecretMatch(start, end, None, text[start:end]) for start, end in spans]

    def _mark(self, secret: str) -> str:
        number = f" {len(self._marks) + 1}" if self._marks else ""
        return self._marks.setdefault(secret, f"[redacted{number}]")


def _compiled(text: str, flags: int = 0) -> regex.Pattern[str]:
    try:
        return regex.compile(text, flags)
    except (regex.error, ValueError, RecursionError) as error:
        raise BardoError(f"--redact {text} is not a regular expression: {error}") from None


def _search(
    patterns: list[tuple[str, regex.Pattern[str]]], text: str, unfinished: bool
) -> Iterator[SecretMatch]:
    for written, pattern in patterns:
        try:
            for found in pattern.finditer(text, partial=unfinished, timeout=_PATIENCE_S):
                if len(found[0]) >= (_SHORTEST_STUB if found.partial else 1):
                    yield SecretMatch(*found.span(), written, found[0])
        except TimeoutError:
            raise BardoError(f"--redact {written} takes too long: simplify it") from None
