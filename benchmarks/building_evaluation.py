"""Checks the evaluation itself: on real, procedural and spoilt buildings, and planted copies and seams."""

from dataclasses import replace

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

UNTRAINED = 7000  # the number of the first procedural building used here; every seventh is large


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
        "Procedural, whole": [windows(synthetic_building(UNTRAINED + n)[0]) for n in range(74) if n % 7 < 6],
        "Procedural, crops": [windows(synthetic_building(UNTRAINED + 7 * n + 6)[0], 2) for n in range(32)],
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
    sound = {"Unseen": real} | dict(list(measured.items())[:3])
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
        labels = turned(tile.labels, rng.integers(8))
        planted.append(replace(tile, labels=SPOILING["10% of material removed"](labels, rng)))
    fresh = [windows(synthetic_building(UNTRAINED + number)[0], 1)[0] for number in range(64)]
    rows = []
    for name, tiles in (("Planted copies", planted), ("Other procedural buildings", fresh)):
        ious = np.array([match.iou for match in nearest(tiles, training)])
        rows.append([name, len(ious), (ious >= COPY_OF_TRAINING).sum(), *np.quantile(ious, [0, 0.5, 1])])
    show(
        f"Among {len(training)} training volumes",
        ["", "Tiles", "Copies", "Lowest", "Median", "Highest"],
        rows,
    )


def seams(rng):
    """Sets of four large procedural buildings, each with one join along x and one along y."""
    told = {"No seam": 0, "Moved one voxel sideways": 0, "Moved one voxel up": 0}
    trials = 12
    for trial in range(trials):
        volumes = [synthetic_building(UNTRAINED + 7 * (4 * trial + n) + 6)[0] for n in range(4)]
        places = rng.integers(30, 56, (len(volumes), 2)).tolist()
        for name, (sideways, up) in zip(told, ((0, 0), (1, 0), (0, 1)), strict=True):
            assemblies = []
            for volume, (x, y) in zip(volumes, places, strict=True):
                labels = volume.labels.copy()
                labels[x:] = np.roll(labels[x:], (sideways, up), (1, 2))
                labels[:, y:] = np.roll(labels[:, y:], (sideways, up), (0, 2))
                assemblies.append((replace(volume, labels=labels), [(0, x), (1, y)]))
            told[name] += compare_joins(assemblies).told_apart
    show("Joins", ["", f"Told apart, of {trials}"], told.items())


if __name__ == "__main__":
    for check in (baselines, copies, seams):
        check(np.random.default_rng(0))
    stairs()
