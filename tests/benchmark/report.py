"""Prints the tables of one or more runs, and writes them and the chart into the manual."""

import argparse
import json
import sys
from pathlib import Path

import chart
import tables
import targets
from results import Results


def load(paths):
    results = Results()
    for path in paths:
        try:
            results.add(json.loads(path.read_text(encoding="utf-8")))
        except OSError as error:
            sys.exit(f"{path}: {error.strerror}")
        except (ValueError, KeyError, TypeError) as error:
            sys.exit(f"{path} is not a result of tests/benchmark/run: {error!r}")
    return results


def objections(results):
    """The manual must not lose rows to a partial run, nor show another pipeline under our name."""
    if results.kernels or results.opencv:
        for target in targets.KERNELS:
            if not results.kernel(target.name, target.size):
                yield f'there is no row "{target.name}" at {target.size}'
    for row in results.pipelines.values():
        if other := targets.departures(row):
            yield f"{row['case']} ran with {', '.join(other)}"


def replace_tables(page, made):
    for marker, text in made.items():
        before, start, rest = page.partition(f"<!-- {marker} -->\n")
        _, end, after = rest.partition("<!-- end -->\n")
        if not end or "<!--" in rest[: rest.index(end)]:
            sys.exit(f"performance.md lacks <!-- {marker} --> or the <!-- end --> after it")
        page = f"{before}{start}\n{text}\n\n{end}{after}"
    return page


def main():
    parser = argparse.ArgumentParser(prog="tests/benchmark/run report", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="a later file's rows replace the same")
    parser.add_argument("--print-only", action="store_true", help="leave the manual as it is")
    docs = Path(__file__).resolve().parents[2] / "docs"
    parser.add_argument("--docs", type=Path, default=docs, help="the manual's folder (docs/)")
    options = parser.parse_args()

    results = load(options.files)
    made = tables.make_all(results)
    print(tables.as_text(made))
    if options.print_only:
        return
    page = options.docs / "performance.md"
    if reasons := list(objections(results)) + [f"there is no {page}"] * (not page.is_file()):
        sys.exit(f"The manual was left as it is: {'; '.join(reasons)}")
    page.write_text(replace_tables(page.read_text(encoding="utf-8"), made), encoding="utf-8")
    if results.kernels:
        chart.draw(results, options.docs / "pictures/speed.svg")


if __name__ == "__main__":
    main()
