"""The `sbc-lab` command. Each subcommand is a module with `configure(parser)` and `run(args)`.

Those modules import what is heavy inside `run`, so that one command never pays for another.
"""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from sbc_lab import __version__
from sbc_lab.common.errors import InputError, LabError

COMMANDS = {
    "lab": "open the notebooks in JupyterLab",
    "solve": "solve a contest problem file",
    "predict": "predict the next word",
    "index": "index a text and save it in a folder",
    "find": "list where a phrase occurs",
    "trace": "find the passages of a file that a corpus holds",
    "build": "save a tree of some texts, to ask questions of",
    "ask": "answer questions about some texts",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _report(message: object) -> None:
    print("sbc-lab:", " ".join(str(message).splitlines()), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line. The status is 2 for bad input and 1 for any other failure."""
    argv = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    passed_on: list[str] = []
    if argv[:1] == ["lab"] and "--" in argv:
        argv, passed_on = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser = _Parser(prog="sbc-lab", description="Answer from a text through a small window.")
    parser.add_argument("--version", action="version", version=f"sbc-lab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name in argv[:1]:
            module = import_module(f"sbc_lab.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run, passed_on=passed_on)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _report(f"warning: {message}")
            args = parser.parse_args(argv)
            args.run(args)
            sys.stdout.flush()
    except LabError as error:
        _report(error)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        with suppress(OSError):  # or what is still unwritten would fail again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # which only says that `head` has enough
            _report(error)
            return 1
    return 0
