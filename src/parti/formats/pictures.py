"""The one picture reader: any supported file to upright 8-bit sRGB."""

import io
import math
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from parti.errors import PartiError

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".heic", ".heif", ".avif", ".bmp", ".gif"}
)
MAX_PIXELS = 300_000_000
_HUGE_PIXELS = 30_000_000
_huge = threading.Semaphore(2)  # each takes up to a gigabyte, so not one a core
_DECODERS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "BMP", "GIF")
_WEB_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp"}
_SRGB = ImageCms.createProfile("sRGB")

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS is checked instead, with a message that names the file


def read_picture(path: Path, longest: int | None = None) -> Image.Image:
    """The picture in RGB, or in RGBA if some of it is transparent, shrunk to `longest` pixels if larger."""
    with _open(path) as stored:
        size = _fit(stored.size, longest)
        stored.draft(None, (2 * size[0], 2 * size[1]))  # JPEG decodes at a fraction of its size
        with _huge if math.prod(stored.size) > _HUGE_PIXELS else nullcontext():
            ImageOps.exif_transpose(stored, in_place=True)
            profile = stored.info.get("icc_profile")
            picture = _to_eight_bits(stored)
            picture = picture.resize(_fit(picture.size, longest), Image.Resampling.LANCZOS, reducing_gap=3)
        picture = _to_srgb(picture, profile)
    picture.info.clear()
    return picture


def web_suffix(path: Path) -> str | None:
    """The file's true suffix if any program shows its bytes as `read_picture` does, else None."""
    with _open(path) as stored:
        plain = (
            stored.mode in {"RGB", "RGBA", "L", "LA", "P"}
            and stored.getexif().get(ExifTags.Base.Orientation, 1) == 1
            and _transform(stored.info.get("icc_profile"), "RGB") is None
        )
        return _WEB_SUFFIXES.get(stored.format or "") if plain else None


def on_white(picture: Image.Image) -> Image.Image:
    """The picture in RGB, as it looks on a white page."""
    if picture.mode != "RGBA":
        return picture
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    return page


def encode(picture: Image.Image, kind: str, quality: int = 88) -> bytes:
    """The bytes of a "png", "jpeg" or "webp" file with no metadata."""
    buffer = io.BytesIO()
    (on_white(picture) if kind == "jpeg" else picture).save(
        buffer, kind, quality=quality, compress_level=3, method=2, subsampling=0
    )
    return buffer.getvalue()


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    """Pillow decodes lazily, so damage may come to light anywhere in the block."""
    try:
        with Image.open(path, formats=_DECODERS) as stored:
            if math.prod(stored.size) > MAX_PIXELS:
                raise PartiError(
                    f"{path.name}: {stored.width} × {stored.height} pixels is over the limit of "
                    f"{MAX_PIXELS // 1_000_000} megapixels. Save a smaller copy."
                )
            yield stored
    except UnidentifiedImageError as error:
        cause = "the file is empty" if path.stat().st_size == 0 else "it is damaged, or not a picture"
        raise PartiError(f"{path.name}: {cause}.") from error
    except (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({str(error).strip()})"
        raise PartiError(f"{path.name}: {cause}.") from error


def _fit(size: tuple[int, int], longest: int | None) -> tuple[int, int]:
    scale = 1.0 if longest is None else min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _to_eight_bits(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # Pillow would clip deep greys instead of scaling them
        values = np.nan_to_num(np.asarray(picture, dtype=np.float32))
        white = 65535.0 if picture.mode != "F" else 1.0 if values.max() <= 1 else max(255.0, values.max())
        return Image.fromarray(np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        return picture if picture.getchannel("A").getextrema()[0] != 255 else picture.convert("RGB")
    return picture if picture.mode in {"RGB", "L", "CMYK"} else picture.convert("RGB")


def _to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if transform := _transform(profile, picture.mode):
        return transform.apply(picture)
    return picture if picture.mode in {"RGB", "RGBA"} else picture.convert("RGB")


@cache
def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do: no profile, sRGB already, or one that viewers would ignore too."""
    if not profile:
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            source, _SRGB, mode, "RGBA" if mode == "RGBA" else "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):
        return None
