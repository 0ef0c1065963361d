"""Volumes on disk: Parti's .npz, NumPy arrays of any origin, and MagicaVoxel's .vox."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from parti.buildings.names import UNSURE
from parti.buildings.volume import DEFAULT_PITCH, MAX_VOXELS, OTHER, Volume, check_pitch, check_size
from parti.buildings.vox import read_vox
from parti.compute.progress import notes
from parti.errors import PartiError

if TYPE_CHECKING:
    from parti.buildings.massing.massing import Massing

VERSION = 1
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error, struct.error)


def volume_bytes(volume: Volume, massing: "Massing | None" = None) -> bytes:
    """A .npz file. The same volume always gives the same bytes, which NumPy's own writer does not promise."""
    arrays = {
        "labels": volume.labels,
        "pitch": np.float64(volume.pitch),
        "origin": volume.origin,
        "conservative": np.bool_(volume.conservative),
        "version": np.int64(VERSION),
        **(massing.to_arrays() if massing else {}),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.asarray(array))
    return buffer.getvalue()


def read_volume(path: Path, pitch: float | None = None, up: str | None = None) -> Volume:
    """A voxel array. `pitch` serves a file that states none; `up` names the axis that points up."""
    try:
        if path.stat().st_size == 0:
            raise PartiError("the file is empty.")
        arrays = read_vox(path.read_bytes()) if path.suffix.lower() == ".vox" else _read_arrays(path)
        return _to_volume(arrays, path.name, pitch, up)
    except PartiError as error:
        raise PartiError(f"{path.name}: {error}") from error
    except OSError as error:
        raise PartiError(f"{path.name}: it cannot be opened ({error.strerror or error}).") from error
    except (*_DAMAGE, MemoryError, RecursionError) as error:
        raise PartiError(f"{path.name}: it is cut short, damaged or not a voxel array.") from error


def read_massing(path: Path) -> "Massing | None":
    """The massing that a generated building was saved with. Read its volume first: that checks the file."""
    from parti.buildings.massing.massing import Massing

    arrays = _read_arrays(path)
    return Massing.from_arrays(arrays) if {"mass", "levels", "wells"} <= arrays.keys() else None


def _read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    if not zipfile.is_zipfile(path):
        return {"labels": np.load(path, mmap_mode="r")}
    with np.load(path) as stored:
        if sum(member.file_size for member in stored.zip.infolist()) > 2 * MAX_VOXELS:
            raise PartiError(f"it would unpack to more than {2 * MAX_VOXELS / 1e9:g} GB.")
        return {name: np.asarray(array) for name, array in stored.items()}


def _to_volume(arrays: Mapping[str, NDArray[Any]], name: str, pitch: float | None, up: str | None) -> Volume:
    if int(arrays.get("version", VERSION)) > VERSION:
        raise PartiError("it was saved by a newer Parti. Update Parti to read it.")
    grids = [arrays["labels"]] if "labels" in arrays else [a for a in arrays.values() if a.ndim >= 3]
    if len(grids) != 1:
        raise PartiError(
            f"it should hold one 3D array, or one called 'labels'; it holds {', '.join(arrays)}."
        )
    grid = grids[0] if grids[0].ndim == 3 else np.squeeze(grids[0])
    if grid.ndim != 3 or grid.dtype.kind not in "buif" or not grid.size:
        raise PartiError(f"it should hold a 3D array of numbers, not {grid.dtype} of shape {grid.shape}.")
    check_size(grid.shape)
    if "pitch" in arrays:
        (pitch, *others) = np.unique(arrays["pitch"]).astype(float).tolist()
        if others:
            raise PartiError("its voxels are not cubes: 'pitch' should be one number.")
    elif pitch is None:
        pitch = DEFAULT_PITCH
        notes.info("%s states no pitch, so %g m was assumed. Give another with --pitch.", name, pitch)
    check_pitch(float(pitch or 0))
    origin = np.asarray(arrays.get("origin", np.zeros(3)), np.float64)
    if origin.shape != (3,) or not np.isfinite(origin).all():
        raise PartiError("'origin' should be three numbers.")
    volume = Volume(np.zeros(0, np.uint8), float(pitch or 0), origin, bool(arrays.get("conservative", False)))
    return _labelled(volume, _upright(grid, up or "z"), name, stated="labels" in arrays and "pitch" in arrays)


def _upright(grid: NDArray[Any], up: str) -> NDArray[Any]:
    if up[-1] == "z":
        return np.rot90(grid, 2 * up.startswith("-"), (1, 2))
    return np.rot90(grid, -1 if up.startswith("-") else 1, ("xy".index(up[-1]), 2))


def _labelled(volume: Volume, grid: NDArray[Any], name: str, *, stated: bool) -> Volume:
    """Labels as they are. Anything else says only where material is, and is labelled by its shape."""
    low, high = grid.min(), grid.max()
    if not np.isfinite([low, high]).all():
        raise PartiError("some of its voxels are not numbers.")
    are_labels = low >= 0 and high <= OTHER and (grid.dtype.kind != "f" or (grid == np.rint(grid)).all())
    if are_labels and (high > 1 or (stated and grid.dtype.kind != "b")):
        return replace(volume, labels=np.array(grid, np.uint8, order="C"))
    if stated and grid.dtype.kind in "ui":
        raise PartiError(f"its labels should run from 0 to {OTHER}, not from {low} to {high}.")
    if low < 0:
        raise PartiError("it holds negative values. Save the material as an array of true and false.")
    from parti.buildings.voxel_labels import label_voxels

    material = grid > (0.5 if grid.dtype.kind == "f" else 0)
    volume = replace(volume, labels=np.ascontiguousarray(material).astype(np.uint8) * np.uint8(UNSURE))
    label_voxels(volume)
    notes.info(
        "%s holds no labels, so they were worked out from its shape, with z up unless --up is given.", name
    )
    return volume
