"""Frames as 3D models."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.arrays import Floats
from parti.frames.frame import LAYERS
from parti.frames.sizing import Structure
from parti.geometry.scene import Bars, Colour, Mesh, Scene

if TYPE_CHECKING:
    from PIL.Image import Image

VIEWS = ("plain", "forces", "utilisation")
_COLOURS: dict[str, Colour] = {
    "top": (0.12, 0.14, 0.17, 1.0),
    "bottom": (0.36, 0.38, 0.42, 1.0),
    "web": (0.52, 0.54, 0.57, 1.0),
    "columns": (0.16, 0.18, 0.21, 1.0),
}
_GLASS: Colour = (0.42, 0.66, 0.78, 0.36)  # without a skin, a mesh of thin tubes shows no form
_FORCE_RAMP = np.array([[24, 70, 160], [96, 156, 212], [176, 176, 178], [236, 134, 96], [178, 24, 43]])
_USAGE_RAMP = np.array([[176, 176, 178], [244, 208, 111], [232, 133, 58], [178, 24, 43]])


def frame_scene(structure: Structure, view: str, glazed: bool = True) -> Scene:
    """The tubes at their true sizes, a set of bars for each layer. The plain view has a glass roof."""
    frame, colours = structure.frame, _bar_colours(structure, view)
    groups = []
    for number, layer in enumerate(LAYERS):
        if (chosen := frame.layers == number).any():
            used, ends = np.unique(frame.ends[chosen], return_inverse=True)
            groups.append(
                Bars(
                    frame.joints[used],
                    ends.reshape(-1, 2).astype(np.int32),
                    tubes.DIAMETERS[structure.sizes[chosen]] / 2,
                    layer,
                    _COLOURS[layer],
                    None if colours is None else colours[chosen],
                )
            )
    if not (glazed and view == "plain" and len(frame.panels)):
        return Scene(bars=groups)
    faces = frame.panels[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)
    glass = Mesh(frame.joints, faces[faces[:, 1] != faces[:, 2]], "roof", "roof", "glass", colour=_GLASS)
    return Scene([glass], groups)


def _bar_colours(structure: Structure, view: str) -> NDArray[np.uint8] | None:
    if view not in VIEWS:
        raise PartiError(f"A frame's view must be one of {', '.join(VIEWS)}, not {view!r}.")
    if view == "utilisation":
        return _ramp(structure.utilisation, _USAGE_RAMP)
    if view == "forces":  # a few columns would otherwise leave the whole roof pale
        scale = max(float(np.percentile(np.abs(structure.forces), 95)), 1e-9)
        return _ramp(0.5 + structure.forces / scale / 2, _FORCE_RAMP)
    return None


def _ramp(values: Floats, stops: NDArray[np.int64]) -> NDArray[np.uint8]:
    places = np.linspace(0, 1, len(stops))
    return (
        np.column_stack([np.interp(values, places, channel) for channel in stops.T]).round().astype(np.uint8)
    )


def frame_picture(structure: Structure, view: str = "plain", size: tuple[int, int] = (1024, 768)) -> "Image":
    """Every frame from the same side and in the same light, so that jurors compare forms alone."""
    from parti.render.picture import Camera, Style, render

    return render(frame_scene(structure, view), size, Camera(28.0, 22.0), Style(sun_elevation=68.0))
