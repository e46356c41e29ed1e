"""This build's interface as lines of words. As a program, it prints them as a release's record."""

import itertools
import json
import os
import re
import tempfile

from support import BUILD, ROOT, read_results, run

HEADING = """\
# A released interface, as tests/released/record printed it. Later releases only add to it.
# A line starts with its subject. Words joined by | are each true, in every combination.
# A range a..b may widen. The field "mean" with "NV12:y" is y-mean in NV12."""

TOOLS = "python/cudavision/_tools"
# The options are read from the sources: most scripts need more than a bundle has to print --help.
OPTION_SOURCES = {
    "pipelines/live": [f"{TOOLS}/live.py", f"{TOOLS}/camera.py", f"{TOOLS}/elements.py"],
    "pipelines/watch": [f"{TOOLS}/watch.py", f"{TOOLS}/camera.py"],
    "tests/benchmark/run": ["tests/benchmark/measure.py", "tests/benchmark/report.py"],
    "tests/run": ["tests/conftest.py"],
}


def interface(*arguments):
    return run([BUILD / "tests/released/interface", *arguments]).stdout.splitlines()


def json_type(value):
    if isinstance(value, list):
        return f"array({json_type(value[0]) if value else ''})"
    # A double that is whole reads as an int, and one that is not finite as null.
    return "number" if type(value) in (int, float, type(None)) else type(value).__name__


def fields(element, setting, format, has_reference):
    # Noise has corners, and no fringes, for which cudaftp adds a field. MS-SSIM needs this size.
    caps = f"video/x-raw,format={format},width=352,height=352"
    source = f"videotestsrc num-buffers=1 pattern=snow ! {caps}"
    with tempfile.NamedTemporaryFile() as file:
        printed = interface(
            "results",
            f"{source} ! {element} name=subject backend=cpu location={file.name} {setting}"
            " ! fakesink name=sink" + (f" {source} ! subject.reference" if has_reference else ""),
        )
        (result,) = read_results(file.name)
    printed += [f"json {name} {json_type(value)}" for name, value in result.items()]
    for route, name, kind in map(str.split, printed):
        channel, name = re.fullmatch("(?:([yuvrgb])-)?(.*)", name).groups()
        where = f"{format}:{channel}" if channel else format
        # A structure's name shows only if it is not the element's, so that elements share lines.
        yield f"field {name} {setting} {where} {route.removesuffix(':' + element)}={kind}"


def element_facts(element):
    lines = interface("element", element)
    text = "\n".join(lines)
    if "property post-messages " in text:
        settings = [f"measure={nick}" for nick in re.findall("values measure (.*)=", text)] or [""]
        for setting, format in itertools.product(settings, ["NV12", "RGB", "GRAY8"]):
            lines += fields(element, setting, format, "pad reference " in text)
    return lines


def library_facts():
    return interface("library", BUILD / "gst/api/libgstcudavision-1.0.so.0")


def installation_facts():
    for path in json.loads((BUILD / "meson-info/intro-installed.json").read_text()).values():
        if found := re.search(r"gstreamer-1\.0/.*\.h$|pkgconfig/.*\.pc$", path):
            yield f"file {found[0]}"


def script_facts():
    for pattern in "pipelines/*", "tools/*", "tests/run", "tests/benchmark/run":
        for path in ROOT.glob(pattern):
            name = str(path.relative_to(ROOT))
            if not path.is_file() or path.name == "meson.build":
                continue
            yield f"file {name} exists" + "|executable" * os.access(path, os.X_OK)
            sources = [path, *(ROOT / source for source in OPTION_SOURCES.get(name, []))]
            text = "".join(source.read_text("utf-8", "replace") for source in sources)
            options = re.findall(r'\badd\w*\(\s*"(--[\w-]+)"', text) if sources[1:] else []
            variables = re.findall(r'"\$\{([A-Z_]+):=', text)
            yield from (f"file {name} {word}" for word in options + variables)


OTHERS = {"library": library_facts, "installation": installation_facts, "scripts": script_facts}


def expand(lines):
    """Each single fact in the lines, as a tuple of words."""
    for line in lines:
        yield from itertools.product(*(word.split("|") for word in line.split()))


def facts_of(subject):
    lines = OTHERS[subject]() if subject in OTHERS else element_facts(subject)
    return list(expand(f"{subject} {line}" for line in lines))


def fold(facts):
    """The reverse of expand. Second and third words stay apart, so a line is about one thing."""
    for column in *range(max(map(len, facts)) - 1, 2, -1), 0:
        groups = {}
        for fact in dict.fromkeys(facts):
            rest = fact[:column], fact[column + 1 :], column < len(fact)
            groups.setdefault(rest, []).extend(fact[column : column + 1])
        facts = [(*a, "|".join(words), *b) if words else a for (a, b, _), words in groups.items()]
    return sorted(map(" ".join, facts))


if __name__ == "__main__":
    plugin = run(["gst-inspect-1.0", "cudavision"], env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout
    subjects = [*sorted(re.findall(r"(?m)^  (\w+): ", plugin)), *OTHERS]
    print(HEADING, *fold([fact for subject in subjects for fact in facts_of(subject)]), sep="\n")
