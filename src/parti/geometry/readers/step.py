"""STEP solids, tessellated by Open CASCADE."""

import sys
from collections.abc import Iterator
from pathlib import Path

from parti.compute.isolation import Job
from parti.errors import PartiError
from parti.geometry.readers import gltf, ifc
from parti.geometry.readers.drawing import Drawing

DEFLECTION = 0.001
"""How far triangles may lie from a curved edge, as a share of its size."""


def read(path: Path) -> Drawing:
    """The solids and surfaces of a STEP file."""
    data = path.read_bytes()
    if b"ISO-10303-21" not in data[:4096]:
        raise PartiError("it is not a STEP file")
    if b"END-ISO-10303-21" not in data[-4096:]:
        raise PartiError("the file is cut short: its closing line is missing")
    if b"IFCPROJECT" in data:
        return ifc.read(path)
    with Job(_tessellate, data, patience=15 + len(data) / 1e5) as job:
        (glb,) = job
    if not glb:
        raise PartiError("it holds no solids or surfaces that can be read")
    return Drawing(gltf.scene_of(path, glb), metres=1.0, lean=-2.0)


def _tessellate(data: bytes) -> Iterator[bytes]:
    # cascadio would load trimesh, only to register with it, and that takes longer than most files do.
    sys.modules.setdefault("trimesh", None)  # type: ignore[arg-type]
    import cascadio

    del sys.modules["trimesh"]

    yield cascadio.load(data, tol_linear=DEFLECTION, tol_relative=True, tol_angular=0.4)
