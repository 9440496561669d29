"""Finding a command without importing every other."""

import importlib
import pkgutil

import click

from bardo_cli import commands
from bardo_cli.command_groups import EXAMPLES, summary_of

_NAME_COLUMNS = 8
_SHARED = {"watch_and_replay": 0, "state_and_frame": 1, "runs": 2, "simulate": 3}


class CommandGroup(click.Group):
    """The group has every command in `commands`, whose modules it imports only as needed."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # Likeliest first: a module of that name, and then those that hold several commands.
        for module in sorted(_modules(), key=lambda name: (name != cmd_name, _SHARED.get(name, 9))):
            if cmd_name not in self.commands:
                self._load(module)
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        for module in _modules():
            self._load(module)
        return super().list_commands(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.list_commands(ctx)
        for job, examples in EXAMPLES.items():
            rows = []
            for name, example in examples.items():
                rows += [(name, summary_of(self.commands[name].help)), ("", f"$ {example}")]
            with formatter.section(job):
                formatter.write_dl([(name.ljust(_NAME_COLUMNS), words) for name, words in rows])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first, since the options are only those of the viewer."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def _load(self, module: str) -> None:
        for found in vars(importlib.import_module(f"{commands.__name__}.{module}")).values():
            if isinstance(found, click.Command) and found.name:
                self.add_command(found)
                examples = (one[found.name] for one in EXAMPLES.values() if found.name in one)
                found.epilog = next((f"Example: {example}" for example in examples), None)


def _modules() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(commands.__path__)]
