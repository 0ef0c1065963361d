"""The files that only serve a 3D model: its materials, buffers and textures."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

_MAP = re.compile(r"^[ \t]*(?:map_\w+|bump|disp|decal|refl|norm)[ \t]+(.*\S)", re.IGNORECASE | re.MULTILINE)
_MAP_OPTIONS = re.compile(r"^(-\w+(\s+([-+\d.]+|on|off|[rgbmlz]|sphere))+\s+)+")
_URI = re.compile(r'"uri"\s*:\s*"(?!data:)([^"]+)"')


def companions(files: Sequence[Path]) -> set[Path]:
    """Those of `files` that an OBJ or glTF among them depends on. A texture is no picture of a design."""
    if not any(path.suffix.lower() in (".obj", ".gltf") for path in files):
        return set()
    named = {_place(path.parent / name) for path in files for name in _named_in(path)}
    return {path for path in files if path.suffix.lower() == ".mtl" or _place(path) in named}


def _named_in(path: Path) -> Iterator[str]:
    with suppress(OSError):
        if path.suffix.lower() == ".gltf":
            for uri in _URI.findall(path.read_text("utf-8", "replace")):
                yield unquote(uri.replace("\\/", "/"))
        elif path.suffix.lower() == ".mtl":
            for line in _MAP.findall(path.read_text("utf-8", "replace")):
                written = PureWindowsPath(_MAP_OPTIONS.sub("", line).strip('"'))
                yield from (written.as_posix(), written.name)  # it may name a place on another computer


def _place(path: Path) -> str:
    return os.path.normpath(path).casefold()
