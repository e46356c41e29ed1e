"""Prints the tables of one or more runs, and writes them and the chart into the manual."""

import argparse
import functools
import json
import sys
from pathlib import Path

import chart
import tables
import targets
from results import Results

PAGES = "performance.md", "benchmarks.md"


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
    for measured, wanted, find in (
        (results.kernels or results.opencv, targets.KERNELS, results.kernel),
        *(
            (vars(results)[part], wanted, functools.partial(results.queued, part))
            for part, wanted in targets.QUEUED.items()
        ),
    ):
        for target in wanted:
            if measured and not find(target.name, target.size):
                yield f'there is no row "{target.name}" at {target.size}'
    for row in results.pipelines.values():
        if other := targets.departures(row):
            yield f"{row['case']} ran with {', '.join(other)}"


def replace_tables(pages, made):
    """Puts each table into the page that has its marker. `pages` maps paths to their texts."""
    pages = dict(pages)
    for marker, text in made.items():
        start = f"<!-- {marker} -->\n"
        path = next((path for path, page in pages.items() if start in page), None)
        before, _, rest = pages.get(path, "").partition(start)
        old, end, after = rest.partition("<!-- end -->\n")
        if not end or "<!--" in old:
            sys.exit(f"The manual lacks <!-- {marker} --> or the <!-- end --> after it")
        pages[path] = f"{before}{start}\n{text}\n\n{end}{after}"
    return pages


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
    paths = [options.docs / name for name in PAGES]
    missing = [f"there is no {path}" for path in paths if not path.is_file()]
    if reasons := [*objections(results), *missing]:
        sys.exit(f"The manual was left as it is: {'; '.join(reasons)}")
    pages = {path: path.read_text(encoding="utf-8") for path in paths}
    for path, page in replace_tables(pages, made).items():
        path.write_text(page, encoding="utf-8")
    if results.kernels:
        chart.draw(results, options.docs / "pictures/speed.svg")


if __name__ == "__main__":
    main()
