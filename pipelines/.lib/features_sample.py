"""Writes the demo's clip, and a wheel of its car as it looks without the fog."""

import sys
from pathlib import Path

import demo_clip


def main(video: Path, template: Path) -> None:
    demo_clip.write(video)
    street = demo_clip.draw_street()
    demo_clip.draw_car(street, 0)
    street.crop((14, 296, 47, 329)).save(template)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
