import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from parti.errors import PartiError
from parti.formats.pictures import on_white, read_picture, web_suffix


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic"])
def test_every_format_comes_out_upright(tmp_path, picture, suffix):
    upright = Image.open(picture(tmp_path / "plain.png"))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / f"turned{suffix}", exif=exif.tobytes(), quality=95)
    read = read_picture(tmp_path / f"turned{suffix}")
    assert read.size == upright.size
    assert difference(read, upright) < 8
    assert web_suffix(tmp_path / f"turned{suffix}") is None


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bit_grey_is_scaled_not_clipped(tmp_path, suffix):
    Image.fromarray(np.full((40, 40), 100 * 257, np.uint16)).save(tmp_path / f"deep{suffix}")
    assert read_picture(tmp_path / f"deep{suffix}").getpixel((5, 5)) == (100, 100, 100)


def test_cmyk(tmp_path, picture):
    plain = Image.open(picture(tmp_path / "plain.png"))
    plain.convert("CMYK").save(tmp_path / "print.jpg", quality=98)
    assert difference(read_picture(tmp_path / "print.jpg"), plain) < 4


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    Image.new("RGB", (40, 40), "red").save(tmp_path / "odd.png", icc_profile=swapped)
    assert read_picture(tmp_path / "odd.png").getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)
    assert web_suffix(tmp_path / "odd.png") is None


def test_transparency_is_kept_and_lies_on_white(tmp_path):
    Image.new("RGBA", (40, 40), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert on_white(read_picture(tmp_path / "clear.png")).getpixel((0, 0)) == (255, 255, 255)


def test_broken_pictures_are_named(tmp_path, picture):
    whole = picture(tmp_path / "whole.jpg").read_bytes()
    for name, content in {
        "cut.jpg": whole[: len(whole) // 2],
        "empty.png": b"",
        "text.png": b"hello",
    }.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(PartiError, match=name):
            read_picture(tmp_path / name)


def test_an_absurd_size_is_refused_before_decoding(tmp_path):
    buffer = io.BytesIO()
    Image.new("L", (1, 1)).save(buffer, "png")
    data = bytearray(buffer.getvalue())
    data[16:24] = struct.pack(">II", 100_000, 100_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(PartiError, match="over the limit"):
        read_picture(tmp_path / "huge.png")
