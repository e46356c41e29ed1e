"""Options whose values are elements in gst-launch syntax."""

import argparse

FILTERS = "cudamedian ! cudahisteq mode=clahe ! cudaconvolve filter=sharpen"


def chain(text: str) -> str:
    """Of a syntax error, GStreamer does not say where it is."""
    if not all(link.strip() for link in (text.split("!")[0], text.split("!")[-1])):
        raise argparse.ArgumentTypeError("must start and end with an element, such as identity")
    return text


def add_filters_argument(parser: argparse.ArgumentParser) -> None:
    help = f"in gst-launch syntax (default: {FILTERS})"
    parser.add_argument("--filters", type=chain, default=FILTERS, help=help)
