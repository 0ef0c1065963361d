"""Every quality target of the building generators, for each folder of samples in cache/samples/.

Assemblies lie in cache/samples/assemblies/, untrimmed, so that their shape tells where the joins are.
"""

import hashlib
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.building_sets import volumes_folder
from benchmarks.common import CACHE, show
from parti.buildings import massing, parameters, synthetic
from parti.buildings.evaluation.figures import window_figures
from parti.buildings.evaluation.joins import compare_joins
from parti.buildings.evaluation.judging import judge
from parti.buildings.evaluation.likeness import Figures
from parti.buildings.massing.massing import PITCH
from parti.buildings.storage import read_volume
from parti.buildings.volume import Volume
from parti.workflows.buildings_evaluate import procedural_buildings, tile_joins

SAMPLES = CACHE / "samples"
MODELS = ("dcgan", "flow-60min", "procedural-only", "shipped-raw", "shipped")
MEDIANS = {
    "walled_room": "Room with four walls",
    "floor_area": "Floor area, m²",
    "rooms": "Rooms",
    "room_height": "Room height, m",
    "straightness": "Straight faces",
    "reachable_floor": "Reachable floor",
    "wall_blend": "Wall blend",
    "floor_blend": "Ceiling blend",
    "stair_blend": "Stair blend",
    "dithered": "Dithered",
    "hybrid": "Hybrid",
}


def volumes_in(folder):
    return {file.stem: read_volume(file) for file in sorted(folder.glob("*.npz"))}


def real_figures():
    return Figures.of([window_figures(volume) for volume in volumes_in(volumes_folder("unseen")).values()])


def procedural():
    """Their material. Making them takes a minute, so they are kept until their source code changes."""
    code = [file for part in (massing, synthetic) for file in sorted(Path(part.__file__).parent.glob("*.py"))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in [*code, Path(parameters.__file__)]))
    path = CACHE / "buildings" / f"procedural-{digest.hexdigest()[:10]}.npz"
    if not path.exists():
        packed = {name: np.packbits(volume.labels, axis=2) for name, volume in procedural_buildings()}
        np.savez_compressed(partial := path.with_suffix(".part.npz"), **packed)
        partial.replace(path)
    with np.load(path) as saved:
        for name, bits in saved.items():
            yield name, Volume(np.unpackbits(bits, axis=2), PITCH)


def trained_on(model):
    yield from volumes_in(volumes_folder("open")).items()
    if model != "dcgan":
        yield from procedural()


def cell(value, digits=3):
    return "" if value is None else f"{value:.{digits if value < 10 else 0}f}"


def likeness_cells(likeness):
    return {
        "Distance from real": f"{likeness.distance:.2f} ± {likeness.distance_error:.2f}",
        "Distance by the measures of space alone": cell(likeness.space_distance, 2),
        "Precision": cell(likeness.precision, 2),
        "Coverage": cell(likeness.coverage, 2),
    }


def model_cells(found, baseline):
    cells = {"Count": str(len(found.samples))}
    cells |= {t.meaning: cell(t.value) + " (missed)" * (t.met is False) for t in found.targets}
    for kind, name in (("nearest_training", "a training tile"), ("nearest_sample", "another sample")):
        matches = [getattr(sample, kind) for sample in found.samples]
        cells[f"Median IoU with {name}"] = cell(median(match.iou if match else 0 for match in matches))
        cells[f"Most within a voxel of {name}"] = cell(max(match.near if match else 0 for match in matches))
    cells |= likeness_cells(found.likeness)
    if baseline:
        cells["Distance over the DCGAN's"] = cell(found.likeness.distance / baseline.likeness.distance, 2)
        ratio = found.likeness.space_distance / baseline.likeness.space_distance
        cells["The same by the measures of space alone"] = cell(ratio, 2)
    medians = {title: found.figures.get(name) for name, title in MEDIANS.items()}
    return cells | {title: cell(figure and figure.samples) for title, figure in medians.items()}


def compare_models():
    models = {name: volumes for name in MODELS if (volumes := volumes_in(SAMPLES / name))}
    if not models:
        raise SystemExit(f"There are no samples. Save .npz volumes in {SAMPLES}, under {', '.join(MODELS)}.")
    real = real_figures()
    found = {name: judge(volumes, real, trained_on(name)) for name, volumes in models.items()}
    columns = {name: model_cells(evaluation, found.get("dcgan")) for name, evaluation in found.items()}
    first = next(iter(found.values()))
    columns["real unseen"] = (
        {"Count": str(real.count)}
        | {t.meaning: cell(t.real) for t in first.targets}
        | likeness_cells(first.real_likeness)
        | {title: cell(real.median(name)) for name, title in MEDIANS.items()}
    )
    columns["target"] = {t.meaning: f"{'<' if t.under else '≥'} {t.bound:g}" for t in first.targets}
    columns["target"]["Distance over the DCGAN's"] = "≤ 0.5 at 60 minutes"
    rows = [
        [row, *(column.get(row, "") for column in columns.values())] for row in next(iter(columns.values()))
    ]
    show("Unselected samples: medians, unless a row says otherwise", ["", *columns], rows)


def compare_assemblies():
    assemblies = volumes_in(SAMPLES / "assemblies")
    if test := compare_joins((volume, tile_joins(volume)) for volume in assemblies.values()):
        verdict = f"told apart by {test.worst}" if test.told_apart else "not told apart"
        show(
            f"Joins of {len(assemblies)} assemblies: {verdict}, p = {test.p:.2g}",
            ["Mean", f"At {test.joins} joins", f"In {test.middles} middles"],
            [[name, value, test.in_middles[name]] for name, value in test.at_joins.items()],
        )


if __name__ == "__main__":
    compare_models()
    compare_assemblies()
