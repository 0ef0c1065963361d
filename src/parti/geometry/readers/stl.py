"""STL, binary and text."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers import numbers
from parti.geometry.readers.drawing import Drawing
from parti.geometry.scene import Mesh, Scene

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_HEADER_BYTES = 84


def read(path: Path) -> Drawing:
    """The triangles of an STL file, unwelded; one mesh for each named solid."""
    with path.open("rb") as file:
        head = file.read(1000)
    promised = int.from_bytes(head[80:_HEADER_BYTES], "little")
    held = (path.stat().st_size - _HEADER_BYTES) // _FACET.itemsize
    if held != promised and b"\0" not in head and b"solid" in head.lower():
        solids = _text_solids(path)
    elif held < promised:
        raise PartiError(f"it is cut short or not STL: it holds {max(held, 0):,} of {promised:,} triangles")
    else:
        facets = np.fromfile(path, _FACET, promised or held, offset=_HEADER_BYTES)
        solids = {"": facets["corners"].astype(np.float64).reshape(-1, 3)}
    meshes = [
        Mesh(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3), name=name)
        for name, corners in solids.items()
    ]
    return Drawing(Scene(meshes), lean=-1.0)


def _text_solids(path: Path) -> dict[str, NDArray[np.float64]]:
    pieces: dict[bytes, list[NDArray[np.float64]]] = {}
    name, closed = b"", False
    for block in numbers.blocks(path):
        for index, text in enumerate(re.split(rb"solid(.*)", block.lower())):
            if index % 2:
                name, closed = text.strip(), True
            elif corners := re.findall(rb"vertex(.*)", text):
                pieces.setdefault(name, []).append(numbers.parse(b" ".join(corners).replace(b",", b".")))
                closed = False
    solids = {name.decode(errors="replace"): np.concatenate(values) for name, values in pieces.items()}
    if not closed or any(len(values) % 9 for values in solids.values()):
        raise PartiError("the file is cut short: its last solid does not end")
    return {name: values.reshape(-1, 3) for name, values in solids.items()}
