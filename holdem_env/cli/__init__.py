"""The `holdem` command, a file per subcommand."""

from holdem_env.cli.app import main

__all__ = ["main"]
