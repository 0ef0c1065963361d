"""Scanned points to voxels: strays dropped, and the gaps between points closed."""

import numpy as np
from scipy import ndimage

from parti.buildings.names import UNSURE
from parti.buildings.volume import EMPTY, FLOOR, OTHER, WALL, Mask, Volume
from parti.geometry.scene import Cloud

_CHUNK = 1_000_000
_WIDEST_GAP = 0.3  # metres between points on one surface; far narrower than a door
_SPACINGS = 3.0  # between random points, holes are seldom wider than this many mean spacings
_WIDEST_SHADOW = 1.2  # in a floor or ceiling, behind furniture or under the scanner
_SMALLEST_THING = 0.2  # square metres
_SMALLEST_SHARE = 0.04  # of the scan; smaller islands were glimpsed through a window or in a mirror


def mark_scans(volume: Volume, clouds: list[Cloud]) -> list[str]:
    """Mark as unsure the voxels of every scanned surface. Returns what the user should know."""
    seen = np.zeros(volume.labels.shape, np.bool_)
    for cloud in clouds:
        shift = np.array(cloud.offset) - volume.origin
        for start in range(0, len(cloud.points), _CHUNK):
            cells = ((cloud.points[start : start + _CHUNK] + shift) / volume.pitch).astype(np.int32)
            seen.ravel()[np.ravel_multi_index(tuple(cells.T), seen.shape, mode="clip")] = True
    gap = round(_WIDEST_GAP / volume.pitch) + 1
    surfaces = _closed(seen, (gap, gap, 1)) | _closed(seen, (1, 1, gap))
    spacing, said = _spacing(volume, seen, sum(len(cloud.points) for cloud in clouds)), []
    if (wide := min(_SPACINGS * spacing, _WIDEST_SHADOW)) > _WIDEST_GAP + volume.pitch:
        gap = volume.voxels(wide) + 1
        for plane in ((gap, gap, 1), (gap, 1, gap), (1, gap, gap)):
            surfaces |= _closed(seen, plane)
        said.append(f"Its points are {spacing:.2f} m apart, so gaps up to {wide:.1f} m were closed.")
    surfaces = _without_specks(surfaces, _SMALLEST_THING / volume.pitch**2)
    _mend_shadows(volume, surfaces)
    surfaces = _without_specks(surfaces, _SMALLEST_SHARE * np.count_nonzero(surfaces))
    if np.count_nonzero(seen & surfaces) < np.count_nonzero(seen) / 2:
        surfaces |= seen
        said.append("Most points form no surface, and were kept as they are. Try a larger pitch.")
    volume.labels[surfaces & (volume.labels == EMPTY)] = UNSURE
    return said


def _spacing(volume: Volume, seen: Mask, count: int) -> float:
    """The mean distance between points, from the number of coarse cells that their surfaces cross."""
    side = volume.voxels(_WIDEST_SHADOW)
    for axis in range(3):
        seen = np.logical_or.reduceat(seen, np.arange(0, seen.shape[axis], side), axis)
    return float(side * volume.pitch * np.sqrt(np.count_nonzero(seen) / count))


def mark_furniture(volume: Volume) -> None:
    """In a scan, small level or upright patches are furniture."""
    for label, least_area in ((FLOOR, 5.0), (WALL, 1.5)):
        patches = volume.labels == label
        volume.labels[patches & ~_without_specks(patches, least_area / volume.pitch**2)] = OTHER


def _mend_shadows(volume: Volume, surfaces: Mask) -> None:
    """Complete the floors, ceilings and walls where furniture, or the scanner itself, hid them."""
    area = surfaces.sum(axis=(0, 1))
    usual = ndimage.median_filter(area, 2 * volume.voxels(1.0) + 1, mode="reflect")
    peaks = (area == ndimage.maximum_filter(area, 5)) & (area > 1.3 * usual) & (area * volume.pitch**2 > 4)
    shadow, sheets = (volume.voxels(_WIDEST_SHADOW),) * 2, {}
    for z in np.flatnonzero(peaks).tolist():
        near = surfaces[:, :, max(z - 1, 0) : z + 2].any(axis=2)
        sheet = ndimage.grey_opening(near, max(2, volume.voxels(0.45)), mode="constant")  # without the walls
        sheets[z] = _closed(sheet, shadow)
    if not sheets:
        return
    floor, ceiling = min(sheets), max(sheets)
    one_storey = 2 < (ceiling - floor) * volume.pitch < 4.5
    if one_storey:  # what was seen of the floor has a ceiling, and the other way round
        plan = ndimage.binary_fill_holes(_closed(sheets[floor] | sheets[ceiling], shadow))
        sheets = {floor: plan, ceiling: plan}
        room = surfaces[:, :, floor + 2 : ceiling - 1]
        walls = (room.mean(axis=2) > 0.45) & room[:, :, -volume.voxels(0.45) :].any(axis=2)
        surfaces[walls, floor : ceiling + 1] = True
    for z, sheet in sheets.items():
        if not one_storey:  # a gap with something just under it is a stairwell
            sheet &= ~surfaces[:, :, max(z - volume.voxels(2.2), 0) : z + 2].any(axis=2)
        surfaces[:, :, z] |= sheet


def _closed(mask: Mask, size: tuple[int, ...]) -> Mask:
    padded = np.pad(mask, [(side, side) for side in size])
    return np.asarray(ndimage.grey_closing(padded, size)[tuple(slice(side, -side) for side in size)])


def _without_specks(mask: Mask, least: float) -> Mask:
    pieces, _ = ndimage.label(mask, np.ones((3, 3, 3)))
    sizes = np.bincount(pieces[mask], minlength=1)
    kept = mask.copy()
    kept[mask] = (sizes >= min(least, sizes.max()))[pieces[mask]]
    return kept
