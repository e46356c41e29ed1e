"""Picture files of many kinds, each with the RGB or gray samples that it shows."""

import io
import struct
import zlib

import cv2
import numpy as np
from PIL import Image, ImageOps

HEIGHT, WIDTH = 23, 37


def noise(channels=3, bits=8, shape=(HEIGHT, WIDTH)):
    samples = np.random.default_rng(channels + bits).integers(0, 1 << bits, (*shape, channels))
    return samples.astype("u1" if bits <= 8 else "u2").squeeze()


def swap_red_and_blue(samples):
    return samples if samples.ndim == 2 else samples[..., [2, 1, 0, 3][: samples.shape[2]]]


def by_opencv(suffix, samples, *options):
    return cv2.imencode(suffix, swap_red_and_blue(samples), options)[1].tobytes()


def by_pillow(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def imread(data, flags=cv2.IMREAD_UNCHANGED):
    return swap_red_and_blue(cv2.imdecode(np.frombuffer(data, "u1"), flags))


def pillow_read(data, mode):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert(mode))


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


def pack_rows(samples, bits):
    """From the most significant bit on, with each row filled to whole bytes."""
    digits = samples.reshape(len(samples), -1, 1).astype(int) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(samples), -1), axis=1)


def tiff(samples, bits, photometric, separate=False, tile=None, more=None):
    """Big-endian and not compressed, with the directory in front."""
    samples = np.atleast_3d(samples)
    height, width, channels = samples.shape
    planes = np.dsplit(samples, channels) if separate else [samples]
    if tile:
        planes = [np.pad(plane, [(0, tile), (0, tile), (0, 0)]) for plane in planes]
        corners = [(y, x) for y in range(0, height, tile) for x in range(0, width, tile)]
        planes = [plane[y : y + tile, x : x + tile] for plane in planes for y, x in corners]
    blocks = [pack_rows(plane, bits).tobytes() for plane in planes]
    offsets, counts = (324, 325) if tile else (273, 279)
    tags = {256: width, 257: height, 258: bits, 262: photometric, 277: channels, 284: 1 + separate}
    tags |= {offsets: 512 + len(blocks[0]) * np.arange(len(blocks))}
    tags |= (
        {counts: list(map(len, blocks))} | ({322: tile, 323: tile} if tile else {}) | (more or {})
    )
    entries, lists = b"", b""
    for tag, values in sorted(tags.items()):
        values = np.array(values, ">u4", ndmin=1)
        place = values[0] if len(values) == 1 else 256 + len(lists)
        entries += struct.pack(">HHII", tag, 4, len(values), place)
        lists += values.tobytes() if len(values) > 1 else b""
    head = b"MM\0*\0\0\0\x08" + struct.pack(">H", len(tags)) + entries
    return head.ljust(256, b"\0") + lists.ljust(256, b"\0") + b"".join(blocks)


def png(samples, bits, color_type, size=None, interlaced=False):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    adam7 = (0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2)
    passes = [samples[y::dy, x::dx] for y, dy, x, dx in (*adam7, (1, 2, 0, 1))]
    rows = (row for part in (passes if interlaced else [samples]) for row in pack_rows(part, bits))
    size = size or samples.shape[1::-1]
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBxxB", *size, bits, color_type, interlaced))
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
        + chunk(b"IEND", b"")
    )


def bmp(data, bits, coding=0, table=b"", size=(WIDTH, HEIGHT)):
    start = 54 + len(table)
    head = struct.pack("<I4xIIiiHHI20x", start + len(data), start, 40, *size, 1, bits, coding)
    return b"BM" + head + table + data


def bmp_rows(rows):
    return np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)]).tobytes()


def bmp_runs(bits):
    """Each row is a run, and then single pixels."""
    rows = pack_rows(noise(1, bits)[:, :27], bits)
    codes = (bytes([10, row[0], 0, 27, *row]) + bytes(len(row) % 2 + 2) for row in rows)
    return b"".join(codes) + b"\0\1"


