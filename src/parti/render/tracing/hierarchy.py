"""Sorts boxes into a tree with eight branches a node, by the binned surface-area heuristic (Wald, 2007).

A box is eight floats: its low corner, its number, its high corner negated, and a spare. The union of two
is then the lesser of each lane. A node is seven rows of eight: low x, y and z, high x, y and z, and links.
"""

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import inner, loose_kernel
from parti.render.tracing.lanes import Floats, Lanes, eight, eightfold, four, inlined, lesser, one, store

NODE = 56
DEEPEST = 40  # below this, groups are halved whatever their shape, which bounds the stack of a ray
_BINS = 12
_FAR = 1e30


def grow(boxes: Floats, leaf_size: int) -> tuple[Floats, NDArray[np.int64]]:
    """The nodes, and each leaf's range in `boxes`, which are put in the tree's order.

    A link is a node's number, or -1 less a leaf's number. The root is node 0.
    """
    nodes = np.empty((len(boxes) // min(leaf_size, 3) + 2, NODE), np.float32)
    leaves = np.empty((len(boxes), 2), np.int64)
    groups = np.empty((len(nodes), 3), np.int64)
    scratch = np.empty((4 * _BINS + 8, 8), np.float32)
    counts = np.empty(3 * _BINS + 16, np.int64)
    node_count, leaf_count = _grow(boxes, leaf_size, nodes, leaves, groups, scratch, counts)
    return nodes[:node_count].copy(), leaves[:leaf_count]


@loose_kernel
def _grow(
    boxes: Floats,
    leaf_size: int,
    nodes: Floats,
    leaves: NDArray[np.int64],
    groups: NDArray[np.int64],
    scratch: Floats,
    counts: NDArray[np.int64],
) -> tuple[int, int]:
    bounds, starts, stops = scratch[4 * _BINS :], counts[-16:-8], counts[-8:]
    groups[0, 0], groups[0, 1], groups[0, 2] = 0, len(boxes), 0
    node, node_count, leaf_count = 0, 1, 0
    while node < node_count:
        starts[0], stops[0], depth = groups[node, 0], groups[node, 1], groups[node, 2]
        store(bounds, 0, _union(boxes, starts[0], stops[0]))
        branches = 1 if stops[0] else 0
        while branches < 8:
            widest, most = -1, -1.0
            for branch in range(branches):
                area = _area(eight(bounds, 8 * branch))
                if stops[branch] - starts[branch] > leaf_size and area > most:
                    widest, most = branch, area
            if widest < 0:
                break
            start, stop = starts[widest], stops[widest]
            middle = _divide(boxes, start, stop, leaf_size, scratch, counts) if depth < DEEPEST else start
            if not start < middle < stop:
                middle = (start + stop) // 2
            stops[widest], starts[branches], stops[branches] = middle, middle, stop
            store(bounds, 8 * widest, _union(boxes, start, middle))
            store(bounds, 8 * branches, _union(boxes, middle, stop))
            branches += 1
        for branch in range(8):
            for axis in range(3):
                nodes[node, 8 * axis + branch] = bounds[branch, axis] if branch < branches else _FAR
                nodes[node, 24 + 8 * axis + branch] = (
                    -bounds[branch, 4 + axis] if branch < branches else -_FAR
                )
            if branch >= branches:
                nodes[node, 48 + branch] = 0
            elif stops[branch] - starts[branch] > leaf_size:
                groups[node_count, 0], groups[node_count, 1] = starts[branch], stops[branch]
                groups[node_count, 2] = depth + 1
                nodes[node, 48 + branch] = node_count
                node_count += 1
            else:
                leaves[leaf_count, 0], leaves[leaf_count, 1] = starts[branch], stops[branch]
                leaf_count += 1
                nodes[node, 48 + branch] = -leaf_count
        node += 1
    return node_count, leaf_count


@inlined
def _union(boxes: Floats, start: int, stop: int) -> Lanes:
    union = eightfold(_FAR)
    for box in range(start, stop):
        union = lesser(union, eight(boxes, 8 * box))
    return union


@inlined
def _area(box: Lanes) -> float:
    x, y, z = box[0] + box[4], box[1] + box[5], box[2] + box[6]
    return x * y + y * z + z * x


@inner
def _divide(
    boxes: Floats, start: int, stop: int, leaf_size: int, bins: Floats, counts: NDArray[np.int64]
) -> int:
    """Puts the boxes on either side of the best plane, and returns where the second side starts."""
    low = four(boxes, 8 * start) - four(boxes, 8 * start + 4)
    negated_high = low * -1.0
    for box in range(start, stop):
        centre = four(boxes, 8 * box) - four(boxes, 8 * box + 4)
        low, negated_high = lesser(low, centre), lesser(negated_high, centre * -1.0)
    width = ((low + negated_high) * -1.0 + 1e-9) / (_BINS - 0.01)
    for slot in range(3 * _BINS):
        store(bins, 8 * slot, eightfold(_FAR))
        counts[slot] = 0
    for box in range(start, stop):
        place = (four(boxes, 8 * box) - four(boxes, 8 * box + 4) - low) / width
        for axis in range(3):
            slot = axis * _BINS + min(int(place[axis]), _BINS - 1)
            store(bins, 8 * slot, lesser(eight(bins, 8 * slot), eight(boxes, 8 * box)))
            counts[slot] += 1

    least, best_axis, best_bin, spare = np.inf, 0, 0, leaf_size - 1
    shift = 3 if leaf_size == 8 else 0  # a leaf costs the same whether or not it is full
    for axis in range(3):
        union = eightfold(_FAR)
        for slot in range(_BINS - 1, 0, -1):
            union = lesser(union, eight(bins, 8 * (axis * _BINS + slot)))
            bins[3 * _BINS + slot, 0] = _area(union)
        union, before = eightfold(_FAR), 0
        for slot in range(1, _BINS):
            union = lesser(union, eight(bins, 8 * (axis * _BINS + slot - 1)))
            before += counts[axis * _BINS + slot - 1]
            after = stop - start - before
            cost = _area(union) * (before + spare >> shift) + bins[3 * _BINS + slot, 0] * (
                after + spare >> shift
            )
            if before and after and cost < least:
                least, best_axis, best_bin = cost, axis, slot

    plane, middle = low[best_axis] + width[best_axis] * best_bin, start
    for box in range(start, stop):
        ahead = one(boxes, 8 * box + best_axis) - one(boxes, 8 * box + 4 + best_axis) < plane
        moved = eight(boxes, 8 * box)
        store(boxes, 8 * box, eight(boxes, 8 * middle))
        store(boxes, 8 * middle, moved)
        middle += ahead
    return middle
