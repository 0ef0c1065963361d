"""Peak memory of `parti buildings voxelize` on 50 million points and on 10 million triangles."""

import subprocess
import sys
import tempfile
from pathlib import Path

import laspy
import numpy as np
import psutil

from benchmarks.common import show
from parti.buildings.example import example_house

POINTS, TRIANGLES = 50_000_000, 10_000_000
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def estate():
    """The triangles of twelve houses, (n, 3, 3)."""
    house = np.concatenate([mesh.vertices[mesh.faces] for mesh in example_house().meshes])
    return np.concatenate([house + np.array([18 * x, 13 * y, 0]) for x, y in np.ndindex(4, 3)])


def write_scan(path):
    corners, rng = estate().astype(np.float32), np.random.default_rng(0)
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).astype(float)
    which = np.repeat(np.arange(len(areas)), rng.multinomial(1_000_000, areas / areas.sum()))
    header = laspy.LasHeader(point_format=2)
    header.scales = [0.001] * 3
    with laspy.open(path, "w", header=header) as file:
        for _ in range(POINTS // len(which)):
            weights = rng.random((len(which), 2), np.float32)
            weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
            points = laspy.ScaleAwarePointRecord.zeros(len(which), header=header)
            points.x, points.y, points.z = (
                corners[which, 0] + np.einsum("nk,nkd->nd", weights, sides[which])
            ).T
            file.write_points(points)


def write_mesh(path):
    corners = estate()
    cuts = int(np.ceil(np.sqrt(TRIANGLES / len(corners))))
    cells = [[(i, j), (i + 1, j), (i, j + 1)] for i in range(cuts) for j in range(cuts - i)]
    cells += [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i in range(cuts) for j in range(cuts - i - 1)]
    weights = np.array(cells) / cuts
    with path.open("wb") as file:
        file.write(bytes(80) + np.uint32(len(corners) * len(cells)).tobytes())
        for triangle in corners:
            faces = np.zeros(len(cells), _STL_FACE)
            faces["corners"] = triangle[0] + weights @ (triangle[1:] - triangle[0])
            file.write(faces.tobytes())


def peak(path):
    """Gigabytes held by the command and its workers together, sampled every 20 ms, and its CPU seconds."""
    start = [sys.executable, "-c", "from parti.cli import main; main()"]
    process = psutil.Popen(
        [*start, "buildings", "voxelize", path, "-o", path.with_suffix(".npz")], stdout=subprocess.DEVNULL
    )
    most = seconds = 0
    while True:
        try:
            most = max(
                most, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
            )
            seconds = sum(process.cpu_times()[:4])
            if process.wait(0.02):
                raise SystemExit(f"The command failed on {path.name}.")
            return most / 1e9, seconds
        except (psutil.TimeoutExpired, psutil.NoSuchProcess):
            continue


if __name__ == "__main__":
    rows = []
    for title, name, write in (
        ("50 million points", "scan.las", write_scan),
        ("10 million triangles", "mesh.stl", write_mesh),
    ):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder) / name)
            rows.append([f"{title} ({name[-3:].upper()})", *peak(Path(folder) / name)])
    show("Large inputs", ["input", "peak memory (GB)", "CPU seconds"], rows)
