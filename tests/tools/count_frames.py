"""The least tool there can be, for the tests of what all tools share."""

import sys

from cudavision import _tools
from cudavision._tools import outputs, runner, videos


def add_arguments(parser):
    runner.add_job_arguments(parser)
    parser.add_argument("video")
    parser.add_argument("report")
    parser.add_argument("--through", default="identity")


def run(options):
    with outputs.output(options.report, "report", [options.video]) as report:
        description = f"queue name=in ! {options.through} ! cudastats location={report} ! fakesink"
        job = runner.Job(description, options, "Counting")
        job.feed(video := videos.Video(options.video), "in")
        job.run()
    runner.print_json({"frames": video.frames(), "ratio": [float("inf")]})
    return 0


sys.modules["cudavision._tools.count"] = sys.modules[__name__]
_tools.TOOLS[:] = ["count"]
_tools.main()
