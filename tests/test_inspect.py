"""What gst-inspect-1.0 says without a GPU: it is complete, and the manual agrees with it."""

import functools
import re

import pytest

from manual import PAGES, table_rows
from support import run

# Elements that add no property of ours to each of GStreamer's base classes.
RELATIVES = {
    "GstBaseTransform": "capsfilter",
    "GstBaseSrc": "filesrc",
    "GstAggregator": "mp4mux",
}
ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "GST_REGISTRY_UPDATE": "no",  # Other tests share the registry, and need the GPU's decoders.
    "LC_ALL": "C.UTF-8",
    "ASAN_OPTIONS": "detect_leaks=0",  # gst-inspect is not ours to keep free of leaks.
}


@functools.lru_cache
def inspect(name):
    done = run(["gst-inspect-1.0", name], env=ENVIRONMENT)
    assert not done.stderr
    return done.stdout


def all_properties(element):
    """Each one's description, and the lines below that."""
    section = inspect(element).split("Element Properties:")[1]
    found = re.findall(r"(?m)^  ([\w-]+) *: (.*)\n((?: {24}.*\n)+)", section)
    return {name: (description, details) for name, description, details in found}


def own_properties(element):
    (relative,) = (name for base, name in RELATIVES.items() if f"-{base}\n" in inspect(element))
    inherited = all_properties(relative)
    properties = {k: v for k, v in all_properties(element).items() if k not in inherited}
    assert properties
    return properties


def choices(details):
    return dict(re.findall(r"\(\w+\): (\S+) +- (.*)", details))


def default(details):
    """As the manual's tables write it, or None for a string, which they put in words."""
    number, nick = re.search(r'Default: +([^\s,]+)(?:, "(.*)")?', details).groups()
    return nick or (None if "String." in details else re.sub(r"\.0+$", "", number))


ELEMENTS = re.findall(r"(?m)^  (\w+): ", inspect("cudavision"))


def test_every_page_has_its_element():
    pages = [page for page in PAGES if re.match("docs/(cuda|fringe)", page)]
    assert pages == [f"docs/{element}.md" for element in sorted(ELEMENTS)]


@pytest.mark.parametrize("element", ELEMENTS)
def test_the_element_is_described(element):
    factory, _, rest = inspect(element).partition("Plugin Details:")
    details = dict(re.findall(r"(?m)^  (\S+) +(.*)", factory))
    assert details["Long-name"] and details["Author"]
    assert "Video" in details["Klass"].split("/")
    assert len(details["Description"].split()) >= 5
    assert ("memory:CUDAMemory" in rest) == element.startswith("cuda")


@pytest.mark.parametrize("element", ELEMENTS)
def test_every_property_and_choice_is_described(element):
    properties = own_properties(element)
    assert len({description for description, _ in properties.values()}) == len(properties)
    for name, (description, details) in properties.items():
        assert len(description.split()) >= 3 and not description[0].islower(), name
        assert "writable" not in details or "changeable" in details, name
        assert bool(choices(details)) == bool(re.search("Enum|Flags", details)), name
        # GStreamer describes the choices of its own types.
        for nick, meaning in choices(details).items() if '"GstVideo' not in details else ():
            assert meaning not in (nick, "(null)") and not meaning.startswith(
                ("GST_", "CUV_")
            ), name


@pytest.mark.parametrize("element", ELEMENTS)
def test_the_manual_has_every_property_with_its_choices_and_default(element):
    text = PAGES["docs/elements.md"] + "\n" + PAGES[f"docs/{element}.md"]
    defaults = {}
    for names, values, *_ in table_rows(text, "Property"):
        names, values = re.findall("`(.*?)`", names), values.replace("`", "").split(", ")
        defaults.update(zip(names, values * len(names)))

    for name, (_, details) in own_properties(element).items():
        assert name in defaults
        expected = default(details) if "writable" in details else "read-only"
        if "Flags" in details:
            assert set(defaults[name].split("+")) == set(expected.split("+")), name
        else:
            assert expected in (None, defaults[name]), name
        for nick in choices(details):
            assert f"`{nick}`" in text, name
