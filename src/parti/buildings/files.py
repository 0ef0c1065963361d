"""A volume as any of the files that it can be saved in."""

from parti.buildings.storage import volume_bytes
from parti.buildings.volume import Volume
from parti.errors import PartiError

MODEL_SUFFIXES = (".glb", ".obj", ".stl", ".ply", ".3dm")


def file_bytes(
    volume: Volume, suffix: str, *, smooth: bool = False, blend: float = 0.0, seed: int = 0
) -> bytes:
    """The voxels (.npz, .vox), or their model."""
    if suffix == ".npz":
        return volume_bytes(volume)

    from parti.buildings.meshing import dithered, to_scene
    from parti.buildings.vox import vox_bytes
    from parti.geometry.write import write_scene

    if suffix == ".vox":
        return vox_bytes(dithered(volume, blend, seed))
    if suffix not in MODEL_SUFFIXES:
        raise PartiError(f"Use one of the endings .npz, .vox, {', '.join(MODEL_SUFFIXES)}.")
    return write_scene(to_scene(volume, smooth=smooth, blend=blend, seed=seed), suffix)
