"""A stored building's storeys and their plans, from which a part of it can be chosen."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from parti.errors import PartiError
from parti.formats.pictures import encode
from parti.study.records import Design
from parti.study.store import Study

if TYPE_CHECKING:
    from parti.buildings.volume import Volume


@dataclass(frozen=True)
class Storeys:
    """In the volume's metres. Rectangles are (x0, y0, x1, y1)."""

    heights: list[tuple[float, float]]  # from each floor to the next, or to the top; lowest first
    footprint: tuple[float, ...]  # round the material
    page: tuple[float, ...]  # what the whole picture of a plan covers


def is_building(design: Design) -> bool:
    """Whether the design has a volume, and so can be varied, blended and regenerated."""
    return any(stored.endswith(".npz") for stored in design.files)


def storeys_of(study: Study, design: Design) -> Storeys:
    """A building in which no floor is found counts as one storey."""
    from parti.buildings.drawings import plan_extent

    volume, levels = _levelled(volume_path(study, design))
    low, high = volume.origin.tolist(), (volume.origin + [volume.pitch * n for n in volume.labels.shape])
    floors = [low[2] + level * volume.pitch for level in (*levels, volume.labels.shape[2])]
    return Storeys(list(pairwise(floors)), (*low[:2], *high[:2].tolist()), plan_extent(volume))


def storey_plan(study: Study, design: Design, storey: int) -> bytes:
    """The plan of a storey, counted from 1, as a PNG."""
    from parti.buildings.drawings import plan

    volume, levels = _levelled(volume_path(study, design))
    if not 1 <= storey <= len(levels):
        raise PartiError(f"'{design.name}' has no storey {storey}. It has {len(levels)}.")
    return encode(plan(volume, levels[storey - 1], f"Plan of storey {storey}"), "png")


def volume_path(study: Study, design: Design) -> Path:
    """The building's .npz in the study."""
    if not is_building(design):
        raise PartiError(f"'{design.name}' is not a building: it has no volume.")
    return study.path(next(stored for stored in design.files if stored.endswith(".npz")))


@lru_cache(maxsize=1)  # a stored file is named after its content
def _levelled(path: Path) -> tuple["Volume", list[int]]:
    from parti.buildings.floors import find_floors
    from parti.buildings.measures import with_structure
    from parti.buildings.storage import read_volume

    volume = with_structure(read_volume(path).trimmed())
    return volume, find_floors(volume).levels or [0]
