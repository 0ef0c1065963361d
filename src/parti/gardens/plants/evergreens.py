"""Pine and bamboo."""

import numpy as np

from parti.gardens.plants.branches import grow
from parti.gardens.plants.shapes import UP, blades, curves, in_ball, level, shades, tubes, unit
from parti.geometry.scene import Mesh


def pine(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """A leaning, winding trunk whose limbs carry flat clouds of needles, the longest reaching towards +x."""
    pads, tufts, needles = 15, 95, 26
    spine = np.array(
        [[0, 0, -0.4], [0.1, 0, 1.6], [2.6, 0.5, 2.6], [-0.9, -0.7, 4.6], [1.9, 0.4, 5.4], [1.3, 0, 6.6]]
    )
    spine[1:, :2] += random.normal(0, 0.3, (5, 2))
    climb = np.linspace(0, 1, 26)
    trunk = tubes(curves(list(spine), climb)[None], 0.045 + 0.15 * (1 - climb) + 0.08 * (1 - climb) ** 12, 9)
    heights = np.linspace(0.42, 1, pads) ** 0.9
    starts, outward = (
        curves(list(spine), heights),
        level(2.4 * np.arange(pads) + random.normal(0, 0.25, pads)),
    )
    reach = (0.1 + 3.1 * (1 - heights) ** 0.6) * random.uniform(0.75, 1.1, pads) * (1 + 0.25 * outward[:, 0])
    centres = starts + outward * reach[:, None] + UP * (0.3 - 0.1 * reach)[:, None]
    # Each pad is three overlapping domes, so that its outline is ragged.
    knots = (in_ball(random, pads, 3) * [0.9, 0.9, 0.12])[:, np.arange(tufts) % 3]
    spread = np.sqrt(random.random((pads, tufts, 1)))
    domes = 0.62 * spread * level(random.uniform(0, 7, (pads, tufts))) + 0.22 * UP * (1 - spread**2)
    tips = (centres[:, None] + (knots + domes) * (0.75 + 0.14 * reach)[:, None, None]).reshape(-1, 3)
    owners = np.arange(pads, dtype=np.int64).repeat(tufts // 5)
    limbs = grow(random, tips[::5] - 0.06 * UP, owners, starts, unit(outward - 0.4 * UP), 0.17, 0.6, 0.15)
    shape = (len(tips), needles)
    along = unit(in_ball(random, *shape) + 0.4 * UP) * random.uniform(0.13, 0.22, (*shape, 1))
    tones = random.uniform(0.1, 0.7, (len(tips), 1)) + 1.6 * along[..., 2]
    colours = shades("273d28 3c5533 657c43" if season == "spring" else "253b27 384f31 556e3e", tones)
    return [
        trunk,
        *limbs.meshes(),
        blades(tips[:, None], along, in_ball(random, *shape), 11, colours, "leaf"),
    ]


def bamboo(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Jointed culms that bow outwards under plumes of narrow leaves."""
    culms, sprays, leaves, joints = 30, 52, 18, 14
    outward = level(random.uniform(0, 7, culms))
    feet = outward * 0.85 * np.sqrt(random.random((culms, 1))) - 0.2 * UP
    heights = random.uniform(3.6, 6.2, (culms, 1))
    bow = (0.6 * outward + feet * [1, 1, 0] * 0.6 + in_ball(random, culms) * [0.6, 0.6, 0]) * heights / 5
    spines = [
        feet,
        feet + 0.5 * heights * UP,
        feet + 0.95 * heights * UP + 0.35 * bow,
        feet + heights * UP + 1.3 * bow,
    ]
    climb = (np.arange(joints)[:, None] + [0, 0.07]).ravel() / (joints - 0.93)
    rings = np.arange(len(climb) - 1) % 2 == 0
    canes = shades("445a2c 70803b 8f914e a6a78a", np.where(rings, 1, random.uniform(0, 0.65, (culms, 1))))
    stems = tubes(curves(spines, climb), heights * 0.0046 * (1.1 - climb), 4, canes, "stem")

    places = 1 - 0.74 * random.random((culms, sprays)) ** 1.15
    sideways = level(random.uniform(0, 7, (culms, sprays)))
    reach = random.uniform(0.3, 1, (culms, sprays, 1)) * (1.05 - 0.8 * places[..., None])
    forks, runs = curves(spines, places), (sideways + 0.5 * UP) * reach
    shape = (culms, sprays, leaves)
    on_twig = forks[:, :, None] + runs[:, :, None] * random.uniform(0.45, 1.1, (*shape, 1))
    along = unit(0.7 * sideways[:, :, None] - 0.4 * UP + in_ball(random, *shape) * [1.2, 1.2, 0.6])
    along *= random.uniform(0.12, 0.21, (*shape, 1))
    tones = random.uniform(0, 0.4, (culms, 1, 1)) + 0.4 * places[..., None] + random.normal(0, 0.1, shape)
    colours = shades(
        "435f2d 648139 8c9b4f" if season in ("spring", "summer") else "425a2c 647b39 8c914b", tones
    )
    return [
        stems,
        blades(forks, runs, in_ball(random, culms, sprays), 60, shades("647637", 0), "leaf"),
        blades(
            on_twig + 0.07 * in_ball(random, *shape),
            along,
            UP + 1.2 * in_ball(random, *shape),
            5.6,
            colours,
            "leaf",
        ),
    ]
