"""What a building stands on: plinths, decks on piers, stone hulls, upper floors and steps."""

import math
from itertools import pairwise

import numpy as np
import shapely

from parti.gardens.twins import parts
from parti.gardens.twins.joinery import railing
from parti.gardens.twins.lattices import hanging
from parti.gardens.twins.layout import BED, FOOTING, RISER, TREAD, Platform, Point, Stair, Steps
from parti.gardens.twins.slopes import mitres
from parti.gardens.twins.works import SQUARE, Array, Works, along, xyz

_KERB = 0.14  # thick


def add_platform(works: Works, platform: Platform, pattern: str) -> None:
    """Stone platforms have a granite kerb round a floor of square bricks."""
    shape, top = shapely.Polygon(platform.outline), platform.top
    if platform.stair:
        _upper_floor(works, shape - _stair(works, platform.stair, top, pattern), top)
        for index in platform.railed:
            _balcony(works, platform, index, pattern)
        return
    works.slab(parts.STONE, shape.buffer(-0.012, join_style="mitre"), top - _KERB, top - 0.004)
    works.slab(parts.FLOOR, shape.buffer(-0.36, join_style="mitre"), top - 0.05, top + 0.002)
    if platform.kind == "plinth":
        works.slab(parts.STONE, shape.buffer(-0.05, join_style="mitre"), FOOTING, top - _KERB)
    elif platform.kind == "hull":
        _hull(works, platform)
    insets = 0.035 * np.array(mitres(platform.outline, closed=True) * 2)
    for index, (start, end) in enumerate(pairwise(platform.outline + platform.outline[:1])):
        side, length = Works(), math.dist(start, end)
        side.boxes(parts.STONE, _blocks(length, 1.5), (0, 0.03), (top - _KERB, top))
        if platform.kind == "plinth":
            for course, (low, high) in enumerate(pairwise(np.linspace(FOOTING, top - _KERB, 4))):
                blocks = (
                    _blocks(length - insets[index : index + 2].sum(), 0.8 + 0.3 * (course % 2))
                    + insets[index]
                )
                side.boxes(parts.STONE, blocks, (0.035, 0.07), (low, high - 0.012))
        elif platform.kind == "piers":
            piers = np.linspace(0.3, length - 0.3, max(round(length / 2.3), 1) + 1)[:-1]
            side.boxes(parts.STONE, piers[:, None] + (-0.14, 0.14), (0.16, 0.44), (BED, top - _KERB))
            side.boxes(parts.STONE, (0.1, length - 0.1), (0.12, 0.48), (top - _KERB - 0.2, top - _KERB))
        if index in platform.railed:
            _stone_rail(side, length, top)
        works.merge(side, along(start, end))


def _upper_floor(works: Works, shape: shapely.Geometry, top: float) -> None:
    """Boards on joists, which run from front to back and carry any balcony."""
    left, near, right, far = shape.bounds
    x = np.linspace(left, right, round((right - left) / 0.8) + 1)[1:-1]
    joists = shapely.multipolygons(shapely.box(x - 0.05, near, x + 0.05, far))
    works.slab(parts.BOARDS, shape, top - 0.14, top + 0.01)
    works.slab(parts.BEAM, joists & shape.buffer(-0.03, join_style="mitre"), top - 0.3, top - 0.13)


def _stair(works: Works, stair: Stair, top: float, pattern: str) -> shapely.Geometry:
    """Treads between two strings, with handrails. Returns the well, which is railed on three sides."""
    (start, middle), count = stair.foot, math.ceil((top - stair.floor) / 0.215)
    near, far, end = middle - stair.width / 2, middle + stair.width / 2, start + stair.run
    x, z = np.linspace(start, end, count)[:, None], np.linspace(stair.floor, top, count + 1)[1:, None]
    going, riser = stair.run / (count - 1), (top - stair.floor) / count
    works.boxes(parts.STAIR, np.add(x[:-1], (-0.03, going)), (near, far), np.add(z[:-1], (-0.04, 0)))
    works.boxes(parts.STAIR, x + np.array([0, 0.02]), (near, far), z + np.array([-riser, -0.01]))
    string = [(start - 0.05, stair.floor), (start + going, stair.floor), (end, top - 2 * riser), (end, top)]
    for y in (near + 0.02, far - 0.02):
        works.plate(parts.STAIR, shapely.Polygon([*string, (start - 0.05, z[0, 0])]), y - 0.025, y + 0.025)
        works.sweep(parts.RAILING, xyz([start, end], y, z[[0, -1], 0] + 0.85), SQUARE, 0.05)
        works.boxes(
            parts.RAILING, x + np.array([-0.02, 0.02]), (y - 0.02, y + 0.02), z + np.array([-0.1, 0.85])
        )
    well = (start + 0.15 * stair.run, near - 0.03, end, far + 0.03)
    guard = [
        (end, far + 0.06),
        (well[0] - 0.03, far + 0.06),
        (well[0] - 0.03, near - 0.06),
        (end, near - 0.06),
    ]
    for one, other in pairwise(guard):
        side = Works()
        railing(side, math.dist(one, other), pattern)
        works.merge(side, along(one, other, top))
    return shapely.box(*well)


