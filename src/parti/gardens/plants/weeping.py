"""Plants that hang in strands: willow, winter jasmine and wisteria."""

import numpy as np

from parti.gardens.plants.branches import grow, grow_tree
from parti.gardens.plants.shapes import UP, Points, blades, curves, in_ball, level, shades, tubes, unit
from parti.geometry.scene import Mesh

_WILLOW = {
    "spring": "668434 809c42 9aae56",
    "summer": "4a6830 62803c 809850",
    "autumn": "627838 848c3e a89c48",
}
_WISTERIA = {"spring": "647e35 879a47", "summer": "435e2b 6b843e", "autumn": "6f7634 a9933e"}


def willow(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Limbs that arch over a dome, and from the end of each a curtain."""
    locks, each = 44, 15
    order = np.arange(locks)
    rise = 1 - (order + 0.5) / locks
    reach = 3.3 * np.sqrt(1 - rise**2) * random.uniform(0.7, 1.15, locks)
    outward = level(2.4 * order + random.normal(0, 0.3, locks))
    centres = outward * reach[:, None] + UP * (4.6 + 3.9 * rise + random.normal(0, 0.3, locks))[:, None]
    centres[:, 0] += 0.17 * centres[:, 2]
    tips = (centres[:, None] + in_ball(random, locks, each) * [0.55, 0.55, 0.4]).reshape(-1, 3)
    wood = grow_tree(random, tips, 0.2, 0.36, 0.14)
    throw = unit(outward.repeat(each, axis=0) + in_ball(random, len(tips))) * [1, 1, 0]
    throw *= random.uniform(0.3, 0.9, (len(tips), 1))
    falls = random.uniform(0.45, 1, locks).repeat(each) * random.uniform(0.5, 1, len(tips))
    falls = (falls * np.minimum(tips[:, 2] - 0.2, 5.8))[:, None]
    sway = [0.05, 0.02, -1] + (
        in_ball(random, locks).repeat(each, axis=0) + in_ball(random, len(tips))
    ) * 0.045
    strands = [
        tips,
        tips + 0.9 * throw + 0.55 * UP,
        tips + 1.2 * throw,
        tips + 1.2 * throw + (sway * falls),
    ]
    parts = [
        *wood.meshes(),
        _stems(random, strands, 6, 0.007, "566030 787c3c" if season in _WILLOW else "6a5e38 94844c"),
    ]
    if season in _WILLOW:
        tones = random.uniform(0.25, 0.75, locks).repeat(each)
        count, length = (54, 0.125) if season == "spring" else (66, 0.155)
        parts.append(_hung(random, strands, count, length, 5.2, _WILLOW[season], tones, "leaf"))
    return parts


def jasmine(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """A fountain of green canes that falls below its own foot."""
    count = 170
    outward, size = level(random.uniform(0, 7, count)), random.uniform(0.45, 1.15, (count, 1))
    feet, throw = outward * 0.15, outward * random.uniform(0.45, 1.1, (count, 1))
    canes = [feet, (0.3 * throw + 1.3 * UP) * size, (1.1 * throw + 1.2 * UP) * size, throw * 1.25 * size]
    canes[3] = canes[3] - UP * (np.linalg.norm(canes[3], axis=1, keepdims=True) - 0.7) * 0.9
    tones = random.uniform(0.2, 0.8, count)
    leaves = "344a28 4a6230 6a7c40" if season == "winter" else "38522a 526e34 728a44"
    parts = [
        _stems(random, canes, 6, 0.008, "455a2a 617337"),
        _hung(random, canes, 36, 0.062, 2.2, leaves, tones, "leaf"),
    ]
    if season == "spring":
        parts.append(_hung(random, canes, 10, 0.036, 1.0, "c4a529 d5c34d", tones, "petal"))
    return parts


def wisteria(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Twisted stems on a timber pergola three metres square."""
    corners = np.array([[1.3, 1.3, 0], [-1.3, 1.3, 0], [-1.3, -1.3, 0], [1.3, -1.3, 0]])
    members = [(corner - 0.3 * UP, corner + 2.45 * UP, 0.075) for corner in corners]
    members += [((-1.65, y, 2.45), (1.65, y, 2.45), 0.065) for y in (-1.3, 1.3)]
    members += [((x, -1.65, 2.55), (x, 1.65, 2.55), 0.04) for x in np.linspace(-1.4, 1.4, 8)]
    frame = np.array([member[:2] for member in members])
    climb = np.linspace(0, 1, 24)
    turns = 11 * climb + np.arange(4)[:, None] * 2.6
    vines = corners[[0, 0, 2, 2], None] + 0.12 * level(turns) + UP * (2.8 * climb - 0.2)[:, None]
    tips = random.uniform(-1.75, 1.75, (330, 3))
    tips[:, 2] = 2.95 + random.normal(0, 0.13, len(tips)) - 0.035 * (tips[:, :2] ** 4).sum(axis=1)
    owners = (tips[:, 0] + tips[:, 1] < 0).astype(np.int64)
    wood = grow(random, tips, owners, vines[::2, -1], np.array([UP, UP]), 0.06, crookedness=0.2)
    parts = [
        tubes(frame, np.array([member[2:] for member in members]), 6, material="dark_timber"),
        tubes(vines, 0.06 - 0.02 * climb, 6),
        *wood.meshes(),
    ]
    if season in _WISTERIA:
        throw = in_ball(random, len(tips)) * [0.6, 0.6, 0.15]
        fronds = [tips, tips + throw + 0.2 * UP, tips + 1.3 * throw - 0.2 * UP]
        parts.append(
            _hung(random, fronds, 24, 0.13, 2.4, _WISTERIA[season], random.random(len(tips)), "leaf")
        )
    if season in ("spring", "summer"):
        tops = tips[random.integers(len(tips), size=520 if season == "spring" else 260)]
        tops = tops * [1.05, 1.05, 1] + 0.2 * in_ball(random, len(tops)) - 0.2 * UP
        down = random.random((len(tops), 30, 1)) ** 1.3
        feet = tops[:, None] - UP * down * random.uniform(0.35, 0.75, (len(tops), 1, 1))
        along = unit(in_ball(random, len(tops), 30) - 0.5 * UP) * 0.085 * (1 - 0.6 * down)
        colours = shades("dcc8f0 ac8ee0 7c58c0", down[..., 0] + random.normal(0, 0.15, (len(tops), 1)))
        parts.append(blades(feet, along, in_ball(random, len(tops), 30), 1.3, colours, "petal"))
    return parts


def _stems(
    random: np.random.Generator, strands: list[Points], pieces: int, width: float, colours: str
) -> Mesh:
    """Each strand as a chain of slivers that overlap."""
    paths = curves(strands, np.linspace(0, 1, pieces + 1))
    runs = np.diff(paths, axis=1)
    slenderness = 1.3 * float(np.linalg.norm(runs, axis=2).mean()) / width
    tones = shades(colours, random.random(len(paths)).repeat(pieces))
    return blades(
        paths[:, :-1] - 0.15 * runs, 1.3 * runs, in_ball(random, *runs.shape[:2]), slenderness, tones, "leaf"
    )


def _hung(
    random: np.random.Generator,
    strands: list[Points],
    count: int,
    length: float,
    slenderness: float,
    colours: str,
    tones: Points,
    material: str,
) -> Mesh:
    """`count` blades on each strand, swept the way that it runs."""
    shape = (len(tones), count)
    places = ((np.arange(count) + random.random(shape)) / count) ** 0.65
    feet = curves(strands, places)
    runs = unit(curves(strands, places + 0.01) - feet)
    along = (
        unit(runs - 0.3 * UP + 0.85 * in_ball(random, *shape))
        * length
        * random.uniform(0.7, 1.2, (*shape, 1))
    )
    facing = in_ball(random, *shape) + 0.4 * UP
    shaded = shades(colours, tones[:, None] + random.normal(0, 0.12, shape))
    return blades(feet, along, facing, slenderness, shaded, material)
