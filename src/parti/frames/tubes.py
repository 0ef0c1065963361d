"""The catalogue of round steel tubes, and what each can carry. SI units."""

import numpy as np

from parti.frames.arrays import Floats

MODULUS = 210e9
YIELD_STRENGTH = 355e6
DENSITY = 7850.0
CARBON = 2.5  # kg CO₂e per kg of tube, cradle to gate
MAX_SLENDERNESS = 200.0
_IMPERFECTION = 0.21  # buckling curve a of EN 1993-1-1, for hot-finished tubes

# Outside diameter and wall in mm. Each is heavier and stiffer than the last, and none buckles locally.
_SIZES = (
    (26.9, 2.6), (33.7, 2.6), (42.4, 2.6), (48.3, 3.2), (60.3, 3.2), (76.1, 3.2), (88.9, 3.2), (88.9, 4.0),
    (114.3, 4.0), (114.3, 5.0), (139.7, 5.0), (168.3, 5.0), (168.3, 6.3), (193.7, 8.0), (219.1, 8.0),
    (244.5, 10.0), (273.0, 12.5), (323.9, 12.5), (355.6, 16.0), (406.4, 20.0), (508.0, 25.0), (610.0, 30.0),
    (762.0, 40.0),
)  # fmt: skip
NAMES = tuple(f"CHS {diameter:g}x{wall:g}" for diameter, wall in _SIZES)
DIAMETERS, WALLS = np.array(_SIZES).T / 1000
AREAS = np.pi * WALLS * (DIAMETERS - WALLS)
GYRATION_RADII = np.hypot(DIAMETERS, DIAMETERS - 2 * WALLS) / 4


def compression_resistance(lengths: Floats, areas: Floats, gyration_radii: Floats) -> Floats:
    """Flexural buckling of pin-ended tubes (EN 1993-1-1, equation 6.49). The arguments broadcast."""
    slenderness = np.maximum(lengths / (gyration_radii * np.pi * np.sqrt(MODULUS / YIELD_STRENGTH)), 0.2)
    squared = slenderness * slenderness
    phi = 0.5 * (1 + _IMPERFECTION * (slenderness - 0.2) + squared)
    resistance: Floats = areas * YIELD_STRENGTH / (phi + np.sqrt(phi * phi - squared))
    return resistance
