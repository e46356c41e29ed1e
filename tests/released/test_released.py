"""Everything in the records of the releases is still true of this build."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from facts import expand, facts_of, fold

from support import IN_BUNDLE

RANGE = re.compile(r"(-?\d[\d.e+/-]*)\.\.(-?\d[\d.e+/-]*)")
# The first record lists every file in pipelines/. These were parts of its scripts, not commands,
# and have moved to pipelines/.lib/ or into the Python package.
MOVED = "camera.py demo.py demo_clip.py features_sample.py live.py picture.sh samples.py watch.py"
NO_INTERFACE = {("scripts", "file", f"pipelines/{name}", "exists") for name in MOVED.split()}
RECORDED = {
    fact: None
    for record in sorted(Path(__file__).parent.glob("*.txt"))
    for fact in expand(re.findall(r"(?m)^[^#\n].*", record.read_text()))
    if fact not in NO_INTERFACE
}
# A bundle has no Meson files to say what is installed.
SUBJECTS = {fact[0] for fact in RECORDED} - ({"installation"} if IN_BUNDLE else set())
assert SUBJECTS


def split_ranges(fact):
    text = " ".join(fact)
    return RANGE.sub("..", text), [tuple(map(Fraction, ends)) for ends in RANGE.findall(text)]


@pytest.mark.parametrize("subject", sorted(SUBJECTS))
def test_nothing_released_is_removed_or_changed(subject):
    offered = {}
    for text, ranges in map(split_ranges, facts_of(subject)):
        offered.setdefault(text, []).append(ranges)

    def holds(fact):
        text, released = split_ranges(fact)
        return any(
            all(low <= a and b <= high for (low, high), (a, b) in zip(ranges, released))
            for ranges in offered.get(text, [])
        )

    lost = [fact for fact in RECORDED if fact[0] == subject and not holds(fact)]
    assert not lost, "\n".join(["Released, and no longer true:", *fold(lost)])
