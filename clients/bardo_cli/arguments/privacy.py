"""What is kept out of a file that may be shared, and the options that change that."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bardo_cli.arguments.ranges import with_progress
from bardo_cli.output.printing import counted, warn
from bardo_proto import wire
from bardo_proto.errors import BardoError

if TYPE_CHECKING:
    from bardo_daemon.share.log_range import LogRange
    from bardo_daemon.share.patterns import Patterns
    from bardo_daemon.share.redact import Redactor

_F = TypeVar("_F", bound=Callable[..., Any])

history = click.option(
    "--with-history",
    is_flag=True,
    help="Also hold text from before the range, and Golems that are quiet in it.",
)


def masking(command: _F) -> _F:
    keep = "Do not mask API keys, tokens, private keys and passwords."
    redact = "Replace what this regular expression matches. May be repeated."
    command = click.option("--keep-credentials", is_flag=True, help=keep)(command)
    return click.option("--redact", "patterns", multiple=True, metavar="PATTERN", help=redact)(
        command
    )


@dataclass(frozen=True)
class Privacy:
    """This says what is kept out of a file that may be shared."""

    patterns: tuple[str, ...]
    keep_credentials: bool
    with_history: bool = True

    def compiled(self) -> "Patterns":
        from bardo_daemon.share.patterns import Patterns

        return Patterns(self.patterns, with_credentials=not self.keep_credentials)

    def narrowed(self, cut: "LogRange") -> "LogRange":
        """Leave out the Golems that have no event in the range, unless there is only one."""
        if self.with_history or len(cut.golems) == 1:
            return cut
        if not (present := [golem for golem in cut.golems if cut.has_events_of(golem)]):
            raise BardoError("the range is empty: no event falls in it")
        return dataclasses.replace(cut, golems=present)

    def items_of(self, cut: "LogRange", doing: str) -> Iterator[wire.Item]:
        """Show the progress, and at the end say what was masked."""
        items = cut.items()
        if not self.with_history:
            from bardo_daemon.share.earlier_text_removal import Withholder

            items = map(Withholder(with_progress(cut.items(), cut, "Reading")).withhold, items)
        if self.keep_credentials and not self.patterns:
            yield from with_progress(items, cut, doing)
            return
        redactor = self.redactor_for(cut)
        yield from with_progress(map(redactor.redact, items), cut, doing)
        tell_of_redaction(redactor)

    def redactor_for(self, cut: "LogRange") -> "Redactor":
        from bardo_daemon.share.redact import Redactor

        redactor = Redactor(self.compiled())
        redactor.survey(cut, lambda part: with_progress(part.items(), part, "Searching"))
        return redactor


def tell_of_redaction(redactor: "Redactor") -> None:
    if redactor.undated:
        warn(f"warning: --redact took the timestamp out of {counted(redactor.undated, 'event')}")
    if emptied := ", ".join(sorted(redactor.openings.emptied_senses)):
        warn(f"warning: --redact emptied some of the signals' earlier inputs: {emptied}")
    tell_of_matches(redactor.patterns)


def tell_of_matches(patterns: "Patterns") -> None:
    for pattern, hits in patterns.hits.items():
        if not hits:
            warn(f"warning: --redact {pattern} matched nothing")
    if patterns.hits:
        warn(f"redacted {counted(patterns.replaced, 'match', 'matches')}")
    if patterns.credentials:
        warn(f"masked {counted(patterns.credentials, 'credential')}; --keep-credentials keeps them")
