"""Imitates the part of Hermes that penta's plugin uses.

Usage: fake_hermes.py PLUGIN [COMMAND ARGUMENT...]

With no command, the script fires the events that it reads from stdin, and prints the
plugin's answers."""

import json
import runpy
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable


class Hermes:
    def __init__(self) -> None:
        self.hooks: dict[str, Callable[..., object]] = {}
        self.parser = ArgumentParser()
        self.commands = self.parser.add_subparsers()

    def register_hook(self, name: str, callback: Callable[..., object]) -> None:
        self.hooks[name] = callback

    def register_cli_command(
        self,
        name: str,
        summary: str,
        set_up: Callable[[ArgumentParser], None],
        handle: Callable[[Namespace], None],
    ) -> None:
        assert name != "memory", "Hermes has a command of that name"
        command = self.commands.add_parser(name, help=summary)
        set_up(command)
        command.set_defaults(func=handle)


host = Hermes()
runpy.run_path(sys.argv[1])["register"](host)
if sys.argv[2:]:
    given = host.parser.parse_args(sys.argv[2:])
    given.func(given)
else:
    # The real Hermes also passes arguments that are not JSON, as `agent` is here.
    events = json.load(sys.stdin)
    print(json.dumps([host.hooks[name](**fields, agent=host) for name, fields in events]))
