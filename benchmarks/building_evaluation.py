"""Checks the evaluation itself: on real, procedural and spoilt buildings, and planted copies and seams."""

from dataclasses import replace
from itertools import count, islice

import numpy as np

from benchmarks.building_models import likeness_cells, real_figures, volumes_in
from benchmarks.building_sets import volumes_folder
from benchmarks.common import show
from parti.buildings.evaluation.copying import COPY_OF_TRAINING, nearest
from parti.buildings.evaluation.figures import figures
from parti.buildings.evaluation.joins import compare_joins
from parti.buildings.evaluation.likeness import Figures, likeness, real_against_real
from parti.buildings.evaluation.overlap import turned
from parti.buildings.evaluation.soundness import soundness
from parti.buildings.evaluation.targets import soundness_targets
from parti.buildings.evaluation.windows import windows
from parti.buildings.synthetic.building import synthetic_building
from parti.buildings.volume import CIRCULATION, FLOOR, TILE, WALL

UNTRAINED = 7000  # the number of the first procedural building used here


def untrained(how_many):
    """Procedural buildings that fit one tile."""
    volumes = (synthetic_building(number)[0] for number in count(UNTRAINED))
    return list(islice((volume for volume in volumes if max(volume.labels.shape) <= TILE), how_many))


def roughened(labels, rng):
    """Each block of 4³ voxels is moved by up to one voxel."""
    moves = np.kron(rng.integers(-1, 2, (3, 16, 16, 16)), np.ones((4, 4, 4), int))
    return labels[tuple(np.clip(np.indices(labels.shape) + moves, 0, TILE - 1))]


SPOILING = {
    "10% of material removed": lambda labels, rng: labels * (rng.random(labels.shape) > 0.1),
    "1% of air filled": lambda labels, rng: np.where(rng.random(labels.shape) < 0.01, WALL, labels),
    "roughened by a voxel": roughened,
    "floors only": lambda labels, rng: labels * (labels == FLOOR),
    "voxels shuffled": lambda labels, rng: rng.permutation(labels.ravel()).reshape(labels.shape),
    "emptied": lambda labels, rng: labels * 0,
}


def baselines(rng):
    real, seen = real_figures(), volumes_in(volumes_folder("open")).values()
    cut = [windows(volume, 4) for volume in seen]
    sets = {
        "Training buildings": cut,
        "Procedural": [windows(volume) for volume in untrained(64)],
    }
    for name, spoil in SPOILING.items():
        sets[f"Training buildings, {name}"] = [[replace(w[0], labels=spoil(w[0].labels, rng))] for w in cut]
    measured = {name: Figures.of([list(map(figures, w)) for w in tiles]) for name, tiles in sets.items()}
    cells = {"Half of the unseen, against the rest": likeness_cells(real_against_real(real))}
    cells |= {name: likeness_cells(likeness(found, real)) for name, found in measured.items()}
    show(
        "Against the unseen buildings",
        ["", *cells["Training buildings"]],
        [[name, *row.values()] for name, row in cells.items()],
    )
    sound = {"Unseen": real} | dict(list(measured.items())[:2])
    targets = [soundness_targets(found, real) for found in sound.values()]
    show(
        "Soundness",
        ["", *sound],
        [[row[0].meaning, *(t.value for t in row)] for row in zip(*targets, strict=True)],
    )
    labels = ("wall_blend", "floor_blend", "stair_blend", "dithered", "hybrid")
    show(
        "Labels", ["", *sound], [[name, *(found.median(name) for found in sound.values())] for name in labels]
    )


def stairs():
    unseen = volumes_in(volumes_folder("unseen"))
    found = {name: soundness(v).get("stair") for name, v in unseen.items() if (v.labels == CIRCULATION).any()}
    show("Whole unseen buildings in which a stair is modelled", ["", "Walkable"], found.items())


def copies(rng):
    training = list(volumes_in(volumes_folder("open")).values())
    training += [synthetic_building(number)[0] for number in range(115)]
    planted = []
    for volume in training[:64]:
        corner = np.round((windows(volume, 1)[0].origin - volume.origin) / volume.pitch).astype(int)
        tile = volume.window(tuple(corner + rng.integers(-6, 7, 3)))
        planted.append(replace(tile, labels=turned(tile.labels, rng.integers(8))))
    sets = {"Shifted and turned copies": planted}
    for name in ("10% of material removed", "roughened by a voxel"):
        sets[f"The same, {name}"] = [replace(t, labels=SPOILING[name](t.labels, rng)) for t in planted]
    sets["Other procedural buildings"] = [windows(volume)[0] for volume in untrained(64)]
    rows = []
    for name, tiles in sets.items():
        ious, nears = np.array([(match.iou, match.near) for match in nearest(tiles, training)]).T
        spreads = [f"{np.median(v):.2f} ({v.min():.2f} to {v.max():.2f})" for v in (ious, nears)]
        rows.append([name, (ious >= COPY_OF_TRAINING).sum(), (nears >= 0.95).sum(), *spreads])
    show(
        f"64 tiles each, among {len(training)} training volumes",
        ["", "IoU of 0.8", "95% within a voxel", "Median IoU", "Median within a voxel"],
        rows,
    )


def moved(sideways, up):
    def seam(beyond, rng):
        beyond[:] = np.roll(beyond, (sideways, up), (1, 2))

    return seam


def pitted(beyond, rng):
    beyond[0] *= rng.random(beyond[0].shape) > 0.1


SEAMS = {
    "No seam": lambda beyond, rng: None,
    "Moved one voxel sideways": moved(1, 0),
    "Moved one voxel up": moved(0, 1),
    "10% of one slice removed": pitted,
}


def seams(rng, trials=20):
    """Each trial cuts four of the real buildings to 104 voxels in plan, and puts a join along x and y."""
    real = volumes_in(volumes_folder("open")) | volumes_in(volumes_folder("unseen"))
    large = [volume for volume in real.values() if min(volume.labels.shape[:2]) >= 89]
    told = dict.fromkeys(SEAMS, 0)
    for _ in range(trials):
        parts = []
        for number in rng.permutation(len(large))[:4]:
            shape = np.minimum(large[number].labels.shape, (104, 104, 48))
            corner = rng.integers(np.subtract(large[number].labels.shape, shape) * (1, 1, 0) + 1)
            parts.append(
                (large[number].window(tuple(corner), tuple(shape)), rng.integers(24, 66, 2).tolist())
            )
        for name, seam in SEAMS.items():
            assemblies = []
            for part, (x, y) in parts:
                labels = part.labels.copy()
                seam(labels[x:], rng)
                seam(labels.swapaxes(0, 1)[y:], rng)
                assemblies.append((replace(part, labels=labels), [(0, x), (1, y)]))
            told[name] += compare_joins(assemblies).told_apart
    show("Sets of eight joins in real buildings", ["", f"Told apart, of {trials}"], told.items())


if __name__ == "__main__":
    for check in (baselines, copies, seams):
        check(np.random.default_rng(0))
    stairs()