def examples():
    """Names, each with a file's bytes and its samples."""
    files = {}

    def add(name, data, samples=None):
        files[name] = data, imread(data) if samples is None else samples

    for suffix in ".png", ".tif", ".pnm", ".bmp":
        for bits in (8,) if suffix == ".bmp" else (8, 16):
            for channels in (1, 3, 4) if suffix in (".png", ".tif") else (1, 3):
                samples = noise(channels, bits)
                add(f"{channels}x{bits}{suffix}", by_opencv(suffix, samples), samples)

    color, gray = Image.fromarray(noise()), Image.fromarray(noise(1))
    add("gray.jpg", by_pillow(gray, "JPEG", quality=100))
    add("progressive.jpg", by_pillow(color, "JPEG", progressive=True))
    add("inks.jpg", data := by_pillow(color.convert("CMYK"), "JPEG"), pillow_read(data, "RGB"))
    for sampling in range(3):
        add(f"sampling-{sampling}.jpg", by_pillow(color, "JPEG", subsampling=sampling))
    # Other samplings with as many blocks in a unit: 4:4:0 and 4:1:1.
    for name, sampling, old, new in ("440", 1, b"\x21", b"\x12"), ("411", 2, b"\x22", b"\x41"):
        data = by_pillow(Image.fromarray(noise(shape=(32, 32))), "JPEG", subsampling=sampling)
        assert b"\3\1" + old in data
        add(f"{name}.jpg", data.replace(b"\3\1" + old, b"\3\1" + new, 1))
    for turn in range(2, 9):
        data = by_pillow(color, "JPEG", exif=exif(turn))
        add(f"turn-{turn}.jpg", data, imread(data, cv2.IMREAD_COLOR))
    data = by_pillow(color, "PNG", exif=exif(6))
    add("turned.png", data, upright := pillow_read(data, "RGB"))
    add("turned.tif", tiff(noise(), 8, 2, more={274: 6}), upright)

    palette = color.quantize(16)
    for suffix, format in ("png", "PNG"), ("tif", "TIFF"), ("bmp", "BMP"):
        add(f"palette.{suffix}", by_pillow(palette, format), np.asarray(palette.convert("RGB")))
        add(f"1-bit.{suffix}", by_pillow(gray.convert("1"), format))
    data = by_pillow(palette, "TIFF", tiffinfo={274: 3})
    add("turned-palette.tif", data, np.asarray(palette.convert("RGB"))[::-1, ::-1])
    add("clear-palette.png", by_pillow(palette, "PNG", transparency=3))
    add("2-bit.png", png(noise(1, 2), 2, 0))
    add("gray-alpha.png", png(noise(2, 16), 16, 4))
    add("interlaced.png", png(noise(3, 16), 16, 2, interlaced=True))

    add("fax.tif", by_pillow(gray.convert("1"), "TIFF", compression="group4"))
    add("jpeg.tif", by_pillow(color.convert("YCbCr"), "TIFF", compression="jpeg"))
    add("inks.tif", by_pillow(color.convert("CMYK"), "TIFF"), noise())
    add("12-bit.tif", tiff(noise(1, 12), 12, 1))
    add("12-bit-color.tif", tiff(noise(3, 12), 12, 2), noise(3, 12) << 4)
    add("negative.tif", data := tiff(noise(1, 4), 4, 0), pillow_read(data, "L"))
    add("gray-alpha.tif", data := tiff(noise(2), 8, 1, more={338: 2}), pillow_read(data, "RGBA"))
    add("tiles.tif", tiff(noise(3, 16), 16, 2, tile=16))
    add("planes.tif", tiff(noise(3, 16), 16, 2, separate=True, tile=16), noise(3, 16))

    for bits, coding in (8, 1), (4, 2):
        table = noise(4, shape=(1 << bits, 1)).tobytes()
        add(f"runs-{bits}.bmp", bmp(bmp_runs(bits), bits, coding, table))
    words = bmp_rows(noise(1, 16).view("u1"))
    add("555.bmp", bmp(words, 16))
    add(
        "565.bmp",
        data := bmp(words, 16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F)),
        imread(data, 1),
    )
    add("top-down.bmp", bmp(noise(4).tobytes(), 32, size=(WIDTH, -HEIGHT)))

    add("text.ppm", by_opencv(".ppm", noise(3, 16), cv2.IMWRITE_PXM_BINARY, 0))
    for binary in 0, 1:
        data = by_opencv(".pbm", noise(1, 1) * 255, cv2.IMWRITE_PXM_BINARY, binary)
        add(f"bitmap-{binary}.pbm", data)
    head = b"P5 # a remark\n%d %d\n" % (WIDTH, HEIGHT)
    add("12-bit.pgm", head + b"4095\n" + noise(1, 12).astype(">u2").tobytes())
    add("4-bit.pgm", data := head + b"15\n" + noise(1, 4).tobytes(), pillow_read(data, "L"))
    return files


def bad_files():
    """Names, each with a file's bytes and why it is refused."""
    files = examples()
    to_cut = (
        "gray.jpg progressive.jpg 3x16.png 3x8.tif tiles.tif 3x8.bmp runs-8.bmp 3x16.pnm text.ppm"
    )
    for name in to_cut.split():
        data = files[name][0]
        yield f"cut-{name}", data[: len(data) * 4 // 5], "data is truncated"
    yield "ended-early.jpg", files["gray.jpg"][0][:900] + b"\xff\xd9", "data is truncated"

    limit = "the image is 60000x50000, but the maximum width and height is 16384"
    jpeg = files["gray.jpg"][0]
    yield "large.jpg", jpeg.replace(b"\x08\0\x17\0\x25", b"\x08\xc3\x50\xea\x60", 1), limit
    yield "large.png", png(noise(), 8, 2, size=(60000, 50000)), limit
    yield "large.tif", tiff(noise(), 8, 2, more={256: 60000, 257: 50000}), limit
    yield "large.bmp", bmp(b"", 24, size=(60000, 50000)), limit
    yield "large.pgm", b"P5 60000 50000 255\n", limit
    yield "float.tif", by_opencv(".tif", noise(1).astype("f4")), "samples are 32-bit floats"
