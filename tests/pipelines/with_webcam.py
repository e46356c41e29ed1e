"""Runs cudavision with stand-ins for cameras.

/dev/pattern/NAME shows that pattern of videotestsrc, and /dev/file/PATH plays a video, as a network
camera would. Any other device is a webcam whose colour tells which format was chosen.
"""

from cudavision import _tools
from cudavision._tools import camera, runner

PATTERN = "videotestsrc is-live=true pattern={} ! video/x-raw,format={},framerate=10/1"
WEBCAMS = {
    "yuy2": PATTERN.format("solid-color foreground-color=0xFFC04020", "YUY2"),
    "mjpeg": PATTERN.format("solid-color foreground-color=0xFF2040C0", "RGB") + " ! jpegenc",
}
connections = 0


def open_stand_in(where, options):
    global connections
    if where.startswith("/dev/file/"):
        path = where.removeprefix("/dev/file")
        elements = f'filesrc location="{path}" ! decodebin ! identity name=pace sleep-time=30000'
    else:
        stand_in = WEBCAMS[options.format]
        if where.startswith("/dev/pattern/"):
            stand_in = PATTERN.format(where.removeprefix("/dev/pattern/"), "YUY2")
        elements = camera.WEBCAM[options.format].format(size=options.size)
        elements = elements.replace("v4l2src name=camera", f"{stand_in} ! identity")
    source = runner.parse(f"bin.( {elements} ! {camera.SOURCE_END} )")
    # A camera's times go on when it comes back.
    if pace := source.get_by_name("pace"):
        pace.get_static_pad("src").set_offset(connections * 5 * 10**9)
        connections += 1
    return source


camera.open_source = open_stand_in
_tools.main()
