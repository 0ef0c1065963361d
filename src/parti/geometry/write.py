"""The one 3D writer."""

from collections.abc import Callable
from dataclasses import replace

from parti.errors import PartiError
from parti.geometry.instances import flattened
from parti.geometry.scene import Scene
from parti.geometry.write_cad import write_3dm, write_dxf
from parti.geometry.write_glb import write_glb
from parti.geometry.write_meshes import write_obj, write_ply, write_stl

_WRITERS: dict[str, Callable[[Scene], bytes]] = {
    ".glb": write_glb,
    ".obj": write_obj,
    ".stl": write_stl,
    ".ply": write_ply,
    ".3dm": write_3dm,
    ".dxf": write_dxf,
}
WRITTEN_SUFFIXES = tuple(_WRITERS)


def write_scene(scene: Scene, suffix: str) -> bytes:
    """The bytes of a file of the kind that `suffix` names, in metres."""
    writer = _WRITERS.get(suffix.lower())
    if writer is None:
        raise PartiError(f"A model cannot be saved as {suffix!r}. Use one of {', '.join(WRITTEN_SUFFIXES)}.")
    groups = [
        replace(group, parts=parts)
        for group in scene.instances
        if len(group.transforms) and (parts := tuple(part for part in group.parts if len(part.faces)))
    ]
    filled = Scene(
        [mesh for mesh in scene.meshes if len(mesh.faces)],
        [bars for bars in scene.bars if len(bars.ends)],
        [cloud for cloud in scene.clouds if len(cloud.points)],
        instances=groups,
    )
    if not (filled.meshes or filled.bars or filled.clouds or groups):
        raise PartiError("The model has no surfaces, lines or points to save.")
    return writer(filled if writer is write_glb else flattened(filled))
