"""The trees that frame the picture. Each is tried in many places, by projecting its leaves."""

from dataclasses import replace

import numpy as np

from parti.gardens.plants import SPECIES, plant
from parti.gardens.scenery.plan import OPENING_DISTANCE, Floats
from parti.gardens.scenery.programme import FROM_ABOVE
from parti.gardens.scenery.site import Site

_FINE_BOUGHS = {"maple": 6.2, "willow": 8.5, "pine": 7.5, "plum": 5.2}  # bear a close look, at these heights
_PLACES, _LEAVES = 60, 1500


def keep_mirror(site: Site) -> None:
    """Nothing in the foreground may stand before the building's reflection."""
    focus = site.plan.focus
    half, near = 0.3 * focus.size.width, 0.62 * site.plan.station.reach
    (left, top, _), (right, _, _) = site.sight.places(
        [(x, -focus.size.depth / 2 - 2, -0.4) for x in (-half, half)]
    )
    site.sight.keep(np.array([left, top, right, top + 0.2, near]))


def frame_picture(site: Site) -> None:
    """Boughs hang into an upper corner, a tree leans in opposite, and the accent stands beyond."""
    plan, programme, allows = site.plan, site.programme, site.programme.wishes.allows
    station, lands = plan.station, plan.headlands
    accent = programme["accent"] if allows(programme["accent"]) else "elm"
    if programme.opening:
        _dress_opening(site)
    elif programme["viewpoint"] not in (*FROM_ABOVE, "from_inside"):
        both = any(map(programme.composes, ("flanked_view", "added_view", "framed_view")))
        bough = next(filter(allows, [id for id in (accent, *_FINE_BOUGHS) if id in _FINE_BOUGHS]), "elm")
        for way in (lands.side, -lands.side)[: 1 + both]:
            near = station.spot(1.35 * way, min(10.5 / station.reach, 0.55))
            _lean_in(site, bough, _FINE_BOUGHS.get(bough, 9), near, 0.13)
    leaning = accent if accent in ("willow", "pine") and site.rng.random() < 0.6 else "elm"
    _lean_in(
        site, leaning, min(0.42 * station.reach, 11), lands.middle + np.array([-2.5 * lands.side, 1]), 0.15
    )
    for way in (-1, 1):
        _lean_in(site, accent, 1.1 * SPECIES[accent].height, station.spot(0.68 * way, 0.92), 0.07)


def _lean_in(site: Site, species: str, height: float, near: Floats, share: float) -> None:
    """One tree close to `near` that fills about `share` of the picture, high up, and hides nothing."""
    points = near + site.rng.normal(0, 2.8, (6 * _PLACES, 2))
    points = points[site.plantable(points, 0.35) & (site.room(points) > 0.9)][:_PLACES]
    if not (len(points) and site.programme.wishes.allows(species)):
        return
    inwards = (180 if near[0] > site.plan.station.x else 0) + site.rng.normal(0, 20)
    (tree,) = plant(
        species, (0, 0, 0), site.programme["season"], int(site.rng.integers(2**31)), height, inwards
    )
    vertices = np.concatenate([part.vertices for part in tree.parts])
    crown = vertices[site.rng.integers(len(vertices), size=_LEAVES)] @ tree.transforms[0, :3, :3].T
    trunk = np.linspace((0, 0, 0), (0, 0, 0.4 * height), 20)
    feet, radius = site.ground.on(points), SPECIES[species].radius * height / SPECIES[species].height
    cells, intrusion = site.sight.cover(feet[:, None] + np.r_[crown, trunk])
    misfit = abs(cells.mean(axis=(1, 2)) / share - 1) + 2 * cells[:, 12:].mean(axis=(1, 2)) + 0.8 * intrusion
    crowns = feet, np.full(len(feet), 0.8 * radius), np.full(len(feet), height)
    misfit += 1.2 * site.shading(*crowns)
    misfit += 0.04 * np.linalg.norm(points - near, axis=1)
    misfit[(intrusion > 0.6) | site.crowding(*crowns)] = np.inf
    if np.isfinite(misfit).any():
        foot, transforms = feet[[misfit.argmin()]], tree.transforms.copy()
        transforms[:, :3, 3] = foot
        site.scene.instances.append(replace(tree, transforms=transforms))
        site.occupy(foot, 0.45 * radius)


def _dress_opening(site: Site) -> None:
    """The wall before the camera is a sheet of paper, on which bamboo and its shadow are the painting."""
    x, y = site.plan.view.eye[0], site.plan.view.eye[1] + OPENING_DISTANCE - 0.5
    side, gate = site.plan.side, site.programme.opening == "framed_view"
    for species in list(filter(site.programme.wishes.allows, ("bamboo", "banana")))[:1]:
        site.plant(
            species,
            np.array([[x + side * out, y, 0] for out in (2.2, 2.6)])
            + np.array([0.3 * side * (not gate), 0, 0]),
            (3.3, 2.6),
        )
    tufts = [[x + way * (1.25 + 0.2 * n), y + 0.15, 0] for way in (-1, 1) for n in range(6)]
    site.plant("grass", np.array(tufts))
