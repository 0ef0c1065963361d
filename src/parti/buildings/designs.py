"""A volume as a design: its pictures, files and measures."""

from PIL.Image import Image

from parti.buildings import drawings
from parti.buildings.cutaway import cutaway, exterior, xray
from parti.buildings.floors import Floors, find_floors
from parti.buildings.massing.massing import Massing
from parti.buildings.massing.measures import measure_massing
from parti.buildings.measures import measure_space, with_structure
from parti.buildings.meshing import to_scene
from parti.buildings.storage import volume_bytes
from parti.buildings.volume import Volume
from parti.geometry.write import write_scene
from parti.study.generator import Made

_DESIGN_PLANS = 6


def volume_design(volume: Volume, massing: Massing | None = None) -> Made:
    """A volume's cutaway, plans and section, its ".npz" and ".glb", and its measures of space.

    A generated building has a massing, and is also shown from outside.
    """
    shown = with_structure(volume.trimmed())
    files = {".npz": volume_bytes(volume, massing), ".glb": write_scene(to_scene(volume), ".glb")}
    made = pictured(shown, find_floors(shown), files)
    if massing:
        made.pictures.insert(1, exterior(shown))
        made.measures.update(measure_massing(massing))
    return made


def pictured(volume: Volume, floors: Floors, files: dict[str, bytes]) -> Made:
    """The design that has these files."""
    pictures = pictures_of(volume, floors, ("cutaway", "plans", "sections"), _DESIGN_PLANS)
    del pictures["section-2"]
    return Made(list(pictures.values()), files, measure_space(volume, floors))


def pictures_of(
    volume: Volume, floors: Floors, views: tuple[str, ...], most_plans: int | None = None
) -> dict[str, Image]:
    """By name: "cutaway", "xray", "plan-1" and up, "section-1" and "section-2"."""
    pictures, levels = {}, floors.levels
    if "cutaway" in views:
        pictures["cutaway"] = cutaway(volume, floors=floors)
    if "xray" in views:
        pictures["xray"] = xray(volume)
    if "plans" in views:
        for number, level in enumerate(levels[:most_plans] or [0], 1):
            height = volume.origin[2] + (level - volume.conservative / 2) * volume.pitch
            title = f"Plan of storey {number}, at {round(height, 1) + 0.0:+.1f} m" if levels else "Plan"
            pictures[f"plan-{number}"] = drawings.plan(volume, level, title)
    if "sections" in views:
        for number, (axis, at) in enumerate(drawings.telling_cuts(volume, floors), 1):
            place = volume.origin[axis] + (at + 0.5) * volume.pitch
            title = f"Section at {'xy'[axis]} = {place:.1f} m"
            pictures[f"section-{number}"] = drawings.section(volume, axis, at, title)
    return pictures
