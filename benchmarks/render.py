"""The renderer beside Mitsuba 3, and the GLB writer beside trimesh. Times are CPU seconds on all threads."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import trimesh

from benchmarks.common import DATA, show
from parti.geometry.scene import Bars, Cloud, Mesh, Scene
from parti.geometry.write import WRITTEN_SUFFIXES, write_scene
from parti.render.camera import Camera, axes
from parti.render.picture import Style, render

SIZE = (1024, 768)
SAMPLES = 8  # for Mitsuba; the renderer takes as many, and unlike Mitsuba's its picture then has no grain
FIRST_PICTURE = """
import time, numpy as np
from parti.geometry.scene import Bars, Scene
from parti.render.picture import render
render(Scene(bars=[Bars(np.eye(3), np.array([[0, 1], [1, 2]], np.int32))]))
print(time.process_time())
"""


def cpu_time(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def frame(bays):
    """A domed double-layer grid, 30 m square."""

    def layer(steps, height):
        x, y = np.meshgrid(steps / bays, steps / bays)
        return np.stack([30 * x, 30 * y, height + 5 * np.sin(np.pi * x) * np.sin(np.pi * y)], -1).reshape(
            -1, 3
        )

    joints = np.concatenate([layer(np.arange(bays + 1), 5 + 18 / bays), layer(np.arange(bays) + 0.5, 5)])
    top = np.arange((bays + 1) ** 2).reshape(bays + 1, -1)
    low = top.size + np.arange(bays**2).reshape(bays, -1)
    pairs = [(grid[1:], grid[:-1]) for grid in (top, top.T, low, low.T)]
    pairs += [(low, top[i : i + bays, j : j + bays]) for i in (0, 1) for j in (0, 1)]
    ends = np.concatenate([np.stack(pair, -1).reshape(-1, 2) for pair in pairs]).astype(np.int32)
    colours = np.random.default_rng(0).integers(0, 128, (len(ends), 3), np.uint8)
    return Scene(bars=[Bars(joints, ends, np.full(len(ends), 0.5 / bays), bar_colours=colours)])


def building(name):
    mesh = trimesh.load_mesh(DATA / "buildings" / name)
    vertices = mesh.vertices[:, [0, 2, 1]] * [1, -1, 1] if name.endswith(".glb") else mesh.vertices
    return Scene([Mesh(np.array(vertices), mesh.faces.astype(np.int32))])


def landscape(side):
    """A rippled sheet of 2 side² triangles."""
    x, y = np.mgrid[: side + 1, : side + 1].reshape(2, -1) / side
    corners = np.arange(len(x), dtype=np.int32).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.int32([0, 1, side + 1, 1, side + 2, side + 1])).reshape(-1, 3)
    return Scene([Mesh(np.stack([x, y, 0.06 * np.sin(12 * x) * np.sin(9 * y)], 1), faces)])


def scan(count):
    points = np.random.default_rng(0).random((count, 3), np.float32)
    points[:, 2] = 0.1 * np.sin(9 * points[:, 0])
    return Scene(clouds=[Cloud(points)])


def mitsuba_picture(scene, folder):
    """A function that loads and draws the scene under sun and sky. Its files are written first."""
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    transform = mitsuba.ScalarTransform4f
    if scene.bars:
        (bars,) = scene.bars
        points, path, shape = bars.joints, folder / "bars.txt", {"type": "linearcurve"}
        curves = ("".join(f"{x} {y} {z} {bars.radii[0]}\n" for x, y, z in ends) for ends in points[bars.ends])
        path.write_text("\n".join(curves))
    else:
        points, path, shape = (
            scene.meshes[0].vertices,
            folder / "mesh.ply",
            {"type": "ply", "face_normals": True},
        )
        trimesh.Trimesh(points, scene.meshes[0].faces, process=False).export(path)
    centre, radius = (points.min(0) + points.max(0)) / 2, np.linalg.norm(np.ptp(points, axis=0)) / 2
    eye = centre + 4.2 * radius * axes(Camera().azimuth, Camera().elevation)[2]
    ground = (
        transform().translate([*centre[:2].tolist(), float(points[:, 2].min())]).scale(float(50 * radius))
    )
    description = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 3},
        "sensor": {
            "type": "perspective",
            "fov": 30,
            "to_world": transform().look_at(eye.tolist(), centre.tolist(), [0, 0, 1]),
            "film": {"type": "hdrfilm", "width": SIZE[0], "height": SIZE[1]},
        },
        "sky": {"type": "constant", "radiance": 0.7},
        "sun": {"type": "directional", "direction": [0.3, 0.5, -0.8], "irradiance": 2.0},
        "ground": {"type": "rectangle", "to_world": ground},
        "model": {**shape, "filename": str(path), "bsdf": {"type": "twosided", "both": {"type": "diffuse"}}},
    }
    return lambda: mitsuba.render(mitsuba.load_dict(description), spp=SAMPLES)


def trimesh_glb(bars):
    """One cylinder placed for each bar, as trimesh's users do it."""
    tubes = [
        trimesh.creation.cylinder(radius, segment=ends, sections=8, face_colors=colour)
        for ends, radius, colour in zip(bars.joints[bars.ends], bars.radii, bars.bar_colours, strict=True)
    ]
    return trimesh.util.concatenate(tubes).export(file_type="glb")


