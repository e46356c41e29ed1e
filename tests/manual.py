"""The README and the pages under docs/, for the tests that hold them to the product."""

from support import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def table_rows(text, heading):
    """The cells of each row of the tables whose first column has that heading."""
    for block in text.split("\n\n"):
        if block.startswith(f"| {heading} |"):
            yield from (row.strip("| ").split(" | ") for row in block.splitlines()[2:])
