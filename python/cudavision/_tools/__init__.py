"""Tools that filter, compare and watch pictures and video, and scan surfaces, on the GPU."""

import argparse
import contextlib
import importlib
import io
import json
import os
import sys
from typing import NoReturn

from .runner import Failure
from .signals import end_on_signals

# Each is a module with add_arguments(parser), and run(options), which returns the exit status.
# One with parse_arguments(parser, arguments) reads its arguments itself.
TOOLS = ["quality", "inspect", "filter", "live", "watch", "scan", "batch", "batch-job", "doctor"]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Status 2 is for a result, such as a part that fails its inspection."""
        self.print_usage(sys.stderr)
        self.exit(1, f"{self.prog}: {message}\n")


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("cudavision", description=__doc__)
    tools = parser.add_subparsers(required=True, metavar="TOOL")
    for name in TOOLS:
        module = importlib.import_module(f".{name.replace('-', '_')}", __name__)
        summary = (module.__doc__ or "").partition("\n")[0]
        tool = tools.add_parser(name, help=summary, description=module.__doc__)
        tool.add_argument("--json", action="store_true", help="print the result as JSON")
        tool.set_defaults(run=module.run)
        module.add_arguments(tool)
        if arguments[:1] == [name] and hasattr(module, "parse_arguments"):
            options: argparse.Namespace = module.parse_arguments(tool, arguments[1:])
            return options
    return parser.parse_args(arguments)


def run_tool() -> NoReturn:
    """Ends in SystemExit."""
    # A file's name need not be UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")
    options = parse_arguments(sys.argv[1:])
    end_on_signals()
    try:
        status = options.run(options)
        sys.stdout.flush()
    except (Failure, ImportError, OSError) as error:
        if options.json:
            print(json.dumps({"error": str(error)}))
        sys.exit(str(error))
    sys.exit(status)


def main() -> NoReturn:
    """Leaves out the libraries' exit handlers. NVIDIA's drivers crash in theirs if a thread still
    runs, such as that of an element which has stalled. The tool has closed its files by then."""
    try:
        run_tool()
    except SystemExit as end:
        status = end.code or 0
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    with contextlib.suppress(OSError):
        print(f"{status}\n" if isinstance(status, str) else "", end="", file=sys.stderr, flush=True)
    os._exit(status if isinstance(status, int) else 1)
