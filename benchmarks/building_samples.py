"""Unselected samples of the flow models for `benchmarks.building_models`, and the manual's pictures."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.building_training import MODELS
from benchmarks.common import CACHE
from parti import Study, generate, list_designs
from parti.buildings.cutaway import cutaway
from parti.buildings.drawings import contact_sheet
from parti.buildings.flow.mending import mended
from parti.buildings.flow.model import open_model
from parti.buildings.generator import BuildingGenerator, building_of, massing_of
from parti.buildings.massing.massing import PITCH
from parti.buildings.storage import read_volume
from parti.buildings.volume import Volume
from parti.formats.pictures import encode
from parti.workflows.buildings import save
from parti.workflows.buildings_edit import blend_buildings, regenerate_box, vary_building

SAMPLES = CACHE / "samples"
PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"
COUNT = 64
ASSEMBLIES = (
    {"width": 34, "depth": 26, "storeys": 3, "plan": "court", "roof": "gable"},
    {"width": 30, "depth": 20, "storeys": 2, "plan": "block", "roof": "vaults"},
    {"width": 26, "depth": 24, "storeys": 4, "plan": "ell", "roof": "flat"},
    {"width": 32, "depth": 22, "storeys": 2, "plan": "you", "roof": "sawtooth"},
)


def sample(name):
    """The buildings of `parti buildings generate -n 64`. The shipped model's are kept before mending too."""
    model = open_model(None if name == "shipped" else MODELS / f"{name}.safetensors")
    volumes = []
    for number in range(1, COUNT + 1):
        rng = np.random.default_rng([0, number])
        seed, parameters = int(rng.integers(2**31)), BuildingGenerator().sample(rng, {}, "")
        massing = massing_of(parameters, seed)
        raw = model.generate(massing, seed, parameters["strangeness"], mend=False)
        volumes.append(Volume(mended(raw, massing), PITCH))
        save(volumes[-1], SAMPLES / name / f"{number:02}.npz")
        if name == "shipped":
            save(Volume(raw, PITCH), SAMPLES / "shipped-raw" / f"{number:02}.npz")
    if name != "flow-60min":
        draw(f"generator-{name}", {str(number): volume for number, volume in enumerate(volumes[:16], 1)}, 4)


def assemble():
    shown = {}
    for seed, parameters in enumerate(ASSEMBLIES):
        volume, _ = building_of(parameters, seed)
        save(volume, SAMPLES / "assemblies" / f"{seed}.npz")
        shown["{width} x {depth} m, {plan}, {roof}".format(**parameters)] = volume
    draw("generator-assemblies", shown, 2, (800, 560))


def edit():
    with tempfile.TemporaryDirectory() as folder, Study(Path(folder), create=True) as study:
        generate(study, "buildings", 4)
        blend_buildings(study, "buildings-003", "buildings-004", 2)
        for strength in (0.2, 0.8):
            vary_building(study, "buildings-003", 1, strength=strength)
        regenerate_box(study, "buildings-003", (0, 0, 0, 12, 12, 3), 2)
        volumes = [
            read_volume(next(file for file in design.files if file.suffix == ".npz"))
            for design in list_designs(study)
        ]
    names = ["3", "4", "A third of the way to 4", "Two thirds", "3, varied at 0.2", "3, varied at 0.8"]
    names += ["3, its ground storey regenerated", "The same again"]
    shown = dict(zip(names, volumes[2:], strict=True))
    draw("generator-edits", {names[at]: shown[names[at]] for at in (0, 2, 3, 1, 4, 5, 6, 7)}, 4)


def draw(name, volumes, columns, size=(400, 360)):
    sheet = contact_sheet([cutaway(volume, size) for volume in volumes.values()], list(volumes), columns)
    (PICTURES / f"{name}.jpg").write_bytes(encode(sheet, "jpeg", 82))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["procedural-only", "flow-60min", "shipped", "assemblies", "edits"]
    )
    for part in parser.parse_args().parts:
        {"assemblies": assemble, "edits": edit}.get(part, lambda part=part: sample(part))()
