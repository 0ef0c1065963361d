"""The order in which joints are eliminated, and the entries that elimination fills.

Nested dissection on level structures (George and Liu, 1978): cut the frame along a line of joints, number
the two sides first and the cut last, and repeat. Each cut, and each piece left, is one dense block.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from parti.errors import PartiError
from parti.frames.arrays import Indices

TILE = 16  # rows of a block are padded to a multiple of this
MAX_ENTRIES = 400_000_000
_LEAF = 8  # joints in a piece that is not cut again
_HUB = 48  # a joint with more bars than this would spoil every cut, so it goes last


class Pattern(NamedTuple):
    """Where the entries of the Cholesky factor are. Joints go by rank, their place in the elimination."""

    order: Indices  # the joint of each rank
    rank: Indices  # the rank of each joint
    link_starts: Indices  # by joint, into the next two
    link_joints: Indices
    link_bars: Indices
    block_of: Indices  # by rank
    block_starts: Indices  # the first rank of each block, and the number of joints
    column_starts: Indices  # by block, into `columns`
    columns: Indices  # each block's own ranks, then the later ranks that it is coupled to, ascending
    strides: Indices  # the padded row length of each block
    offsets: Indices  # where each block's entries start, and their total


def find_pattern(count: int, ends: Indices) -> Pattern:
    """Order `count` joints for a factor with few entries."""
    starts = np.zeros(count + 2, np.int64)
    links = np.empty((2, ends.size), np.int64)
    order, rank, block_of, block_starts, widths, *scratch = np.zeros((10, count + 1), np.int64)
    _link(ends, starts, links[0], links[1])
    blocks = _dissect(starts, links[0], order, rank, block_of, block_starts, *scratch)
    block_starts = block_starts[: blocks + 1]
    graph = (starts, links[0], order, rank, block_of, scratch[0], scratch[1])
    _fill(*graph, widths, widths[:0])
    strides = (3 * widths[:blocks] + (TILE - 1)) // TILE * TILE
    column_starts, offsets = np.zeros((2, blocks + 1), np.int64)
    widths[:blocks].cumsum(out=column_starts[1:])
    (3 * strides * (block_starts[1:] - block_starts[:-1])).cumsum(out=offsets[1:])
    if offsets[-1] > MAX_ENTRIES:
        raise PartiError(
            f"The frame's bars are so entangled that solving it would take {8e-9 * offsets[-1]:.1f} GB. "
            f"The limit is {8e-9 * MAX_ENTRIES:.1f} GB."
        )
    columns = np.empty(column_starts[-1], np.int64)
    _fill(*graph, column_starts.copy(), columns)
    return Pattern(
        order[:count], rank[:count], starts, links[0], links[1], block_of, block_starts, column_starts,
        columns, strides, offsets,
    )  # fmt: skip


@njit(cache=True, nogil=True)
def _link(ends: Indices, starts: Indices, neighbours: Indices, bars: Indices) -> None:
    """List the bars at each joint, by counting sort."""
    for bar in range(len(ends)):
        starts[ends[bar, 0] + 2] += 1
        starts[ends[bar, 1] + 2] += 1
    for joint in range(2, len(starts)):
        starts[joint] += starts[joint - 1]
    for bar in range(len(ends)):
        for end in range(2):
            slot = starts[ends[bar, end] + 1]
            starts[ends[bar, end] + 1] = slot + 1
            neighbours[slot] = ends[bar, 1 - end]
            bars[slot] = bar


@njit(cache=True, nogil=True)
def _spread(
    root: int, starts: Indices, neighbours: Indices, level: Indices, queue: Indices, head: int
) -> int:
    """Breadth-first search over joints of level 0. Queues them from `head` and returns where it stopped."""
    queue[head] = root
    level[root] = 1
    tail = head + 1
    while head < tail:
        joint = queue[head]
        head += 1
        for link in range(np.uint64(starts[joint]), np.uint64(starts[joint + 1])):
            other = np.uint64(neighbours[link])
            if level[other] == 0:
                level[other] = level[joint] + 1
                queue[tail] = other
                tail += 1
    return tail


@njit(cache=True, nogil=True)
def _dissect(
    starts: Indices, neighbours: Indices, order: Indices, rank: Indices, block_of: Indices,
    block_starts: Indices, level: Indices, queue: Indices, piece_end: Indices, is_cut: Indices,
    is_whole: Indices,
) -> int:  # fmt: skip
    """Fill `order`, `rank`, `block_of` and `block_starts`, and return the number of blocks.

    Pieces are runs of `order`, worked from the left. Each is recorded at its first place.
    """
    count = len(order) - 1
    plain, hubs = 0, count
    for joint in range(count):
        level[joint] = 1
        if starts[joint + 1] - starts[joint] > _HUB:
            hubs -= 1
            order[hubs] = joint
        else:
            order[plain] = joint
            plain += 1
    piece_end[0] = plain
    piece_end[plain] = count
    is_cut[plain] = 1
    low = blocks = hubs - plain  # zero, but not the literal, for which Numba would compile `_spread` again
    while low < count:
        high = piece_end[low]
        if is_cut[low] or high - low <= _LEAF:
            for place in range(low, high):
                rank[order[place]] = place
                block_of[place] = blocks
            blocks += 1
            block_starts[blocks] = low = high
            continue
        for place in range(low, high):
            level[order[place]] = 0
        if not is_whole[low]:  # split it into connected pieces, each ending in a remote joint
            tail = low
            for place in range(low, high):
                if level[order[place]] == 0:
                    head, tail = tail, _spread(order[place], starts, neighbours, level, queue, tail)
                    piece_end[head] = tail
                    is_whole[head] = 1
            for place in range(low, high):
                order[place] = queue[place]
            continue
        _spread(order[high - 1], starts, neighbours, level, queue, low)
        first, last, best, head = low, high, np.inf, low + 1
        for place in range(low + 2, high):  # the level that is smallest for the two sides that it parts
            if level[queue[place]] != level[queue[head]]:
                cost = (place - head) / ((head - low) * (high - place))
                if cost < best:
                    first, last, best = head, place, cost
                head = place
        cut = high - (last - first)
        for place in range(low, high):
            moved = place if place < first else place + high - last if place < last else place - last + first
            order[moved] = queue[place]
        piece_end[first] = cut
        piece_end[low] = first
        piece_end[cut] = high
        is_whole[low] = is_whole[first] = 0
        is_cut[cut] = 1
    return blocks


@njit(cache=True, nogil=True)
def _fill(
    starts: Indices, neighbours: Indices, order: Indices, rank: Indices, block_of: Indices, parent: Indices,
    seen: Indices, cursor: Indices, columns: Indices,
) -> None:  # fmt: skip
    """Advance `cursor` once for each column of each block, writing the columns if there is room for them."""
    for block in range(len(parent)):
        parent[block] = seen[block] = -1
    for column in range(len(order) - 1):
        joint, own = order[column], block_of[column]
        for link in range(starts[joint] - 1, starts[joint + 1]):
            block = own if link < starts[joint] else block_of[rank[neighbours[link]]]
            while block <= own and seen[block] != column:
                seen[block] = column
                if len(columns):
                    columns[cursor[block]] = column
                cursor[block] += 1
                if block < own:
                    if parent[block] < 0:
                        parent[block] = own
                    block = parent[block]
