"""The `xlfuncs` command. Each module here adds its subcommands, and imports their work late."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeAlias

from xlfuncs import __version__
from xlfuncs.core.errors import XlfuncsError, explained

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


class Command(argparse.ArgumentParser):
    """With `options_from`, that module adds its options, and only if it is the command to run."""

    def __init__(self, options_from: str = "", **arguments: Any) -> None:
        super().__init__(**arguments)
        self._options_from = options_from

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._options_from:
            import_module(f"{__name__}.{self._options_from}").add_options(self)
        return super().parse_known_args(args, namespace)


Commands: TypeAlias = "argparse._SubParsersAction[Command]"


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit 0 on success, 1 if a formula or a check failed, and 2 if the work could not be done."""
    # Or Python spends a tenth of a second looking for garbage among its modules, and as it leaves.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = Command(
        prog="xlfuncs",
        description="Excel formulas: is this difference real, and what drove this change?",
    )
    parser.add_argument("--version", action="version", version=f"xlfuncs {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in iter_modules(__path__):
        if not module.name.startswith("_"):
            import_module(f"{__name__}.{module.name}").add_commands(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (XlfuncsError, OSError, MemoryError) as failure:
        print(f"xlfuncs: {explained(failure)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
