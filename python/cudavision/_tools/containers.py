"""Whether a video file is whole, by the sizes that its container declares.

Demuxers play what is there and say nothing of the rest."""

import os
import re
from collections.abc import Callable

from .runner import Failure, quoted

MP4_BOXES = {b"ftyp", b"styp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"free", b"wide"}
EBML_HEADER, SEGMENT, CLUSTER = 0x1A45DFA3, 0x18538067, 0x1F43B675
# All that a segment or a cluster may hold.
MATROSKA_PARTS = {
    *(EBML_HEADER, SEGMENT, CLUSTER, 0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469),
    *(0x1043A770, 0x1254C367, 0xEC, 0xBF, 0xE7, 0x5854, 0xA7, 0xAB, 0xA3, 0xA0, 0xAF),
}
PACKETS_AT_ONCE, INDEX_BYTES = 8192, 1 << 24


class File:
    def __init__(self, path: str, descriptor: int) -> None:
        self.name, self.descriptor = quoted(path), descriptor
        self.size = os.fstat(descriptor).st_size
        self.full_range = False  # As an MP4 says. In GStreamer 1.22, qtdemux misreads that.

    def read(self, at: int, count: int) -> bytes:
        return os.pread(self.descriptor, count, at)

    def require(self, end: int) -> None:
        if end > self.size:
            raise self.cut(f"it has {self.size} bytes, and its container needs at least {end}")

    def cut(self, cause: str) -> Failure:
        return Failure(f"{self.name} is cut short: {cause}.")

    def damaged(self, at: int) -> Failure:
        return Failure(f"{self.name} is damaged: its container makes no sense at byte {at}.")


def check_mp4(file: File) -> None:
    at, last, seen = 0, b"", set[bytes]()
    while at < file.size:
        head = file.read(at, 16)
        size, kind = int.from_bytes(head[:4], "big"), head[4:8]
        if size == 1:
            size = int.from_bytes(head[8:].ljust(8, b"\xff"), "big")
        named = re.fullmatch(rb"[ -~]{4}", kind) is not None
        if kind not in MP4_BOXES and not (named and 8 <= size <= file.size - at):
            # Cameras append data of their own to a finished file.
            if b"mfra" in seen or ({b"moov", b"mdat"} <= seen and b"moof" not in seen):
                return
            file.require(at + 8)
            raise file.damaged(at)
        if 0 < size < 8:
            raise file.damaged(at)
        file.require(at + size)
        if kind == b"moov":
            colours = re.search(
                rb"colrnclx.{6}(.)", file.read(at, min(size, INDEX_BYTES)), re.DOTALL
            )
            file.full_range = colours is not None and colours[1] >= b"\x80"
        at = at + size if size else file.size
        seen.add(last := kind)
    if b"moov" not in seen:
        raise file.cut("it has no index, which a recorder writes last")
    if last in (b"moof", b"styp") or b"mdat" not in seen:
        raise file.cut("it ends with an index of frames that are not there")


def check_matroska(file: File) -> None:
    at, end = 0, file.size
    while at < end:
        head = file.read(at, 12).ljust(12, b"\x80")
        id_bytes = 9 - head[0].bit_length()
        size_bytes = 9 - head[id_bytes].bit_length()
        file.require(at + min(id_bytes, 4) + 1)
        kind = int.from_bytes(head[:id_bytes], "big")
        if kind not in MATROSKA_PARTS or size_bytes > 8:
            raise file.damaged(at)
        unknown = (1 << 7 * size_bytes) - 1
        size = int.from_bytes(head[id_bytes : id_bytes + size_bytes], "big") & unknown
        at += id_bytes + size_bytes
        file.require(at if size == unknown else at + size)
        if kind == SEGMENT and size not in (0, unknown):
            end = at + size
        if kind not in (SEGMENT, CLUSTER):
            at += size


def check_avi(file: File) -> None:
    at, end = 0, file.size
    while at < file.size:
        head = file.read(at, 8)
        kind, size = head[:4], int.from_bytes(head[4:], "little")
        if at >= end and kind != b"RIFF":
            return
        file.require(at + 8)
        if not re.fullmatch(rb"[ -~]{4}", kind):
            raise file.damaged(at)
        is_list = kind in (b"RIFF", b"LIST")
        # A live recorder cannot go back to write the size of a list.
        if not (is_list and size in (0, 0xFFFFFFFF)):
            file.require(at + 8 + size)
            end = at + 8 + size if kind == b"RIFF" else end
        at += 12 if is_list else 8 + size + size % 2


def check_packets(file: File, size: int, sync: int) -> None:
    counters: dict[int, int] = {}  # Of the video streams.
    after_table = set[int]()
    for at in range(0, file.size, size * PACKETS_AT_ONCE):
        data = file.read(at, size * PACKETS_AT_ONCE)
        headers = zip(*(data[sync + i :: size] for i in range(6)))
        for i, (mark, high, low, count, extra, flags) in enumerate(headers):
            stream, starts = (high & 0x1F) << 8 | low, high & 0x40
            if mark != 0x47:
                raise file.damaged(at + i * size)
            if stream in counters:
                # A file that was joined on begins with its table of programs, and counts anew.
                # Before it, a frame has ended in a packet with padding, unless it just fitted.
                ended = counters[stream] & 0x20 or count % 16 == 0
                joined = starts and stream in after_table and ended
                anew = joined or (count & 0x20 and extra and flags & 0x80)
                if (count - counters[stream]) % 16 > 1 and not anew:
                    raise Failure(f"{file.name} is damaged: it lacks data at byte {at + i * size}.")
                counters[stream] = count
                after_table.discard(stream)
            elif stream == 0:
                after_table = set(counters)
            elif starts and b"\0\0\1\xe0" in data[i * size : (i + 1) * size]:
                counters[stream] = count
    file.require(file.size + -file.size % size)


def check_parts(first: int, size_of: Callable[[bytes], int]) -> Callable[[File], None]:
    """For a chain of parts. `size_of` reads a part's start, and gives 0 if it is something else."""

    def check_chain(file: File) -> None:
        at = first
        while at < file.size and (size := size_of(file.read(at, 300).ljust(300, b"\0"))):
            at += size
        # A few bytes more are the start of a part that cannot be told yet.
        file.require(at + 4 if 0 < file.size - at < 4 else at)

    return check_chain


def ivf_frame(head: bytes) -> int:
    return 12 + int.from_bytes(head[:4], "little")


def flv_tag(head: bytes) -> int:
    return 15 + int.from_bytes(head[1:4], "big") if head[0] in (8, 9, 18) else 0


def ogg_page(head: bytes) -> int:
    return 27 + head[26] + sum(head[27 : 27 + head[26]]) if head.startswith(b"OggS") else 0


def mxf_item(head: bytes) -> int:
    digits = max(head[16] - 0x80, 0)
    length = int.from_bytes(head[17 : 17 + digits], "big") if digits else head[16]
    return 17 + digits + length if head.startswith(b"\x06\x0e\x2b\x34") else 0


def mpeg_packet(head: bytes) -> int:
    if head.startswith(b"\0\0\1\xba"):
        return 14 + head[13] % 8 if head[4] & 0x40 else 12
    return 6 + int.from_bytes(head[4:6], "big") if head[:3] == b"\0\0\1" and head[3] > 0xBA else 0


def check_gif(file: File) -> None:
    if b"\0;" not in file.read(max(file.size - 256, 0), 256):
        raise file.cut("it has no end mark")


def check_y4m(file: File) -> None:
    header = file.read(0, 1024).partition(b"\n")[0]
    tags = {word[:1]: word[1:].decode("latin-1") for word in header.split()[1:]}
    form = re.fullmatch(r"4(20|22|44)(p\d+|jpeg|mpeg2|paldv)?", tags.get(b"C", "420"))
    if not form or not all(tags.get(side, "").isdecimal() for side in (b"W", b"H")):
        return
    width, height = int(tags[b"W"]), int(tags[b"H"])
    chroma = (width if form[1] == "44" else -(-width // 2)) * (
        -(-height // 2) if form[1] == "20" else height
    )
    frame = (width * height + 2 * chroma) * (2 if re.match(r"p\d", form[2] or "") else 1)
    at = len(header) + 1
    while at < file.size:
        file.require(at + 6 + frame)
        if not (mark := re.match(rb"FRAME.*\n", file.read(at, 256))):
            raise file.damaged(at)
        at += mark.end() + frame


CHECKS: dict[bytes, Callable[[File], None]] = {
    rb"....(ftyp|styp|moov|mdat|wide)": check_mp4,
    rb"\x1a\x45\xdf\xa3": check_matroska,
    rb"RIFF....AVI ": check_avi,
    rb"(G.{187}){4}": lambda file: check_packets(file, 188, 0),
    rb"(....G.{187}){4}": lambda file: check_packets(file, 192, 4),
    rb"DKIF": check_parts(32, ivf_frame),
    rb"FLV\x01": check_parts(13, flv_tag),
    rb"OggS": check_parts(0, ogg_page),
    rb"\x06\x0e\x2b\x34": check_parts(0, mxf_item),
    rb"\0\0\x01\xba": check_parts(0, mpeg_packet),
    rb"GIF8[79]a": check_gif,
    rb"YUV4MPEG2 ": check_y4m,
}


def check(file: File) -> None:
    """Raises a Failure for a file that is cut or damaged. Other kinds of file pass."""
    head = file.read(0, 1024)
    for signature, check_kind in CHECKS.items():
        if re.match(signature, head, re.DOTALL):
            return check_kind(file)


def has_whole_units(frame: bytes, length_bytes: int) -> bool:
    """For H.264 and HEVC in MP4 or Matroska. The units fill the frame, and hold no run of zeros."""
    at = 0
    while frame[at : at + 1] and any(frame[at : at + length_bytes]):
        start = at + length_bytes
        at = start + int.from_bytes(frame[at:start], "big")
        zeros = frame.find(b"\0\0\0\0", start, at)
        if zeros >= 0 and frame[zeros:at].strip(b"\0"):
            return False
    return 0 < at <= len(frame) and not frame[at:].strip(b"\0")
