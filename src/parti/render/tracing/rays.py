"""Finds what a ray meets, testing eight boxes or eight facets at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import inner
from parti.render.tracing.hierarchy import DEEPEST, NODE
from parti.render.tracing.lanes import (
    Floats,
    Lanes,
    at_least,
    cross,
    dot,
    eight,
    eightfold,
    four,
    greater,
    inlined,
    lesser,
    lowest_bit,
    one,
    store,
    triple,
    unit,
    vector,
)
from parti.render.tracing.prototypes import FLAT, PACKET
from parti.render.tracing.stage import Geometry

FAR = 1e7
_STACK = 2 * 7 * (DEEPEST + 24)
_SEAM = 2e-6  # facets overlap by this much, so that no ray slips between two


class Hit(NamedTuple):
    distance: float  # in lengths of the ray's direction
    copy: int  # negative if nothing was met
    place: int  # of the facet's lane, in the packets
    u: float
    v: float


class Facet(NamedTuple):
    """Both normals are on the side that the ray came from."""

    normal: Lanes
    smooth: Lanes
    colour: int
    material: int
    label: int


def new_stack() -> Floats:
    """Room for the branches that one thread's ray has yet to visit: a distance and a link for each."""
    return np.empty(4 * _STACK, np.float32)


@inlined
def meet(geometry: Geometry, stack: Floats, origin: Lanes, direction: Lanes, reach: float) -> Hit:
    """The nearest facet within `reach`."""
    nodes, packets, copies = geometry.nodes, geometry.packets, geometry.copies
    return _search(nodes, packets, copies, stack, origin, direction, np.float32(reach), np.bool_(False))


@inlined
def blocked(geometry: Geometry, stack: Floats, origin: Lanes, direction: Lanes, reach: float) -> bool:
    nodes, packets, copies = geometry.nodes, geometry.packets, geometry.copies
    return (
        _search(nodes, packets, copies, stack, origin, direction, np.float32(reach), np.bool_(True)).copy >= 0
    )


@inlined
def describe(geometry: Geometry, hit: Hit, direction: Lanes) -> Facet:
    packets, copy = geometry.packets, geometry.copies[hit.copy]
    facet = geometry.facets[copy.facet + int(one(packets, hit.place + 80))]
    first = vector(one(packets, hit.place + 24), one(packets, hit.place + 32), one(packets, hit.place + 40))
    second = vector(one(packets, hit.place + 48), one(packets, hit.place + 56), one(packets, hit.place + 64))
    normal = _outward(copy.inverse, cross(first, second))
    if dot(normal, direction) > 0:
        normal *= -1.0
    smooth = normal
    if facet[2] != FLAT:
        blend = (
            _decode(facet[2]) * (1 - hit.u - hit.v) + _decode(facet[3]) * hit.u + _decode(facet[4]) * hit.v
        )
        blend = _outward(copy.inverse, blend)
        agreement = dot(blend, normal)
        if abs(agreement) > 0.2:
            smooth = blend * (1.0 if agreement > 0 else -1.0)
    part = geometry.parts[copy.part + facet[0]]
    return Facet(normal, smooth, facet[1], part[0], part[1])


@inlined
def through(frame: NDArray[np.float64], right: float, down: float) -> Lanes:
    """The ray through a place in the picture, one metre deep."""
    return triple(frame[1]) + triple(frame[2]) * right + triple(frame[3]) * down


@inlined
def _decode(code: int) -> Lanes:
    return vector(float(code >> 20), float(code >> 10 & 1023), float(code & 1023)) - 511.0


@inlined
def _outward(inverse: Floats, normal: Lanes) -> Lanes:
    x, y, z = four(inverse, 0), four(inverse, 4), four(inverse, 8)
    return unit(vector(dot(x, normal), dot(y, normal), dot(z, normal)))


@inlined
def _inward(inverse: Floats, arrow: Lanes) -> Lanes:
    return four(inverse, 0) * arrow[0] + four(inverse, 4) * arrow[1] + four(inverse, 8) * arrow[2]


@inlined
def _slabs(origin: Lanes, direction: Lanes) -> tuple[Lanes, Lanes, int, int, int]:
    """What the box test needs: slopes, offsets, and the row of the face that is met first on each axis."""
    slope = lesser(greater(vector(1.0, 1.0, 1.0) / direction, -1e12), 1e12)
    return slope, origin * slope, 24 * (slope[0] < 0), 8 + 24 * (slope[1] < 0), 16 + 24 * (slope[2] < 0)


