"""Checks that the sources include only downward. docs/architecture.md has the tiers.

python3 tools/tiers.py [ROOT]
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder may include those before it.
COMMON = ["support", "text", "pictures", "video", "device", "base"]

Include = tuple[Path, Path]


def includes(root: Path) -> Iterator[Include]:
    """Each source with each of our files that it includes, from the root."""
    for top in "kernels", "gst":
        for path in sorted((root / top).rglob("*")):
            if path.suffix not in (".c", ".h", ".cu", ".cuh"):
                continue
            for name in re.findall(r'(?m)^#\s*include "(.*)"', path.read_text(encoding="utf-8")):
                places = (folder / name for folder in (path.parent, root / "gst", root / "kernels"))
                if found := next(filter(Path.is_file, places), None):
                    yield path.relative_to(root), found.resolve().relative_to(root)


def tier(folder: Path) -> int:
    match folder.parts:
        case ("kernels", "core"):
            return 0
        case ("kernels", _):
            return 1
        case ("gst", "common", name) if name in COMMON:
            return 2 + COMMON.index(name)
        case ("gst",) | ("gst", _) if folder.name != "common":
            return 2 + len(COMMON)
    sys.exit(f"{folder}: tools/tiers.py has no tier for this folder")


def may_include(folder: Path, other: Path) -> bool:
    """An operation may use other operations, but a family of elements no other family."""
    return folder == other or tier(other) < tier(folder) or tier(other) == tier(folder) == 1


def circles(edges: list[Include]) -> Iterator[str]:
    graph: defaultdict[str, set[str]] = defaultdict(set)
    for source, header in edges:
        if source.parent != header.parent:
            graph[str(source.parent)].add(str(header.parent))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"These include each other in a circle: {' -> '.join(reversed(error.args[1]))}"


def problems(root: Path) -> Iterator[str]:
    edges = list(includes(root))
    for source, header in edges:
        if not may_include(source.parent, header.parent):
            yield f"{source} includes {header}, which is not below it"
    yield from circles(edges)


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(*sys.argv[1:2]).resolve())) or None)
