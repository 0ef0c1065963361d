"""Reading 3D files: meshes against trimesh and Open3D, and memory. IFC is timed in `benchmarks.buildings`.

python -m benchmarks.reading            speed on a spread of files
python -m benchmarks.reading memory     50 million points and 10 million triangles (writes 3 GB, once)
python -m benchmarks.reading inference  how often unit and up axis are inferred rightly
"""

import subprocess
import sys
import time

import numpy as np

from benchmarks.common import CACHE, DATA, best_time, show
from parti.geometry.infer import UPRIGHT
from parti.geometry.read import UNITS, read_scene
from parti.geometry.readers.drawing import Drawing
from parti.geometry.scene import Scene
from parti.geometry.settle import settle
from parti.geometry.transform import bounds, transformed

BUILDINGS = DATA / "buildings"
PEAK = """
import sys, time
from parti.geometry.align import to_main_axes
from parti.geometry.read import read_scene
start = time.perf_counter()
scene = to_main_axes(read_scene(sys.argv[1]))
print(time.perf_counter() - start)
"""


def landscape(side):
    """A wavy grid of 2 (side - 1)² triangles, 60 m across."""
    x, y = np.meshgrid(*[np.linspace(0, 60, side)] * 2)
    vertices = np.stack([x, y, 3 * np.sin(x / 3) * np.cos(y / 4)], axis=-1).reshape(-1, 3)
    first = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    return vertices, (first + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)


def mesh_file(side, suffix):
    import open3d
    import trimesh

    path = CACHE / f"grid{side}{suffix}"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        vertices, faces = landscape(side)
        if suffix == ".obj":
            arrays = open3d.utility.Vector3dVector(vertices), open3d.utility.Vector3iVector(faces)
            open3d.io.write_triangle_mesh(str(path), open3d.geometry.TriangleMesh(*arrays))
        else:
            trimesh.Trimesh(vertices, faces, process=False).export(path)
    return path


def mesh_speed():
    import open3d
    import trimesh

    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    real = [BUILDINGS / name for name in ("engel_house.obj", "schependomlaan.glb", "miniature_house.stl")]
    rows = []
    for path in real + [mesh_file(708, suffix) for suffix in (".obj", ".glb", ".stl", ".ply")]:
        ours = best_time(lambda path=path: read_scene(path, unit="m", up="z", keep_surroundings=True))
        whole = best_time(lambda path=path: read_scene(path))
        peers = [
            best_time(lambda path=path: trimesh.load_mesh(path, process=False), 1),
            best_time(lambda path=path: open3d.io.read_triangle_mesh(str(path)), 1),
        ]
        rows.append([path.name, *peers, ours, min(peers) / ours, whole])
    headings = ["File", "trimesh", "Open3D", "Parti", "Ratio to the best", "Parti, inferring and tidying too"]
    show("Mesh file to placed triangles, seconds (the grids have a million)", headings, rows)


def scan_file(suffix, millions=50):
    """Points on the walls and floors of a block, 60 × 40 × 18 m."""
    import laspy

    def chunks():
        random = np.random.default_rng(0)
        for index in range(millions):
            points = random.random((1_000_000, 3)) * [60, 40, 18]
            spacing = (5, 8, 3)[index % 3]
            points[:, index % 3] = (points[:, index % 3] / spacing).round() * spacing
            yield points

    path = CACHE / f"block{millions}{suffix}"
    if path.exists():
        return path
    CACHE.mkdir(exist_ok=True)
    if suffix == ".laz":
        header = laspy.LasHeader(point_format=2)
        header.scales = [0.001] * 3
        with laspy.open(path, "w", header=header) as file:
            for points in chunks():
                records = laspy.ScaleAwarePointRecord.zeros(len(points), header=header)
                records.x, records.y, records.z, records.red = *points.T, np.full(len(points), 40000)
                file.write_points(records)
    elif suffix == ".e57":
        import pye57

        with pye57.E57(str(path), mode="w") as file:
            for points in chunks():
                file.write_scan_raw(
                    {f"cartesian{axis}": own for axis, own in zip("XYZ", points.T, strict=True)}
                )
    elif suffix == ".ply":
        axes = "".join(f"property float {axis}\n" for axis in "xyz")
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {millions}000000\n{axes}end_header\n"
        with path.open("wb") as file:
            file.write(header.encode())
            file.writelines(points.astype("<f4").tobytes() for points in chunks())
    else:
        with path.open("wb") as file:
            for points in chunks():
                digits = (
                    (points * 1000).astype(int)[..., None] // 10 ** np.arange(4, -1, -1) % 10 + 48
                ).astype("u1")
                file.write(np.insert(np.insert(digits, 2, 46, axis=2), 6, [32, 32, 10], axis=2).tobytes())
    return path


def memory(paths):
    import psutil

    rows = []
    for path in paths:
        child, peak = psutil.Popen([sys.executable, "-c", PEAK, path], stdout=subprocess.PIPE), 0
        while child.poll() is None:
            try:
                peak = max(peak, sum(own.memory_info().rss for own in [child, *child.children()]))
            except psutil.Error:  # it has just ended
                continue
            time.sleep(0.02)
        rows.append([path.name, path.stat().st_size / 1e9, peak / 1e9, float(child.stdout.read())])
    show("Reading and aligning, worker included", ["File", "GB on disk", "Peak GB", "Seconds"], rows)


def inference():
    """Each building, stripped of what its file says, in every unit and both ways up."""
    right = {(unit, up): [0, 0] for unit in UNITS for up in "zy"}
    paths = [
        path for path in sorted(BUILDINGS.iterdir()) if path.suffix != ".md" and "miniature" not in path.name
    ]
    for path in paths:
        scene = read_scene(path)
        scene = Scene(scene.meshes, clouds=scene.clouds)
        truth = np.ptp(bounds(scene), axis=0)
        for unit, up in right:
            found = settle(Drawing(transformed(scene, UPRIGHT[up].T / UNITS[unit])), None, None, True)
            right[unit, up][0] += np.isclose(np.ptp(bounds(found), axis=0).max(), truth.max(), rtol=0.01)
            right[unit, up][1] += f"Assumed that {up} is up." in found.notes
    rows = [[*case, *counts] for case, counts in right.items()]
    show(f"Inferred rightly, of {len(paths)} buildings", ["Unit", "Up", "Unit right", "Up right"], rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["memory"]:
            scans = [scan_file(suffix) for suffix in (".laz", ".e57", ".ply", ".xyz")]
            memory(scans + [mesh_file(2238, suffix) for suffix in (".obj", ".glb", ".stl", ".ply")])
        case ["inference"]:
            inference()
        case _:
            mesh_speed()
