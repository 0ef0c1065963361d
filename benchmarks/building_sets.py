"""The real buildings that generators learn from, and those they never see. Run it to voxelize them."""

from pathlib import Path

from benchmarks.common import CACHE, DATA
from parti.workflows.buildings import Reading, load_volume, save

PITCH = 0.2
# Under MIT, CC BY, CC BY-SA or KIT's terms, so a model that might reproduce them can be shipped.
OPEN = (
    "bim_whale_large.ifc", "bim_whale_tall.ifc", "creative_freedom.ifc", "demo_ramp.ifc",
    "digital_hub.ifczip", "engel_house.obj", "fzk_haus.ifc", "housing_modules_no_meshes.3dm",
    "kegonsa_feet.ifc", "lantern_hollow.ifc", "pcert_house_ifc4x3.ifc", "simple_ifc.ifc",
    "vaulted_modules.3dm",
)  # fmt: skip
UNSEEN = (
    "duplex.ifc", "example_hom.ifc", "kit_edc.ifczip", "kit_institute.ifczip", "niedri_haus.ifc",
    "office_a.ifc", "office_archicad19.ifc", "pilot_1.ifc", "pilot_3.ifc", "renga_house.ifc",
    "sample_house.ifc", "schependomlaan.glb", "small_house_archicad14.ifc", "vogel_haus_ifc2x.ifc",
)  # fmt: skip


def volumes_folder(name: str) -> Path:
    """The folder of the "open" or the "unseen" buildings' volumes."""
    folder = CACHE / "buildings" / name
    for file in {"open": OPEN, "unseen": UNSEEN}[name]:
        if not (target := (folder / file).with_suffix(".npz")).exists():
            save(load_volume(DATA / "buildings" / file, Reading(pitch=PITCH)).trimmed(), target)
    return folder


if __name__ == "__main__":
    print(volumes_folder("open"), volumes_folder("unseen"), sep="\n")
