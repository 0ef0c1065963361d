"""How a picture looks."""

from dataclasses import dataclass

from parti.geometry.scene import Colour


@dataclass(frozen=True)
class Style:
    """The default is a presentation model in a photographer's studio."""

    lines: bool = False  # ink along the creases and silhouettes of meshes
    ground: Colour = (0.965, 0.955, 0.935, 1.0)
    shadow: float = 1.0  # how dark the ground's shadow is; 0 leaves a plain page
    sun_azimuth: float = -62.0  # degrees from the camera's own; negative is to its left
    sun_elevation: float = 52.0
