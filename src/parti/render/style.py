"""How a picture looks."""

from dataclasses import dataclass

from parti.geometry.scene import Colour


@dataclass(frozen=True)
class Style:
    """The default is a presentation model in a photographer's studio."""

    lines: bool = False  # ink along the creases and silhouettes of meshes
    wash: float = 0.0  # 0 keeps the colours of meshes; 1 makes a white plaster model
    ground: Colour = (0.969, 0.957, 0.937, 1.0)
    shadow: float = 1.0  # how dark the ground's shadow is; 0 leaves a plain page
    sun_azimuth: float = -58.0  # degrees from the camera's own; negative is to its left
    sun_elevation: float = 56.0


BUILDING = Style(lines=True, wash=0.6)
"""For a model from a file, whose colours were seldom chosen to be looked at."""
