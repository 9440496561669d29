"""`bardo hook` runs inside an agent's turn, so it starts before anything else is imported."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from bardo_cli.hook import leave_hook

        flags = dict(zip(sys.argv[2::2], sys.argv[3::2], strict=False))
        leave_hook(flags.get("--client"), flags.get("--home"))
    else:
        from bardo_cli import main as commands

        commands.main()


if __name__ == "__main__":
    main()
