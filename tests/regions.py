"""Puts regions on frames and reads them back, with the test element in regions/addregions.c.

A region is (type, x, y, width, height), with or without a confidence after that.
"""

from support import BUILD, quote, read_results

# An option of gst-launch, which may stand anywhere in a pipeline, and more than once.
LOAD = f"--gst-plugin-load={BUILD}/tests/regions/libgstaddregions.so"


def add(*frames, kind="both", file=None):
    """An element that gives each frame its list of regions, and repeats the last list. `kind` is
    roi, object or both. Lists too long for a command line need a file to go through."""
    text = "|".join(";".join(",".join(map(str, region)) for region in each) for each in frames)
    if file:
        file.write_text(text, encoding="utf-8")
    source = f"file={file}" if file else f"regions={quote(text)}"
    return f"addregions {LOAD} as={kind} {source}"


def record(path):
    """An element that writes down the regions of each frame, for `recorded`."""
    return f"addregions {LOAD} location={path}"


def recorded(path, kind="roi"):
    """For each frame, the regions in one kind of meta, each with its confidence or None."""
    return [[tuple(region) for region in line[kind]] for line in read_results(path)]