def compare_pictures():
    scenes = {"Frame, 800 bars": frame(10), "Frame, 12,800 bars": frame(40)}
    for name in ("engel_house.obj", "schependomlaan.glb"):
        scene = building(name)
        scenes[f"{name}, {len(scene.meshes[0].faces):,} triangles"] = scene
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, scene in scenes.items():
            ours = cpu_time(lambda scene=scene: render(scene, SIZE, style=Style(lines=bool(scene.meshes))))
            peer = cpu_time(mitsuba_picture(scene, Path(folder)), repeats=1)
            rows.append([name, peer, ours, peer / ours])
    show("One picture, 1024 × 768", ["Model", "Mitsuba 3 (CPU-s)", "Parti (CPU-s)", "Ratio"], rows)


def measure_growth():
    cases = {
        "500,000 triangles": lambda: (landscape(500), SIZE),
        "5 million triangles": lambda: (landscape(1581), SIZE),
        "3 million points": lambda: (scan(3_000_000), SIZE),
        "30 million points": lambda: (scan(30_000_000), SIZE),
        "800 bars at 3240 × 2430": lambda: (frame(10), (3240, 2430)),
    }
    rows = []
    for name, case in cases.items():
        arguments = case()
        tracemalloc.start()
        seconds = cpu_time(lambda arguments=arguments: render(*arguments), repeats=1)
        rows.append([name, seconds, str(tracemalloc.get_traced_memory()[1] >> 20)])
        tracemalloc.stop()
    show("Large inputs", ["Input", "CPU-s", "Peak allocated (MB)"], rows)


def measure_start():
    with tempfile.TemporaryDirectory() as cache:
        command, settings = [sys.executable, "-c", FIRST_PICTURE], os.environ | {"NUMBA_CACHE_DIR": cache}
        runs = ("First ever, with compiling", "Later")
        rows = [[run, float(subprocess.check_output(command, env=settings))] for run in runs]
    show("A new process, up to its first picture of bars", ["Run", "CPU-s"], rows)


def compare_files():
    scene = frame(10)
    peer = 1000 * cpu_time(lambda: trimesh_glb(scene.bars[0]), repeats=2)
    rows = []
    for suffix in WRITTEN_SUFFIXES:
        ours = 1000 * cpu_time(lambda suffix=suffix: write_scene(scene, suffix), repeats=5)
        beside = [peer, peer / ours] if suffix == ".glb" else [None, None]
        rows.append([suffix, str(len(write_scene(scene, suffix)) // 1000), ours, *beside])
    show("Saving 800 coloured bars", ["Format", "kB", "Parti (CPU-ms)", "trimesh (CPU-ms)", "Ratio"], rows)


if __name__ == "__main__":
    compare_pictures()
    measure_growth()
    measure_start()
    compare_files()
