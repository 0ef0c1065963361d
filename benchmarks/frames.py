"""Building and solving frames, beside OpenSeesPy, and what the generator costs."""

import ctypes
import importlib.util
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from benchmarks.common import best_time, show
from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.solver import solve
from parti.frames.truss import Truss
from parti.frames.truss_json import truss_to_data

SYSTEMS = [
    ("BandSPD", "RCM"),
    ("ProfileSPD", "RCM"),
    ("ProfileSPD", "AMD"),
    ("BandGeneral", "RCM"),
    ("SparseSYM", "Plain"),
    ("SparseGeneral", "Plain"),
    ("UmfPack", "Plain"),
    ("Mumps", "Plain"),
]


def load_opensees():
    """Its Linux wheel does not find its own BLAS unless that is loaded first."""
    if spec := importlib.util.find_spec("openseespylinux"):
        for _ in range(3):
            for library in (Path(spec.origin).parent / "lib").glob("*.so*"):
                with suppress(OSError):
                    ctypes.CDLL(str(library))
    import openseespy.opensees as ops

    return ops


def batch(cells, count):
    """Different sized forms on the square grid, as plain arrays."""
    generator, rng = FrameGenerator(), np.random.default_rng(cells)
    fixed = {"grid": "square", "removed": "none", "cells_x": cells, "cells_y": cells}
    trusses = [structure_of(generator.sample(rng, fixed, "")).truss for _ in range(count)]
    return [(t.joints, t.ends, t.held, t.loads, t.areas, t.moduli) for t in trusses]


def with_parti(arrays):
    solution = solve(Truss(*arrays))
    return solution.displacements, solution.forces


def with_opensees(ops, system, numberer, lists):
    joints, ends, held, loads, areas, moduli = lists
    ops.wipe()
    ops.model("basic", "-ndm", 3, "-ndf", 3)
    ops.uniaxialMaterial("Elastic", 1, moduli[0])
    ops.timeSeries("Constant", 1)
    ops.pattern("Plain", 1, 1)
    for tag, (position, hold, load) in enumerate(zip(joints, held, loads, strict=True), 1):
        ops.node(tag, *position)
        ops.load(tag, *load)
        if any(hold):
            ops.fix(tag, *map(int, hold))
    for tag, ((start, end), area) in enumerate(zip(ends, areas, strict=True), 1):
        ops.element("Truss", tag, start + 1, end + 1, area, 1)
    ops.constraints("Plain")
    ops.numberer(numberer)
    ops.system(system)
    ops.integrator("LoadControl", 1.0)
    ops.algorithm("Linear")
    ops.analysis("Static")
    ops.analyze(1)
    moves = [ops.nodeDisp(tag) for tag in range(1, len(joints) + 1)]
    return moves, [ops.basicForce(tag)[0] for tag in range(1, len(ends) + 1)]


def each(work, items):
    return [work(item) for item in items]


def against_opensees(ops, cells, count):
    frames = batch(cells, count)
    lists = [[array.tolist() for array in arrays] for arrays in frames]
    trials = {}
    for choice in SYSTEMS:
        with suppress(ops.OpenSeesError):
            peer = partial(with_opensees, ops, *choice)
            trials[choice] = best_time(partial(peer, lists[0]), 5 if cells < 20 else 2)
    ours, theirs = [], []
    for _ in range(5):
        ours.append(best_time(partial(each, with_parti, frames), 2))
        for choice in sorted(trials, key=trials.get)[:2]:
            theirs.append((best_time(partial(each, partial(with_opensees, ops, *choice), lists), 1), choice))
    peer_time, choice = min(theirs)
    pairs = zip(with_parti(frames[0]), with_opensees(ops, *choice, lists[0]), strict=True)
    gap = max(np.abs(a - b).max() / np.abs(a).max() for a, b in pairs)
    times = [1000 * seconds / count for seconds in (min(ours), peer_time)]
    return [f"{cells} × {cells}", count, *times, " with ".join(choice), times[1] / times[0], gap]


def largest():
    """Memory is the peak of all arrays, which is all that the solver allocates."""
    form = {"cells_x": 100, "cells_y": 100, "width": 100, "length": 100, "base": "dome", "column_inset": 0}
    start = time.perf_counter()
    truss = structure_of(form | {"supports": "perimeter", "columns_per_side": 12}).truss
    sized = time.perf_counter() - start
    seconds = best_time(partial(solve, truss), 2)
    tracemalloc.start()
    solve(truss)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return truss, [
        ["100 × 100: solve", seconds, "s"],
        ["100 × 100: solver's peak memory", peak / 1e6, "MB"],
        ["100 × 100: form and sizing", sized, "s"],
    ]


def command_time(truss):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frame.json")
        path.write_bytes(orjson.dumps(truss_to_data(truss, 7850)))
        command = [
            sys.executable,
            "-c",
            "from parti.cli import main; main()",
            "frames",
            "solve",
            path,
            "--json",
        ]
        return best_time(partial(subprocess.run, command, check=True, capture_output=True), 2)


def generator_costs():
    generator, rng = FrameGenerator(), np.random.default_rng(0)
    forms = [generator.sample(rng, {}, "") for _ in range(100)]
    sampling = best_time(lambda: [generator.sample(rng, {}, "") for _ in range(100)], 2)
    measuring = best_time(lambda: [generator.measure(form, 0, "") for form in forms], 2)
    making = best_time(lambda: [generator.make(form, 0, "") for form in forms[:5]], 2)
    return [
        ["10 × 10: form, sizing and every measure", 10 * measuring, "ms"],
        ["10 × 10: a random form that stands", 10 * sampling, "ms"],
        ["10 × 10: with picture and files", 200 * making, "ms"],
        ["10 × 10: `parti frames solve`, start to end", command_time(structure_of(forms[0]).truss), "s"],
    ]


def main():
    ops = load_opensees()
    with threadpool_limits(1):
        show(
            "Building and solving one frame of a batch, on one thread",
            ["Grid", "Frames", "Parti, ms", "OpenSeesPy, ms", "Its best solver", "Ratio", "Difference"],
            [against_opensees(ops, 10, 40), against_opensees(ops, 40, 4)],
        )
    truss, rows = largest()
    rows.append(["100 × 100: `parti frames solve`, start to end", command_time(truss), "s"])
    show("Other work", ["Work", "Figure", "Unit"], generator_costs() + rows)


if __name__ == "__main__":
    main()
