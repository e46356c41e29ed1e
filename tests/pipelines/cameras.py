"""Programs that keep running while a test looks on, and RTSP cameras on loopback."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import support

PASSWORD, ESCAPED_PASSWORD = "se:cr@et !", "se%3Acr%40et%20%21"
H264 = (
    "videoconvert ! openh264enc gop-size=5 rate-control=off qp-min=10 qp-max=10"
    " ! rtph264pay name=pay0 config-interval=-1"
)
JPEG = "videoconvert ! video/x-raw,format=I420,colorimetry=1:4:7:1 ! jpegenc ! rtpjpegpay name=pay0"
PATIENCE = 120
CUDAVISION = sys.executable, "-m", "cudavision"
WITH_WEBCAM = sys.executable, Path(__file__).with_name("with_webcam.py")


def usual_codec():
    """conda-forge's GStreamer has no H.264 decoder."""
    found = support.run(["gst-inspect-1.0", "--exists", "avdec_h264"], ok=None).returncode == 0
    return H264 if found else JPEG


def picture(pattern, size=(160, 120), rate=10):
    return (
        f"videotestsrc is-live=true {pattern}"
        f" ! video/x-raw,format=RGB,width={size[0]},height={size[1]},framerate={rate}/1"
    )


class Program(subprocess.Popen):
    def __init__(self, command, env, cwd=None):
        self.logs = [tempfile.TemporaryFile() for _ in range(2)]
        super().__init__(
            command, env={**os.environ, **env}, cwd=cwd, stdout=self.logs[0], stderr=self.logs[1]
        )

    def printed(self, stream=0):
        return os.pread(self.logs[stream].fileno(), 1 << 20, 0).decode()

    def everything(self):
        return self.printed() + self.printed(1)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert self.poll() is None and time.monotonic() < deadline, self.everything()
            time.sleep(0.05)
        return found

    def interrupt(self, number=signal.SIGINT):
        self.send_signal(number)
        assert self.wait(PATIENCE) == 0, self.everything()
        assert "Traceback" not in self.everything()

    def __exit__(self, *_):
        self.kill()
        self.wait()


def application(*command, env=None, cwd=None):
    environment = {**support.sanitizer_environment(), **support.python_environment(), **(env or {})}
    # Straight to loopback, whatever proxy the system has.
    return Program(command, {**environment, "GIO_USE_PROXY_RESOLVER": "dummy"}, cwd)


@contextlib.contextmanager
def server(mounts, port=0):
    """It runs on the system's GStreamer, which has the server and an H.264 encoder."""
    script = Path(__file__).with_name("rtsp_server.py")
    arguments = [text for mount in mounts.items() for text in mount]
    environment = {
        "GST_REGISTRY": str(support.BUILD / "server-registry.bin"),
        "GST_PLUGIN_PATH": "",
        "G_DEBUG": "",
    }
    with Program([sys.executable, script, str(port), PASSWORD, *arguments], environment) as running:
        running.port = int(running.wait_until(running.printed))
        running.url = f"rtsp://127.0.0.1:{running.port}"
        yield running
