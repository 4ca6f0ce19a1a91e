"""As much of Hermes as its plugin sees. Usage: fake_hermes.py PLUGIN [COMMAND ARGUMENT...]

With no command, it fires the events on stdin, and prints the answers.
"""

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
    # Real arguments are not all JSON.
    events = json.load(sys.stdin)
    print(json.dumps([host.hooks[name](**fields, agent=host) for name, fields in events]))