@inner
def _search(
    nodes: Floats,
    packets: Floats,
    copies: NDArray[Any],
    stack: Floats,
    world_origin: Lanes,
    world_direction: Lanes,
    reach: Any,
    any_will_do: Any,
) -> Hit:
    origin, direction = world_origin, world_direction
    slope, offset, x, y, z = _slabs(origin, direction)
    found, place, found_u, found_v = -1, 0, 0.0, 0.0
    copy, first_node, first_packet = -1, 0, 0
    link, top, floor = 0, 0, 0  # entries below `floor` belong to the tree of copies
    while True:
        if link >= 0:
            at = (first_node + link) * NODE
            near = greater(
                greater(
                    eight(nodes, at + x) * slope[0] - offset[0], eight(nodes, at + y) * slope[1] - offset[1]
                ),
                greater(eight(nodes, at + z) * slope[2] - offset[2], 0.0),
            )
            far = lesser(
                lesser(
                    eight(nodes, at + 24 - x) * slope[0] - offset[0],
                    eight(nodes, at + 40 - y) * slope[1] - offset[1],
                ),
                lesser(eight(nodes, at + 56 - z) * slope[2] - offset[2], reach),
            )
            met = at_least(far, near)
            if met:
                lane = lowest_bit(met)
                met &= met - 1
                nearest, link, bottom = near[lane], int(one(nodes, at + 48 + lane)), top
                while met:  # go on to the nearest, and stack the others with the nearer on top
                    lane = lowest_bit(met)
                    met &= met - 1
                    distance, other, slot = near[lane], int(one(nodes, at + 48 + lane)), top
                    swap = distance < nearest
                    distance, nearest = max(distance, nearest), min(distance, nearest)
                    other, link = (link if swap else other), (other if swap else link)
                    while not any_will_do and slot > bottom and one(stack, slot - 4) < distance:
                        store(stack, slot, four(stack, slot - 4))
                        slot -= 4
                    store(stack, slot, vector(distance, np.float32(other)))
                    top += 4
                continue
        elif copy < 0:
            copy, link, floor = -1 - link, 0, top
            entered = copies[copy]
            first_node, first_packet = entered.node, entered.packet
            origin = _inward(entered.inverse, world_origin) + four(entered.inverse, 12)
            direction = _inward(entered.inverse, world_direction)
            slope, offset, x, y, z = _slabs(origin, direction)
            continue
        else:
            at = (first_packet - 1 - link) * PACKET
            met, distances, u, v = _facets(packets, at, origin, direction, reach)
            while met:
                lane = lowest_bit(met)
                met &= met - 1
                if distances[lane] <= reach:
                    reach, found, place, found_u, found_v = distances[lane], copy, at + lane, u[lane], v[lane]
            if any_will_do and found >= 0:
                break
        while top and one(stack, top - 4) > reach:
            top -= 4
        if not top:
            break
        top -= 4
        link = int(one(stack, top + 1))
        if top < floor:
            copy, first_node, floor = -1, 0, 0
            slope, offset, x, y, z = _slabs(world_origin, world_direction)
    return Hit(float(reach), found, place, found_u, found_v)


@inlined
def _facets(
    packets: Floats, at: int, origin: Lanes, direction: Lanes, reach: float
) -> tuple[int, Lanes, Lanes, Lanes]:
    """Möller and Trumbore's test: a bit for each facet that is met, how far, and where on it."""
    ax, ay, az = eight(packets, at + 24), eight(packets, at + 32), eight(packets, at + 40)
    bx, by, bz = eight(packets, at + 48), eight(packets, at + 56), eight(packets, at + 64)
    dx, dy, dz = direction[0], direction[1], direction[2]
    sx = eightfold(origin[0]) - eight(packets, at)
    sy = eightfold(origin[1]) - eight(packets, at + 8)
    sz = eightfold(origin[2]) - eight(packets, at + 16)
    px, py, pz = bz * dy - by * dz, bx * dz - bz * dx, by * dx - bx * dy
    qx, qy, qz = sy * az - sz * ay, sz * ax - sx * az, sx * ay - sy * ax
    scale = eightfold(1.0) / (ax * px + ay * py + az * pz)
    u, v = (sx * px + sy * py + sz * pz) * scale, (qx * dx + qy * dy + qz * dz) * scale
    distances = (bx * qx + by * qy + bz * qz) * scale
    margin = lesser(lesser(lesser(u, v), eightfold(1.0) - greater(u, v)), eight(packets, at + 72) - u - v)
    met = at_least(margin, -_SEAM) & at_least(distances, 0.0) & at_least(eightfold(reach), distances)
    return met, distances, u, v
