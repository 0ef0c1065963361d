"""A space frame's geometry, whether it was generated or drawn. Metres, z up."""

from dataclasses import dataclass

from parti.frames.arrays import Flags, Floats, Indices

LAYERS = ("top", "bottom", "web", "columns")
TOP, BOTTOM, WEB, COLUMNS = range(4)


@dataclass(frozen=True, eq=False)
class Frame:
    """Joints, bars, supports and the roof that they carry."""

    joints: Floats  # (n, 3)
    ends: Indices  # (m, 2)
    layers: Indices  # (m,) into LAYERS
    held: Flags  # (n, 3)
    panels: Indices  # (p, 4) joints, anticlockwise from above; a triangle repeats its last corner
