"""Buildings from files: to volumes, pictures and measures, and back to models. Cheap to import."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from parti.buildings.measure_list import MEASURES
from parti.compute.atomic import write_atomically
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.generator import Made

if TYPE_CHECKING:
    from PIL.Image import Image

    from parti.buildings.volume import Volume
    from parti.geometry.scene import Scene

__all__ = [
    "MEASURES",
    "VOLUME_SUFFIXES",
    "Reading",
    "building_design",
    "draw",
    "load_volume",
    "measure",
    "save",
]

VOLUME_SUFFIXES = frozenset({".npz", ".npy", ".vox"})
VIEWS = ("cutaway", "xray", "plans", "sections")
_DESIGN_VOXELS = 40_000_000  # above this a design's pitch is made coarser
_SMALLEST_BUILDING = 2.0  # metres


@dataclass(frozen=True)
class Reading:
    """How a file becomes a volume. What is left at None is taken from the file, or inferred."""

    pitch: float | None = None
    fit: bool = False  # scale to 64³
    unit: str | None = None
    up: str | None = None
    turn: bool = True  # to the building's main axes
    keep_surroundings: bool = False  # the ground, planting, markers and strays


_AS_IT_IS = Reading()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Start the message of any error in this block with the file's name."""
    try:
        yield
    except MemoryError as error:
        raise PartiError(f"{path.name}: it does not fit in memory. Give a larger pitch.") from error
    except PartiError as error:
        if str(error).startswith(path.name):
            raise
        raise PartiError(f"{path.name}: {str(error)[:1].lower()}{str(error)[1:]}") from error


def load_volume(path: Path, reading: Reading = _AS_IT_IS) -> "Volume":
    """The volume of any 3D file, voxel array or atlas. What was assumed goes to the notes."""
    from parti.buildings.volume import check_pitch

    if reading.pitch is not None:
        check_pitch(reading.pitch)
    with naming(path):
        if path.suffix.lower() == ".png":
            from parti.buildings.atlas import read_atlas

            return read_atlas(path, reading.pitch)
        if path.suffix.lower() in VOLUME_SUFFIXES:
            return _stored(path, reading)
        return _modelled(path, reading)


def _stored(path: Path, reading: Reading) -> "Volume":
    from parti.buildings.storage import read_volume

    volume = read_volume(path, reading.pitch, reading.up)
    if not volume.labels.any():
        raise PartiError("It holds no material.")
    if reading.pitch not in (None, volume.pitch):
        notes.warning("%s is already voxels of %g m, and stays so.", path.name, volume.pitch)
    if reading.fit:
        from parti.buildings.pieces import fit_to_tile

        return fit_to_tile(volume)
    return volume


def _modelled(path: Path, reading: Reading) -> "Volume":
    from threading import Thread

    from parti.geometry.read import read_scene

    if reading.fit and reading.pitch is not None:
        raise PartiError("Fitting to 64³ chooses the pitch itself. Give --fit or --pitch.")
    # Numba takes half a second to start. It can do so while the reader waits for its tessellator.
    warming = Thread(target=_start_numba)
    warming.start()
    try:
        scene = read_scene(
            path, unit=reading.unit, up=reading.up, keep_surroundings=reading.keep_surroundings
        )
    finally:
        warming.join()

    from parti.buildings.volume import DEFAULT_PITCH
    from parti.buildings.voxelize import voxelize
    from parti.geometry.align import to_main_axes

    scene = to_main_axes(scene) if reading.turn else scene
    said, pitch = list(scene.notes), DEFAULT_PITCH if reading.pitch is None else reading.pitch
    tiny = reading.pitch is None and not reading.fit and 0 < _sides(scene)[-1] < _SMALLEST_BUILDING
    if tiny:
        said.append(
            f"It is only {_sides(scene)[-1]:.3g} m across, so it was fitted to 64³. Is --unit needed?"
        )
    try:
        return voxelize(scene, None if reading.fit or tiny else pitch, said)
    finally:  # an assumed unit may be why it failed
        for note in said:
            (notes.warning if note.startswith("Lost") else notes.info)("%s: %s", path.name, note)


def _start_numba() -> None:
    import numpy as np

    from parti.buildings.surface import bounds

    bounds(np.zeros((1, 3)))


def _sides(scene: "Scene") -> list[float]:
    from parti.geometry.transform import bounds

    low, high = bounds(scene)
    return sorted((high - low).tolist())


def save(volume: "Volume", path: Path, *, smooth: bool = False, blend: float = 0.0, seed: int = 0) -> None:
    """Write a volume (.npz, .vox), or its model (.glb, .obj, .stl, .ply, .3dm)."""
    from parti.buildings.files import file_bytes

    with naming(path):
        data = file_bytes(volume, path.suffix.lower(), smooth=smooth, blend=blend, seed=seed)
    write_atomically(path, data)


def measure(volume: "Volume") -> dict[str, float]:
    """The measures of space."""
    from parti.buildings.measures import measure_space

    return measure_space(volume)


def draw(volume: "Volume", views: tuple[str, ...] = VIEWS) -> dict[str, "Image"]:
    """Pictures by name: "cutaway", "xray", "plan-1" and up, "section-1" and "section-2"."""
    from parti.buildings.designs import pictures_of
    from parti.buildings.floors import find_floors
    from parti.buildings.measures import with_structure

    volume = with_structure(volume.trimmed())
    if not volume.labels.any():
        raise PartiError("The volume holds no material.")
    return pictures_of(volume, find_floors(volume), views)


def building_design(path: Path, scene: "Scene | None") -> Made | None:
    """A design from a model that has been read, or from a voxel array. None if a model has no storey."""
    if scene is None:
        from parti.buildings.designs import volume_design

        volume = load_volume(path)
        with naming(path):
            return volume_design(volume)
    if not (scene.meshes or scene.clouds) or (sides := _sides(scene))[0] < _SMALLEST_BUILDING * 0.9:
        return None

    from parti.buildings.designs import pictured
    from parti.buildings.floors import find_floors
    from parti.buildings.storage import volume_bytes
    from parti.buildings.volume import DEFAULT_PITCH
    from parti.buildings.voxelize import voxelize
    from parti.geometry.align import to_main_axes

    turned = to_main_axes(scene)
    sides = _sides(turned)
    pitch = max(DEFAULT_PITCH, round((sides[0] * sides[1] * sides[2] / _DESIGN_VOXELS) ** (1 / 3), 2))
    with naming(path):
        volume = voxelize(turned, pitch).trimmed()
        floors = find_floors(volume)
        if not floors.levels:
            return None
        made = pictured(volume, floors, {".npz": volume_bytes(volume)})
    made.notes.extend(turned.notes[len(scene.notes) :])
    if pitch > DEFAULT_PITCH:
        made.notes.append(f"The model is large, so it was measured with voxels of {pitch:g} m.")
    return made
