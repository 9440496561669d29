"""Starting quickly."""

import contextlib
import gc
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Iterator

import click

from bardo_cli import commands

# Taken before `main` changes it for our own sake.
GIVEN_ENVIRONMENT = dict(os.environ)
_SHARED = {"view": 0, "inspect": 1, "simulate": 2}


@contextlib.contextmanager
def lasting() -> Iterator[None]:
    """What is made here stays until the end, so the collector need never look through it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def forgo_openssl() -> None:
    """For a process that only views. asyncio and wcwidth load it where they can, and it is 5 MB."""
    if importlib.util.find_spec("_md5"):  # some builds of Python have no hashes of their own
        for name in ("ssl", "_hashlib"):
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]


class Commands(click.Group):
    """Every command in the modules of `commands`, which are imported only as they are needed."""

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

    def _load(self, module: str) -> None:
        for found in vars(importlib.import_module(f"{commands.__name__}.{module}")).values():
            if isinstance(found, click.Command):
                self.add_command(found)


def _modules() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(commands.__path__)]
