"""A cut or damaged video is status 1 with the cause, and a whole one never is."""

import json
import sys

import pytest
from encoding import LOSSY, SOURCE, ffmpeg, has_element, make

import support

__test__ = not support.IN_BUNDLE

# One process reads all the files of a test.
READ = """
import argparse, json, sys
from cudavision._tools import runner, videos

def read(path):
    try:
        job = runner.Job("fakesink name=end", argparse.Namespace(backend="cpu", timeout=5), path)
        job.feed(video := videos.Video(path), "end")
        job.run()
        return video.frames()
    except runner.Failure as failure:
        return str(failure)

print(json.dumps({path: read(path) for path in sys.argv[1:]}))
"""
H264 = has_element("avdec_h264")
COPY = "-c copy"
KINDS = {
    "front.mp4": f"{COPY} -movflags faststart",
    "end.mp4": COPY,
    "fragments.mp4": f"{COPY} -movflags empty_moov -frag_duration 300000",
    "plain.mkv": COPY,
    "live.mkv": f"{COPY} -live 1 -cluster_time_limit 300",
    "vp9.mp4": LOSSY,
    "plain.webm": LOSSY,
    "plain.ivf": LOSSY,
    "plain.y4m": "",
    "plain.avi": "-c:v mjpeg",
    "live.avi": "-c:v mjpeg -seekable 0",
    **({"plain.ts": COPY, "plain.m2ts": COPY} if H264 else {}),
}


def read(folder, names):
    command = [sys.executable, "-c", READ, *names]
    return json.loads(support.run(command, env=support.python_environment(), cwd=folder).stdout)


@pytest.fixture
def folder(tmp_path):
    make(tmp_path, SOURCE, {"source.mp4": "-c:v libx264 -g 15" if H264 else LOSSY})
    make(tmp_path, "-i source.mp4", KINDS)
    return tmp_path


def test_whole_files_give_all_their_frames(folder):
    with_sound = {
        f"sound.{kind}": f"-c:v copy -c:a {codec}"
        for kind, codec in [("mp4", "aac"), ("mkv", "flac"), *([("ts", "mp2")] * H264)]
    }
    make(folder, "-i source.mp4 -f lavfi -i sine=d=9", {**with_sound, "sound.avi": "-c:v mjpeg"})
    make(folder, "-i source.mp4", {"cover.png": "-frames 1"})
    covers = {
        "cover.mp4": "-map 0 -map 1 -c copy -disposition:v:1 attached_pic",
        "cover.mkv": "-map 0 -c copy -attach cover.png -metadata:s:t mimetype=image/png",
    }
    make(folder, "-i source.mp4 -i cover.png", covers)
    ffmpeg(folder, "-ss 0.2 -i source.mp4 -c copy edit.mp4")
    (folder / "trailer.mp4").write_bytes((folder / "end.mp4").read_bytes() + b"\1\2camera's notes")
    # GStreamer's live Matroska has clusters of unknown size, too.
    support.launch(
        "videotestsrc num-buffers=60 ! jpegenc ! matroskamux streamable=true"
        f" ! filesink location={folder}/stream.mkv",
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    names = [*KINDS, *with_sound, "sound.avi", *covers, "trailer.mp4", "stream.mkv"]
    if H264:
        make(folder, "-i source.mp4", {"raw.h264": COPY})
        ffmpeg(folder, "-i source.mp4 -c copy -f segment -segment_time 0.9 part%d.ts")
        parts = [path.read_bytes() for path in sorted(folder.glob("part*.ts"))]
        (folder / "joined.ts").write_bytes(b"".join(parts))
        names += ["raw.h264", "joined.ts"]
    assert read(folder, [*names, "edit.mp4"]) == {**dict.fromkeys(names, 60), "edit.mp4": 54}


def spoil(folder, change, ways):
    names = []
    for name in KINDS:
        for way in ways:
            names.append(f"{way}-{name}")
            (folder / names[-1]).write_bytes(change((folder / name).read_bytes(), way))
    return read(folder, names)


def test_cut_files_are_refused(folder):
    def cut(data, share):
        return data[: min(int(len(data) * share), len(data) - 3) | 1]

    for name, answer in spoil(folder, cut, [0.3, 0.6, 0.9, 1]).items():
        assert f'"{name}" is cut short' in str(answer), (name, answer)


if H264:

    def test_rarer_kinds_are_read_whole_and_refused_when_cut(tmp_path):
        names = [f"plain.{suffix}" for suffix in ("flv", "ogv", "mxf", "mpg", "vob", "gif")]
        make(tmp_path, SOURCE, {**dict.fromkeys(names, "-r 25 -frames 40"), "one.ras": "-frames 1"})
        # GStreamer 1.22's own demuxer never finishes some whole GIFs.
        whole = read(tmp_path, [*names[:-1], "one.ras"])
        assert whole == {**dict.fromkeys(names[:-1], 40), "one.ras": 1}
        for name in names:
            data = (tmp_path / name).read_bytes()
            (tmp_path / name).write_bytes(data[: len(data) // 2 | 1])
        for name, answer in read(tmp_path, names).items():
            assert f'"{name}" is cut short' in str(answer), (name, answer)


def test_a_cut_between_the_boxes_of_an_mp4_is_refused(folder):
    places = {"front.mp4": b"mdat", "end.mp4": b"moov", "fragments.mp4": b"mdat"}
    for name, box in places.items():
        data = (folder / name).read_bytes()
        (folder / name).write_bytes(data[: data.rindex(box) - 4])
    for name, answer in read(folder, places).items():
        assert f'"{name}" is cut short' in str(answer), (name, answer)


def test_files_with_a_hole_are_refused(folder):
    def hole(data, filler):
        start, size = len(data) // 2, len(data) // 8
        return data[:start] + bytes([filler]) * size + data[start + size :]

    for name, answer in spoil(folder, hole, [0, 0xEE]).items():
        assert f'"{name}" is ' in str(answer), (name, answer)


if H264:

    def test_lost_packets_and_a_hole_inside_a_frame_are_refused(folder):
        data = (folder / "plain.ts").read_bytes()
        video = [at for at in range(0, len(data), 188) if data[at + 1 : at + 3] == b"\1\0"]
        lost = video[len(video) // 2]
        (folder / "lost.ts").write_bytes(data[:lost] + data[lost + 188 :])
        data = bytearray((folder / "front.mp4").read_bytes())
        at = data.index(b"mdat") + 1500
        data[at : at + 32] = bytes(32)
        (folder / "hole.mp4").write_bytes(data)
        for name, answer in read(folder, ["lost.ts", "hole.mp4"]).items():
            assert f'"{name}" is damaged' in str(answer), (name, answer)
