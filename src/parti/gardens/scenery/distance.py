"""Scenery borrowed from beyond the wall: a pagoda and ranges of hills."""

from functools import cache

import numpy as np
from scipy import ndimage

from parti.gardens.scenery.plan import ASPECT, Floats
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, skin, smooth_mesh, turned
from parti.geometry.instances import placements
from parti.geometry.scene import Mesh

_STOREYS = 7
_PAGODA_HEIGHT = 42.0


def borrow_pagoda(site: Site) -> None:
    """On the open side, as far off as lets its mast stay in the picture. The trees part before it."""
    view, side = site.plan.view, site.plan.side
    station, most = site.plan.station, 0.38 if site.programme.opening else 0.72
    across = np.clip(2 * site.sight.places([(site.plan.slots["inlet"], 0, 0)])[0, 0] - 1, -most, most)
    places = np.c_[station.spot(across, np.geomspace(1.8, 12, 40)), np.zeros(40)]
    if view.upright or site.programme["viewpoint"] == "low_angle":
        heads = site.sight.places(places + np.array([0, 0, _PAGODA_HEIGHT]))[:, 1]
        foot, height = (
            places[np.argmin(abs(heads - (0.2 if site.programme.opening else 0.13)))],
            _PAGODA_HEIGHT,
        )
    else:  # from above, only a small pagoda close behind the wall can be seen
        foot = np.array([site.plan.slots["inlet"] + 4 * side, site.plan.boundary[:, 1].max() + 6, 0])
        height = 0.45 * site.plan.station.reach * ASPECT + 8
    site.copies(_pagoda(), placements(foot, 0, height / _PAGODA_HEIGHT), "pagoda")
    site.sight.keep(
        site.sight.boxes((foot + np.array([0, 0, 0.42 * height]))[None], 0.16 * height, 0.58 * height)[0]
    )
    site.occupy(foot[None], 0.2 * height)


def borrow_hills(site: Site) -> None:
    """Three ranges, each paler than the last."""
    x = np.linspace(-1, 1, 180)
    section = np.sin(np.linspace(0, np.pi, 12))[:, None]
    for far, rise in ((260, 0.17), (420, 0.23), (650, 0.27)):
        noise = site.rng.standard_normal((12, len(x)))
        crest = sum(
            grain**1.5 * ndimage.gaussian_filter1d(noise[n], grain) for n, grain in enumerate((9, 4, 1.5))
        )
        crest = 0.45 + 0.55 * (crest - np.min(crest)) / np.ptp(crest)
        heights = far * rise * section * crest * (1 + 0.1 * ndimage.gaussian_filter(noise, 1)) * (1 - x**8)
        points = np.broadcast_arrays(1.1 * far * x, far * np.linspace(0.8, 1.2, 12)[:, None], heights - 1)
        site.add(smooth_mesh(np.stack(points, axis=2), "hill", "distant_hills"))


@cache
def _pagoda() -> tuple[Mesh, ...]:
    """An octagonal brick core with a timber gallery and an upturned eave at each storey."""
    walls, timbers, roofs, z = [], [], [], 0.0
    corners = np.arange(33) % 4 == 0
    for storey in range(_STOREYS):
        radius, height = 4.3 - 0.27 * storey, 5.4 - 0.27 * storey
        walls.append(skin(turned([(radius, z), (radius, z + height)], 8)))
        timbers.append(skin(turned([(radius, z), (radius + 0.9, z + 0.1), (radius + 0.9, z + 1.0)], 8)))
        timbers += [_door(radius, z + 1, z + height - 1.7, side) for side in range(8)]
        last = storey == _STOREYS - 1
        ring = turned(
            [(radius + 2.1, -1.35), (radius + 1.0, -0.9), (radius, -0.1), (0.2, 2.6 if last else 0)], 8
        )
        eave = np.stack(
            [
                ring[:, n // 4] + (ring[:, min(n // 4 + 1, 8)] - ring[:, n // 4]) * (n % 4 / 4)
                for n in range(33)
            ],
            axis=1,
        )
        eave[0, corners] = eave[0, corners] * (1.1, 1.1, 1) + (0, 0, 0.75)
        roofs.append(skin(eave + np.array([0, 0, z + height])))
        z += height
    rings = [(0.65 - 0.05 * n if n % 2 else 0.2, z + 2.4 + 0.55 * n) for n in range(10)]
    mast = skin(turned([*rings, (0.1, _PAGODA_HEIGHT - 1.5), (0, _PAGODA_HEIGHT)], 8))
    materials = {"plaster": walls, "red_timber": timbers, "tile": roofs, "bronze": [mast]}
    return tuple(mesh(pieces, material, "pagoda") for material, pieces in materials.items())


def _door(radius: float, low: float, high: float, side: int) -> Floats:
    face = turned([(radius + 0.05, low), (radius + 0.05, high)], 8)[:, side : side + 2]
    return skin(face + (face[:, ::-1] - face) * 0.33)
