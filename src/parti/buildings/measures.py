"""The measures of space. One that a building gives no ground for, such as a bungalow's stair, is left out."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from parti.buildings.flights import find_flights
from parti.buildings.floors import Floors, find_floors
from parti.buildings.names import UNSURE
from parti.buildings.rooms import rooms_and_corridors
from parti.buildings.volume import OTHER, Floats, Volume
from parti.buildings.voxel_labels import label_voxels
from parti.buildings.walking import reachable_share

_COARSEST_FOR_STAIRS = 0.25  # metres of pitch
_COARSEST_FOR_REAL_STAIRS = 0.17  # voxelized more coarsely, steps merge and would measure too large
_FOOTING = 0.5  # metres above the lowest floor within which material stands on the ground


def with_structure(volume: Volume) -> Volume:
    """The volume itself or, if all of it is "other material" as in a plain atlas, labelled by its shape."""
    if np.count_nonzero(volume.labels) > np.count_nonzero(volume.labels == OTHER):
        return volume
    volume = replace(volume, labels=(volume.labels > 0) * np.uint8(UNSURE))
    label_voxels(volume)
    return volume


def measure_space(volume: Volume, floors: Floors | None = None) -> dict[str, float]:
    """The values of `MEASURES`. Pass `floors` if they have been found already."""
    if floors is None:
        volume = with_structure(volume)
        floors = find_floors(volume)
    heights, widths = rooms_and_corridors(volume, floors)

    measures = {
        "floor_area": floor_areas(volume, floors).sum(),
        "storeys": len(floors.levels),
        "rooms": len(heights),
    }
    if len(heights := heights[~np.isnan(heights)]):
        measures |= {"room_height": np.median(heights), "room_height_spread": heights.std()}
    if len(widths) * volume.pitch**2 > 2:
        measures["corridor_width"] = np.median(widths)
    measures |= _stairs(volume)
    measures["reachable_floor"] = reachable_share(volume, floors)
    measures["supported_material"] = _supported_share(volume, floors)
    measures["enclosure"] = floors.enclosure
    return {name: round(float(value), 4) for name, value in measures.items()}


def floor_areas(volume: Volume, floors: Floors) -> Floats:
    """The square metres that each voxel of floor stands for. A wall's face halves its outer voxels."""
    return (1 + floors.beside_walls * volume.conservative / 2) * ~floors.doorway * volume.pitch**2


def _stairs(volume: Volume) -> dict[str, float]:
    """Averaged along whole flights, which resolves a step far more finely than one voxel."""
    if volume.pitch > (_COARSEST_FOR_REAL_STAIRS if volume.conservative else _COARSEST_FOR_STAIRS):
        return {}
    length, rise, steps = find_flights(volume, only_circulation=True)[:, 5:].T
    if steps.sum() * volume.pitch < 1.5:
        return {}
    usual = np.abs(rise / length / np.median(np.repeat(rise / length, steps)) - 1) < 0.35
    scale = volume.pitch / max(steps[usual].sum(), 1)
    return {"stair_rise": rise[usual].sum() * scale, "stair_run": length[usual].sum() * scale}


def _supported_share(volume: Volume, floors: Floors) -> float:
    material = volume.labels > 0
    if not material.any():
        return 0.0
    pieces, count = ndimage.label(material)
    lowest = floors.levels[0] if floors.levels else int(material.any(axis=(0, 1)).argmax())
    grounded = np.zeros(count + 1, np.bool_)
    grounded[pieces[:, :, : lowest + volume.voxels(_FOOTING)]] = True
    return float(grounded[pieces[material]].mean())
