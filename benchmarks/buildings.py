"""Buildings' speed: the voxelizer against Open3D, and IFC to voxels against IfcOpenShell with Open3D."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ifcopenshell
import ifcopenshell.geom
import numpy as np
import open3d

from benchmarks.common import DATA, best_time, show
from parti.buildings.surface import mark_surface, surface_voxels
from parti.geometry.read import read_scene
from parti.workflows.buildings import load_volume

PITCH = 0.15
FOLDER = DATA / "buildings"


def merged(pieces):
    offsets = np.cumsum([0] + [len(vertices) for vertices, _ in pieces])
    faces = [faces + offset for (_, faces), offset in zip(pieces, offsets, strict=False)]
    return np.concatenate([vertices for vertices, _ in pieces]), np.concatenate(faces).astype(np.int32)


def open3d_mesh(vertices, faces):
    return open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(vertices), open3d.utility.Vector3iVector(faces)
    )


def open3d_grid(mesh, pitch=PITCH):
    return open3d.geometry.VoxelGrid.create_from_triangle_mesh(mesh, pitch)


def disagreement(vertices, faces, pitch):
    """Voxels in only one of the two results, and how many of those are not ties on a cell's face."""
    ours, origin = surface_voxels(vertices, faces, pitch)
    grid = open3d_grid(open3d_mesh(vertices, faces), pitch)
    theirs = {tuple(voxel.grid_index.tolist()) for voxel in grid.get_voxels()}
    differing = theirs ^ set(map(tuple, np.argwhere(ours).tolist()))
    # A voxel is a tie if moving the model by a micrometre, one way or another, changes it.
    changes = np.zeros(np.add(ours.shape, 1), bool)
    for nudge in np.ndindex(2, 2, 2) if differing else ():
        moved = vertices + (np.array(nudge) - 0.5) * 2e-6
        grid = np.zeros(changes.shape, np.uint8)
        mark_surface(grid, origin, pitch, moved, faces, 1)
        changes |= grid != np.pad(ours, (0, 1))
    return len(theirs), len(differing), sum(not changes[cell] for cell in differing)


def tessellate(path, threads):
    settings = ifcopenshell.geom.settings()
    settings.set("use-world-coords", True)
    skipped = ["IfcSpace", "IfcOpeningElement", "IfcSite"]
    model = ifcopenshell.open(path)  # the iterator does not keep it alive
    iterator = ifcopenshell.geom.iterator(settings, model, threads, exclude=skipped)
    pieces = []
    for shape in iterator:
        vertices = np.frombuffer(shape.geometry.verts_buffer).reshape(-1, 3)
        faces = np.frombuffer(shape.geometry.faces_buffer, np.int32).reshape(-1, 3)
        pieces.append((vertices, faces))
    return merged(pieces)


def voxelizer():
    rows = []
    for name in (
        "fzk_haus.ifc",
        "kit_institute.ifczip",
        "office_a.ifc",
        "schependomlaan.glb",
        "digital_hub.ifczip",
    ):
        vertices, faces = merged([(mesh.vertices, mesh.faces) for mesh in read_scene(FOLDER / name).meshes])
        mesh = open3d_mesh(vertices, faces)
        agreement = disagreement(vertices, faces, PITCH)
        ours = best_time(lambda v=vertices, f=faces: surface_voxels(v, f, PITCH), 30)
        theirs = best_time(lambda mesh=mesh: open3d_grid(mesh), 2)
        rows.append([name, len(faces), *agreement, round(1000 * theirs), 1000 * ours, round(theirs / ours)])
    headings = ["file", "triangles", "voxels", "differing", "not ties", "Open3D (ms)", "Parti (ms)", "ratio"]
    show("Surface voxels at 0.15 m", headings, rows)


def from_ifc():
    rows = []
    tessellate(FOLDER / "pcert_house_ifc4x3.ifc", 1)  # start-up is timed on neither side
    for name in ("pilot_1.ifc", "kit_edc.ifczip", "fzk_haus.ifc", "duplex.ifc", "office_a.ifc"):
        path = FOLDER / name
        ours = best_time(lambda path=path: load_volume(path))
        theirs = best_time(lambda path=path: open3d_grid(open3d_mesh(*tessellate(path, 1))), 1)
        rows.append([name, theirs, ours, theirs / ours])
    show("IFC file to voxels, in Python", ["file", "IfcOpenShell and Open3D (s)", "Parti (s)", "ratio"], rows)


def whole_command():
    path = FOLDER / "digital_hub.ifczip"
    with tempfile.TemporaryDirectory() as folder:
        start = [sys.executable, "-c", "from parti.cli import main; main()"]
        command = [*start, "buildings", "voxelize", path, "-o", Path(folder) / "hub.npz"]
        ours = best_time(lambda: subprocess.run(command, check=True, capture_output=True), 2)
    began = time.perf_counter()
    tessellate(path, 2)
    theirs = time.perf_counter() - began
    headings = [
        "file",
        "IfcOpenShell, tessellation on two threads (s)",
        "`parti buildings voxelize` (s)",
        "ratio",
    ]
    show("The whole command", headings, [[path.name, theirs, ours, theirs / ours]])


if __name__ == "__main__":
    voxelizer()
    from_ifc()
    whole_command()
