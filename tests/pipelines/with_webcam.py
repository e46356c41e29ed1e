"""Runs pipelines/live.py with a stand-in for v4l2src, whose colour tells which format was chosen.

with_webcam.py LIVE_ARGUMENT...
"""

import camera
import live

SOURCE = "videotestsrc is-live=true pattern=solid-color foreground-color={} ! video/x-raw,{}"
STAND_INS = {
    "yuy2": SOURCE.format(0xFFC04020, "format=YUY2,framerate=10/1"),
    "mjpeg": SOURCE.format(0xFF2040C0, "format=RGB,framerate=10/1") + " ! jpegenc",
}
# The real element is still there to be given the device, but it is never started.
for format, stand_in in STAND_INS.items():
    camera.WEBCAM[format] = camera.WEBCAM[format].replace(
        "name=camera", f"name=camera {stand_in} ! identity"
    )
new_source = camera.Camera.new_source


def without_the_device(self):
    source = new_source(self)
    source.remove(source.get_by_name("camera"))
    return source


camera.Camera.new_source = without_the_device
live.main()
