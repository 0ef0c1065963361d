"""Scanned points to voxels: strays dropped, and the gaps between points closed."""

import numpy as np
from scipy import ndimage

from parti.buildings.names import UNSURE
from parti.buildings.volume import EMPTY, FLOOR, OTHER, WALL, Mask, Volume
from parti.geometry.scene import Cloud

_CHUNK = 1_000_000
_WIDEST_GAP = 0.3  # metres between points on one surface; far narrower than a door
_WIDEST_SHADOW = 1.2  # in a floor or ceiling, behind furniture or under the scanner
_SMALLEST_THING = 0.5  # square metres


def mark_scans(volume: Volume, clouds: list[Cloud]) -> None:
    """Mark as unsure the voxels of every scanned surface."""
    seen = np.zeros(volume.labels.shape, np.bool_)
    for cloud in clouds:
        shift = np.array(cloud.offset) - volume.origin
        for start in range(0, len(cloud.points), _CHUNK):
            cells = ((cloud.points[start : start + _CHUNK] + shift) / volume.pitch).astype(np.int32)
            seen.ravel()[np.ravel_multi_index(tuple(cells.T), seen.shape, mode="clip")] = True
    gap = round(_WIDEST_GAP / volume.pitch) + 1
    surfaces = _closed(seen, (gap, gap, 1)) | _closed(seen, (1, 1, gap))
    surfaces = _without_specks(surfaces, _SMALLEST_THING / volume.pitch**2)
    _mend_levels(volume, surfaces)
    volume.labels[surfaces & (volume.labels == EMPTY)] = UNSURE


def mark_furniture(volume: Volume) -> None:
    """In a scan, small level or upright patches are furniture."""
    for label, least_area in ((FLOOR, 5.0), (WALL, 1.5)):
        patches = volume.labels == label
        volume.labels[patches & ~_without_specks(patches, least_area / volume.pitch**2)] = OTHER


def _mend_levels(volume: Volume, surfaces: Mask) -> None:
    """Close the shadows in each layer that is a floor or a ceiling: one far fuller than those around it."""
    area = surfaces.sum(axis=(0, 1))
    usual = ndimage.median_filter(area, 2 * volume.voxels(1.0) + 1, mode="constant")
    peaks = (area == ndimage.maximum_filter(area, 3)) & (area > 1.6 * usual) & (area * volume.pitch**2 > 4)
    shadow = volume.voxels(_WIDEST_SHADOW)
    for z in np.flatnonzero(peaks):
        near = surfaces[:, :, max(z - 1, 0) : z + 2].any(axis=2)
        sheet = ndimage.grey_opening(near, max(2, volume.voxels(0.6)), mode="constant")  # without the walls
        surfaces[:, :, z] |= _closed(sheet, (shadow, shadow)) & ~near


def _closed(mask: Mask, size: tuple[int, ...]) -> Mask:
    padded = np.pad(mask, [(side, side) for side in size])
    return np.asarray(ndimage.grey_closing(padded, size)[tuple(slice(side, -side) for side in size)])


def _without_specks(mask: Mask, least: float) -> Mask:
    pieces, _ = ndimage.label(mask, np.ones((3, 3, 3)))
    sizes = np.bincount(pieces[mask], minlength=1)
    return np.asarray(mask & (sizes >= min(least, sizes.max()))[pieces])
