"""How long a generated building takes through each interface, and how an assembly's time grows."""

import subprocess
import sys
import tempfile
import time
from statistics import median

import numpy as np

from benchmarks.common import show
from parti.buildings.generator import BuildingGenerator, building_of
from parti.buildings.massing.massing import PITCH
from parti.buildings.meshing import to_scene


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def with_mesh(parameters, seed):
    to_scene(building_of(parameters, seed)[0])


def command(count):
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "parti", "buildings", "generate", folder, "-n", str(count)]
        subprocess.run(line, check=True, capture_output=True)


def main():
    maker, seeds = BuildingGenerator(), range(1000, 1009)
    drawn = {seed: maker.sample(np.random.default_rng(seed), {}, "") for seed in seeds}
    maker.make({}, 0, "")
    rows = [
        ["Python: a 64³ building and its mesh", median(timed(with_mesh, drawn[s], s) for s in seeds)],
        ["With its drawings, files and measures", median(timed(maker.make, drawn[s], s, "") for s in seeds)],
        ["`parti buildings generate -n 1`, with starting up", timed(command, 1)],
        ["`-n 12`, for each building", timed(command, 12) / 12],
    ]
    show("One building", ["", "Seconds"], rows)

    rows = []
    for width, depth, storeys in ((24, 24, 2), (48, 24, 2), (96, 24, 2), (96, 24, 4), (24, 24, 16)):
        parameters = {"width": width, "depth": depth, "storeys": storeys, "plan": "block", "roof": "flat"}
        seconds = timed(with_mesh, parameters, 0)
        volume = np.count_nonzero(building_of(parameters, 0)[1].mass) * PITCH**3
        rows.append(
            [f"{width} × {depth} m, {storeys} storeys", round(volume), seconds, 1000 * seconds / volume]
        )
    show("Assemblies, with their mesh", ["", "m³", "Seconds", "Seconds per 1,000 m³"], rows)


if __name__ == "__main__":
    main()
