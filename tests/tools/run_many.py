"""Runs the command for each list of arguments in a JSON file, in one process."""

import contextlib
import io
import json
import sys
from pathlib import Path

from cudavision._tools import run_tool

results = []
for arguments in json.loads(Path(sys.argv[1]).read_text()):
    sys.argv[1:] = arguments
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as errors,
    ):
        try:
            run_tool()
        except SystemExit as end:
            status, cause = (1, end.code) if isinstance(end.code, str) else (end.code, "")
    results.append({"status": status, "out": out.getvalue(), "errors": errors.getvalue() + cause})
print(json.dumps(results))
