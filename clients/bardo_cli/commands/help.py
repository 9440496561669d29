"""This command prints the help of another."""

import click


@click.command("help")
@click.argument("names", metavar="[COMMAND]", nargs=-1)
@click.pass_context
def help_command(context: click.Context, names: tuple[str, ...]) -> None:
    """List the commands, or explain one of them."""
    found = context.find_root()
    for name in names:
        group = found.command
        command = group.get_command(found, name) if isinstance(group, click.Group) else None
        if command is None:
            raise click.UsageError(f"no command is called {name}: `bardo help` lists them")
        found = click.Context(command, found, name)
    click.echo(found.get_help())