def _balcony(works: Works, platform: Platform, index: int, pattern: str) -> None:
    """A railing between newels that hang below the floor, over an apron."""
    start, end = (platform.outline * 2)[index : index + 2]
    side, length = Works(), math.dist(start, end)
    railing(side, length, pattern)
    side.boxes(parts.BOARDS, (0, length), (-0.02, 0.04), (-0.2, 0.04))
    side.bars(parts.LATTICE, hanging(length) * (1, 0.7) - (0, 0.2), 0.022, 0.03)
    side.boxes(parts.RAILING, (-0.05, 0.05), (-0.05, 0.05), (-0.58, 1.02))
    works.merge(side, along(start, end, platform.top))


def _blocks(length: float, each: float) -> Array:
    joints = np.linspace(0, length, max(round(length / each), 1) + 1)
    return np.stack([joints[:-1] + 0.005, joints[1:] - 0.005], axis=1)


def _stone_rail(works: Works, length: float, top: float) -> None:
    """A long stone on short posts, low enough to sit on."""
    posts = np.linspace(0.12, length - 0.12, max(round(length / 1.4), 1) + 1)[:, None]
    works.boxes(parts.STONE_RAIL, posts + np.array([-0.08, 0.08]), (0.04, 0.2), (top - 0.01, top + 0.3))
    works.boxes(parts.STONE_RAIL, (0.02, length - 0.02), (0.025, 0.215), (top + 0.3, top + 0.41))


def _hull(works: Works, platform: Platform) -> None:
    """Strakes that draw in towards the water, most at the bow."""
    x, y = np.array(platform.outline).T
    middle, top = (x.min() + x.max()) / 2, platform.top - _KERB
    drop = np.array([0, 0.2, 0.2, 0.27, 0.27, 0.5, 0.8, top - BED])[:, None]
    inset = np.array([0.05, 0.07, 0.01, 0.01, 0.09, 0.18, 0.36, 0.6])[:, None]
    rake = np.where(x < middle, 1.0, -0.45) * (inset + 1.1 * drop * np.abs(x - middle) / (x.max() - middle))
    works.tubes(parts.STONE, xyz(x + rake, y - np.sign(y) * inset, top - drop))


def add_steps(works: Works, steps: Steps) -> None:
    """A flight between sloping side stones, or a slab across the water and steps beyond it."""
    own, half = Works(), steps.width / 2
    count = round(steps.top / RISER)
    tread = np.arange(1, max(count, 2))[:, None]
    tops = steps.top * (1 - tread / max(count, 2))
    out = -steps.span - TREAD * tread
    own.boxes(parts.STONE, (-half, half), out + np.array([0, TREAD + 0.06]), tops * (0, 1) + (-0.3, 0))
    if steps.span:
        own.boxes(parts.STONE, (-half, half), (-steps.span, 0.06), (steps.top - 0.15, steps.top))
        own.boxes(parts.STONE, (-half, half), (-steps.span, 0.25 - steps.span), (BED, steps.top - 0.15))
    elif steps.width > 1.9:
        foot = float(out.min()) - 0.2
        y, z = np.array([(0.06, -0.3), (foot, -0.3), (foot, 0.05), (0, steps.top), (0.06, steps.top)]).T
        own.tubes(parts.STONE, xyz(np.array([(-half - 0.25, -half), (half, half + 0.25)])[..., None], y, z))
    towards: Point = (steps.at[0] - steps.outward[1], steps.at[1] + steps.outward[0])
    works.merge(own, along(steps.at, towards))
