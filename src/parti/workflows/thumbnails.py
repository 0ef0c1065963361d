"""Smaller copies of a study's pictures, which also carry no metadata that could name an author."""

from pathlib import Path

from parti.compute.atomic import write_atomically
from parti.formats.pictures import encode, read_picture
from parti.study.store import Study

SIZES = (160, 320, 640, 1280, 3200)


def thumbnail(study: Study, picture: str, longest: int) -> Path:
    """A JPEG of a stored picture at the first of `SIZES` that is at least `longest`, made once."""
    size = next((size for size in SIZES if size >= longest), SIZES[-1])
    source = study.path(picture)
    path = study.cache / str(size) / f"{source.stem}.jpg"
    if not path.is_file():
        write_atomically(path, encode(read_picture(source, size), "jpeg", 85))
    return path
