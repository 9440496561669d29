"""Where a value comes from."""

import os
from pathlib import Path

import click
import msgspec

from bardo_cli.arguments import options
from bardo_cli.output.printing import print_json
from bardo_proto import wire
from bardo_proto.model.readings import READINGS
from bardo_proto.model.signals import SIGNALS
from bardo_proto.transport.client import expect
from bardo_proto.wire.typed_times import END, When

# UMAP's first run compiles for a minute or two.
_PATIENCE_S = 330.0


@click.command()
@click.argument("name", metavar="[SIGNAL]", required=False)
@options.logs
@options.at
@click.option("--page", is_flag=True, help="Add the tables and plots that a viewer shows.")
@options.golem
@options.connect
def explain(
    name: str | None,
    logs: tuple[Path, ...],
    at: When | None,
    page: bool,
    golem: str | None,
    connect: str | None,
) -> None:
    """Print a signal's value, its provenance and its working, as JSON.

    SIGNAL is a plain label, such as structure-change-rate or pleasure. Without one, all are listed.
    """
    from bardo_cli.arguments.logs import has_log, open_log

    if name and name not in (*SIGNALS, *READINGS) and (name == "-" or os.access(name, os.F_OK)):
        logs = (Path(name), *logs)
        name = None
    if name is None and not (logs or connect or has_log()):
        print_json([_about(one) for one in (*SIGNALS, *READINGS)])
        return
    with open_log(logs, golem, connect, _PATIENCE_S) as opened:
        chosen = opened.choose(golem)
        time = opened.time_of(at or END, chosen)

        def explained(link: str) -> dict[str, object]:
            query = wire.Explain(
                chosen.name, link, time, detail=bool(name), page=page or "/" in link
            )
            found = expect(wire.Explanation, opened.ask(query))
            left_out = {"m", "v", "id", *["page"] * (not query.page)}
            left_out |= set() if name else {"sources", "detail"}
            fields = msgspec.to_builtins(found)
            return _about(found.signal) | {k: v for k, v in fields.items() if k not in left_out}

        print_json(explained(name) if name else [*map(explained, (*SIGNALS, *READINGS))])


def _about(name: str) -> dict[str, object]:
    if signal := SIGNALS.get(name):
        return {"signal": name, "label": signal.label, "term": signal.term, "send": signal.send}
    return {"signal": name} | ({"send": READINGS[name].send} if name in READINGS else {})
