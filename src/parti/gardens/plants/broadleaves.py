"""Trees and shrubs whose crowns are clouds of leaves: one way of growing, and each species' habit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from parti.gardens.plants.branches import Branches, grow_tree
from parti.gardens.plants.shapes import UP, Points, blades, cups, in_ball, level, shades, unit
from parti.geometry.scene import Mesh


@dataclass(frozen=True)
class Habit:
    """Lengths are in metres. A season that `leaves` leaves out is bare."""

    height: float
    radius: float
    skirt: float  # the share of the height that is below the crown
    lobes: int  # the masses that make up the crown
    lobe: tuple[float, float]  # their radius and half their depth
    sprays: int  # the twigs in each
    trunk: float  # radius
    leaf: float  # length
    leaf_count: int
    leaves: Mapping[str, str]  # each season's colours, from the shaded to the sunlit
    blossom: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # one run of colours a variety
    flower: float = 0.06
    flower_count: int = 0
    petals: int = 0  # with none, flowers are flecks
    fingers: int = 1  # the blades of one leaf
    fork: float = 0.36  # how far towards the crown's middle the trunk divides
    taper: float = 0.0  # 1 narrows the crown to a point
    lean: float = 0.0  # towards +x, as a share of the height
    crookedness: float = 0.1
    droop: float = 0.25

    def __call__(self, random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
        tips, tones = self._crown(random)
        wood = grow_tree(random, tips, self.trunk, self.fork, self.crookedness)
        if season in self.leaves:
            thinned = 0.45 if season in self.blossom and "winter" not in self.leaves else 1.0
            parts = wood.meshes(thinnest=self.trunk / 14)
            parts.append(self._foliage(random, tips, tones, self.leaves[season], thinned))
        else:
            parts = [*wood.meshes(), self._shoots(random, wood)]
        if season in self.blossom:
            colours = self.blossom[season][variety % len(self.blossom[season])]
            parts.append(self._flowers(random, wood, tips, colours, season in self.leaves))
        return parts

    def _crown(self, random: np.random.Generator) -> tuple[Points, Points]:
        """Twig tips on the upper side of lobes that lie on a dome, and a tone for each."""
        order = np.arange(self.lobes)
        rise = 1 - 1.45 * (order + 0.3) / self.lobes
        spread = (
            np.sqrt(1 - rise**2)
            * (1 - self.taper * (rise + 0.45) / 1.45)
            * (self.radius - 0.6 * self.lobe[0])
        )
        reach = random.uniform(0.62, 1.12, self.lobes)
        centres = level(2.4 * order + random.normal(0, 0.35, self.lobes)) * (spread * reach)[:, None]
        depth = self.height * (1 - self.skirt) - self.lobe[1]
        centres[:, 2] = self.height * self.skirt + depth * (rise * (0.5 + reach / 2) + 0.45) / 1.45
        centres[:, 0] += self.lean * centres[:, 2]
        around = unit(random.standard_normal((self.lobes, self.sprays, 3)) + 0.6 * UP)
        around *= random.uniform(0.55, 1.1, (self.lobes, self.sprays, 1)) * random.uniform(
            0.7, 1.25, (self.lobes, 1, 1)
        )
        offsets = around * [self.lobe[0], self.lobe[0], self.lobe[1]]
        offsets[..., 2] -= self.droop * np.einsum("lsi,li->ls", offsets, unit(centres * [1, 1, 0]))
        tones = 0.42 + random.normal(0, 0.15, (self.lobes, 1)) + 0.15 * around[..., 2] + 0.12 * rise[:, None]
        return (centres[:, None] + offsets).reshape(-1, 3), tones.ravel() + random.normal(0, 0.07, tones.size)

    def _spray(self) -> Points:
        """The half-axes of the cloud of leaves round one tip."""
        width = 2.1 * self.lobe[0] / self.sprays**0.5
        return np.array([width, width, 0.6 * width * self.lobe[1] / self.lobe[0]])

    def _foliage(
        self, random: np.random.Generator, tips: Points, tones: Points, colours: str, share: float
    ) -> Mesh:
        shape = (len(tips), int(self.leaf_count * share / len(tips)))
        offsets = in_ball(random, *shape)
        outward = unit(tips - [self.lean * self.height / 2, 0, self.height * self.skirt])[:, None]
        facing = 0.75 * UP + 0.75 * outward + 0.8 * in_ball(random, *shape)
        along = unit(np.cross(facing, np.cross(offsets + 0.4 * outward, facing)))
        along *= self.leaf * random.uniform(0.7, 1.25, (*shape, 1))
        feet = tips[:, None] + offsets * self._spray() - along / 2
        spread = 0.8 * (np.arange(self.fingers) - self.fingers // 2)[:, None]
        aside = np.cross(unit(facing), along)[:, :, None]
        fingers = (along[:, :, None] * np.cos(spread) + aside * np.sin(spread)) * (1 - 0.2 * abs(spread))
        shaded = shades(colours, tones[:, None] + random.normal(0, 0.09, shape)).repeat(self.fingers, axis=0)
        return blades(feet[:, :, None], fingers, facing[:, :, None], 1.3 + 0.5 * self.fingers, shaded, "leaf")

    def _shoots(self, random: np.random.Generator, wood: Branches) -> Mesh:
        """The finest growth of a bare crown."""
        count = 4 * self.lobes * self.sprays
        feet, runs = wood.along_twigs(random, count, 2)
        along = (
            unit(runs + 0.4 * UP + in_ball(random, count))
            * random.uniform(0.6, 1.7, (count, 1))
            * self._spray()[0]
        )
        return blades(
            feet, along, in_ball(random, count), 36, shades("463a32 6a5a4c", random.random(count)), "bark"
        )

    def _flowers(
        self, random: np.random.Generator, wood: Branches, tips: Points, colours: str, leafy: bool
    ) -> Mesh:
        count = self.flower_count
        if leafy:
            bunches = tips[random.integers(len(tips), size=len(tips))]
            places = bunches[random.integers(len(tips), size=count)]
            outward = unit(places - [0, 0, self.height * self.skirt])
            places = places + (0.65 * outward + 0.65 * in_ball(random, count)) * self._spray()[0]
        else:
            places = wood.along_twigs(random, count, 3)[0] + self.flower * in_ball(random, count)
        if self.petals:
            return cups(random, places, self.flower, self.petals, colours, 2.5 if leafy else 0.7)
        along = unit(in_ball(random, count)) * self.flower * random.uniform(0.6, 1.2, (count, 1))
        return blades(
            places - along / 2,
            along,
            in_ball(random, count),
            1,
            shades(colours, random.random(count)),
            "petal",
        )


def _evergreen(usual: str, spring: str) -> dict[str, str]:
    return {"spring": spring, "summer": usual, "autumn": usual, "winter": usual}


def _deciduous(spring: str, autumn: str, summer: str = "3e562a 557033 718740") -> dict[str, str]:
    return {"spring": spring, "summer": summer, "autumn": autumn}


_FRESH = "5d7833 78903f 91a152"

# fmt: off
HABITS = {
    "camphor": Habit(
        13, 5.6, 0.3, 40, (1.55, 1.05), 26, 0.3, 0.21, 42_000,
        _evergreen("304426 465e30 647b3c", "394f29 5e7833 879748"), crookedness=0.13,
    ),
    "elm": Habit(
        12, 5.2, 0.34, 36, (1.5, 0.75), 26, 0.24, 0.19, 30_000,
        _deciduous(_FRESH, "67682f 977a34 a56f31 904c2f"), fork=0.42, droop=0.35,
    ),
    "ginkgo": Habit(
        14, 4.9, 0.2, 46, (1.15, 0.7), 20, 0.25, 0.18, 27_000,
        _deciduous(_FRESH, "908631 b59731 c6ab42", "465e2e 5f7b3b 788f48"),
        fork=0.45, taper=0.7, crookedness=0.04, droop=-0.4,
    ),
    "maple": Habit(
        4.5, 2.8, 0.3, 26, (0.9, 0.2), 26, 0.085, 0.082, 16_000,
        _deciduous("6a8333 879b40 9faa55", "73201e 9e3024 ba542b c18135", "4a632c 658036 849445"),
        fingers=3, fork=0.26, lean=0.08, crookedness=0.15,
    ),
    "plum": Habit(
        4, 2.3, 0.3, 17, (0.62, 0.62), 18, 0.1, 0.075, 15_000,
        {"summer": "3e562a 557033 718740", "autumn": "5d6a30 847e37 9e7f3d"},
        {"spring": ("e48aa6 f6c4d2", "f0d2d8 faf2ec"), "winter": ("b02c4e d86482", "e88aa4 f8d0da")},
        0.046, 12_000, fork=0.3, lean=0.28, crookedness=0.26, droop=-0.3,
    ),
    "crabapple": Habit(
        4.5, 2.0, 0.27, 24, (0.55, 0.5), 18, 0.075, 0.085, 17_000,
        _deciduous(_FRESH, "646a30 977837 a55b33"), {"spring": ("dc8ca8 f0bcca fae6e8",)},
        0.056, 21_000, fork=0.25, droop=-0.4,
    ),
    "magnolia": Habit(
        7, 2.7, 0.25, 28, (0.7, 0.6), 18, 0.13, 0.17, 12_000,
        {"summer": "435c2b 5b7637 768b45", "autumn": "6a6c30 947e37 906835"},
        {"spring": ("eee6d2 fcfaf2", "dc9cbc f8ecee")}, 0.15, 1_500, 6, taper=0.3, droop=-0.5,
    ),
    "osmanthus": Habit(
        5, 2.2, 0.2, 36, (0.62, 0.55), 18, 0.09, 0.115, 22_000,
        _evergreen("2a3d22 3b532b 546a36", "2e4325 485f2e 75803e"), {"autumn": ("c1862a d2b04d",)},
        0.05, 7_000, fork=0.2,
    ),
    "peony": Habit(
        0.95, 0.65, 0.12, 15, (0.22, 0.16), 8, 0.012, 0.11, 900,
        _deciduous("3c562f 55713d 6b8349", "545f2e 776a34 7f4b2f"),
        dict.fromkeys(("spring", "summer"), ("b83a68 e080a4", "f0a0bc fae4e8")),
        0.085, 30, 26, fingers=3, fork=0.1,
    ),
    "shrub": Habit(
        1.1, 0.9, 0.14, 17, (0.3, 0.24), 12, 0.022, 0.068, 5_500,
        _evergreen("344a2a 4c6532 6c8041", "425a2a 668038 8d9a4c"), fork=0.1,
    ),
    "azalea": Habit(
        0.8, 0.75, 0.15, 15, (0.25, 0.15), 12, 0.016, 0.055, 4_400,
        _evergreen("3b5129 546c31 728341", "425a2a 637c38 7f9145") | {"autumn": "424f2b 676831 86552f"},
        {"spring": ("b8406e dc7ca4", "e88aa8 f8dce0")}, 0.042, 2_600, fork=0.1,
    ),
}
# fmt: on
