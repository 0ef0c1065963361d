"""How closely frames are solved, and how often random ones stand and are read back rightly."""

import numpy as np

from benchmarks.common import DATA, show
from parti.frames.anatomy import find_layers
from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.solver import solve
from parti.frames.truss_json import read_json, truss_from_data

FORMS = 1000


def published(path):
    data = read_json(path)
    truss = truss_from_data(data)
    moves, forces = np.zeros_like(truss.joints), np.zeros(len(truss.ends))
    for joint, move in data["displace"]:
        moves[joint, : len(move)] = move
    for bar, force in data["internal"]:
        forces[bar] = force
    solutions = [solve(truss, once=once) for once in (False, True)]
    return [
        path.stem,
        max(np.abs(each.displacements - moves).max() for each in solutions) / np.abs(moves).max(),
        max(np.abs(each.forces - forces).max() for each in solutions) / np.abs(forces).max(),
    ]


def main():
    rows = [published(path) for path in sorted((DATA / "trusses").glob("*.json"))]
    show("Largest error over the largest value", ["Truss", "Displacements", "Forces"], rows)
    generator, sound, told_apart, steel = FrameGenerator(), 0, 0, []
    for seed in range(FORMS):
        form = generator.sample(np.random.default_rng([7, seed]), {}, "")
        frame, measures = structure_of(form, seed).frame, generator.measure(form, seed, "")
        sound += measures["utilisation"] <= 1 and measures["deflection_over_span"] <= 1 / 250
        told_apart += np.array_equal(find_layers(frame.joints, frame.ends, frame.held), frame.layers)
        steel.append(measures["steel"])
    show(
        f"{FORMS} random forms",
        ["Strong and stiff enough", "Every layer found", "Least steel", "Median", "Most"],
        [[sound, told_apart, *np.percentile(steel, [0, 50, 100])]],
    )


if __name__ == "__main__":
    main()
