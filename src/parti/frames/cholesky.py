"""Sparse Cholesky factorisation of a truss's stiffness, K = UᵀU, three rows (one joint) at a time.

Each block of the pattern holds its rows of U densely, so nearly all the work is one small matrix product.
That product is written out here: blocks are too small to repay a call to BLAS, let alone its threads.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from parti.frames.arrays import Floats, Indices
from parti.frames.dissection import TILE, Pattern

_FAST = {"contract", "reassoc"}  # and no more: a pivot that is not a number must still be noticed
_at = np.uint64  # Numba checks signed indices for wrap-around, which stops loops from vectorising


class SparseFactor:
    """See `factors.Factor`."""

    def __init__(self, pattern: Pattern, directions: Floats, free: Floats, stiffness: Floats, shift: float):
        self._pattern = pattern
        self._widest = int(pattern.strides.max())
        self._values = np.zeros(pattern.offsets[-1])
        places = np.empty(len(free), np.int64)
        _assemble(*pattern, self._values, places, directions, stiffness, free, shift)
        strip = np.empty(3 * self._widest)
        self.positive = bool(_factorise(*pattern[5:], self._values, places, strip))

    def solve(self, loads: Floats) -> Floats:
        """The (n, 3) displacements under `loads`, which are zero in held directions."""
        ranked = loads.take(self._pattern.order, axis=0)
        _substitute(*self._pattern[6:], self._values, ranked, np.empty(self._widest))
        return ranked.take(self._pattern.rank, axis=0)


def _define_multiply(
    _: Any, values: Any, left: Any, right: Any, stride: Any, depth: Any, strip: Any, place: Any
) -> Any:
    """strip[place + r·stride + c] = Σₖ values[left + k·stride + r] · values[right + k·stride + c]

    for r < 3, c < TILE and k < depth. Vector types keep the sums in registers, on any processor.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = (context.make_array(values)(context, builder, arguments[i]).data for i in (0, 5))
        first, second, step, count, _, start = arguments[1:]
        vector = ir.VectorType(ir.DoubleType(), TILE)
        lanes = ir.Constant(ir.VectorType(ir.IntType(32), TILE), None)

        def vector_at(data: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(3)]
        with cgutils.for_range(builder, count) as loop:
            row = builder.gep(source, [builder.mul(loop.index, step)])
            entries = builder.load(vector_at(row, second), align=8)
            for r, total in enumerate(sums):
                weight = builder.load(builder.gep(row, [builder.add(first, first.type(r))]))
                weight = builder.insert_element(vector(None), weight, first.type(0))
                product = builder.fmul(
                    builder.shuffle_vector(weight, weight, lanes), entries, flags=["contract"]
                )
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for r, total in enumerate(sums):
            index = builder.add(start, builder.mul(step, step.type(r)))
            builder.store(builder.load(total), vector_at(target, index), align=8)

    index = types.int64
    return types.void(values, index, index, index, index, strip, index), emit


_multiply: Any = intrinsic(_define_multiply)


@njit(cache=True, nogil=True)
def _assemble(
    order: Indices, rank: Indices, link_starts: Indices, link_joints: Indices, link_bars: Indices,
    block_of: Indices, block_starts: Indices, column_starts: Indices, columns: Indices, strides: Indices,
    offsets: Indices, values: Floats, places: Indices, directions: Floats, stiffness: Floats, free: Floats,
    shift: float,
) -> None:  # fmt: skip
    for block in range(len(strides)):
        stride = strides[block]
        for column in range(column_starts[block], column_starts[block + 1]):
            places[columns[column]] = 3 * (column - column_starts[block])
        for own in range(block_starts[block], block_starts[block + 1]):
            joint = _at(order[own])
            row = offsets[block] + places[own] * stride
            diagonal = row + places[own]
            for link in range(link_starts[joint], link_starts[joint + 1]):
                bar, other = _at(link_bars[link]), _at(link_joints[link])
                later = rank[other] > own
                for i in range(3):
                    pull = stiffness[bar] * directions[bar, i] * free[joint, i]
                    for j in range(3):
                        entry = pull * directions[bar, j]
                        values[_at(diagonal + i * stride + j)] += entry * free[joint, j]
                        if later:
                            values[_at(row + places[rank[other]] + i * stride + j)] -= entry * free[other, j]
            for i in range(3):
                values[diagonal + i * stride + i] += shift + (1 - free[joint, i])


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _factorise(
    block_of: Indices, block_starts: Indices, column_starts: Indices, columns: Indices, strides: Indices,
    offsets: Indices, values: Floats, places: Indices, strip: Floats,
) -> bool:  # fmt: skip
    """Turn K into U, whose diagonal is stored inverted. False if a pivot is not positive."""
    for block in range(len(strides)):
        base, stride, first = offsets[block], strides[block], column_starts[block]
        own, width = block_starts[block + 1] - block_starts[block], column_starts[block + 1] - first
        target = block
        for joint in range(width):
            pivot = 3 * joint
            depth = pivot if joint < own else 3 * own
            for tile in range(pivot // TILE * TILE, stride, TILE):
                _multiply(values, base + pivot, base + tile, stride, depth, strip, tile)
            if joint >= own:  # pass the products on to the block that holds this joint's rows
                rank = columns[first + joint]
                if block_of[rank] != target:
                    target = block_of[rank]
                    place = column_starts[target]
                    for column in range(joint, width):
                        while columns[place] != columns[first + column]:
                            place += 1
                        places[column] = 3 * (place - column_starts[target])
                step = strides[target]
                row = offsets[target] + places[joint] * step
                for column in range(joint, width):
                    for i in range(3):
                        to, source = row + i * step + places[_at(column)], i * stride + 3 * column
                        x, y, z = strip[_at(source)], strip[_at(source + 1)], strip[_at(source + 2)]
                        values[_at(to)] -= x
                        values[_at(to + 1)] -= y
                        values[_at(to + 2)] -= z
                continue
            a = base + pivot * stride + pivot
            b, c = a + stride, a + 2 * stride
            sa, sb, sc = pivot, pivot + stride, pivot + 2 * stride
            xx = 1 / np.sqrt(values[a] - strip[sa])
            xy, xz = (values[a + 1] - strip[sa + 1]) * xx, (values[a + 2] - strip[sa + 2]) * xx
            yy = 1 / np.sqrt(values[b + 1] - strip[sb + 1] - xy * xy)
            yz = (values[b + 2] - strip[sb + 2] - xy * xz) * yy
            zz = 1 / np.sqrt(values[c + 2] - strip[sc + 2] - xz * xz - yz * yz)
            if not xx + yy + zz < np.inf:
                return False
            for k in range(3 * width - pivot):
                x = (values[_at(a + k)] - strip[_at(sa + k)]) * xx
                y = (values[_at(b + k)] - strip[_at(sb + k)] - xy * x) * yy
                z = (values[_at(c + k)] - strip[_at(sc + k)] - xz * x - yz * y) * zz
                values[_at(a + k)], values[_at(b + k)], values[_at(c + k)] = x, y, z
            values[a], values[b + 1], values[c + 2] = xx, yy, zz
    return True


@njit(cache=True, nogil=True, fastmath=_FAST)
def _substitute(
    block_starts: Indices, column_starts: Indices, columns: Indices, strides: Indices, offsets: Indices,
    values: Floats, vector: Floats, local: Floats,
) -> None:  # fmt: skip
    """Replace the loads in `vector` by displacements: up the blocks with Uᵀ, then back down with U."""
    blocks = len(strides)
    for visit in range(2 * blocks):
        block = visit if visit < blocks else 2 * blocks - 1 - visit
        stride, first = strides[block], column_starts[block]
        own, width = block_starts[block + 1] - block_starts[block], column_starts[block + 1] - first
        for column in range(width):
            for i in range(3):
                local[_at(3 * column + i)] = vector[_at(columns[first + column]), i]
        for joint in range(own):
            pivot = 3 * (joint if visit < blocks else own - 1 - joint)
            a = offsets[block] + pivot * stride + pivot
            b, c = a + stride, a + 2 * stride
            x, y, z = local[pivot], local[pivot + 1], local[pivot + 2]
            if visit < blocks:
                x *= values[a]
                y = (y - values[a + 1] * x) * values[b + 1]
                z = (z - values[a + 2] * x - values[b + 2] * y) * values[c + 2]
                for k in range(3, 3 * width - pivot):
                    local[_at(pivot + k)] -= (
                        values[_at(a + k)] * x + values[_at(b + k)] * y + values[_at(c + k)] * z
                    )
            else:
                for k in range(3, 3 * width - pivot):
                    known = local[_at(pivot + k)]
                    x -= values[_at(a + k)] * known
                    y -= values[_at(b + k)] * known
                    z -= values[_at(c + k)] * known
                z *= values[c + 2]
                y = (y - values[b + 2] * z) * values[b + 1]
                x = (x - values[a + 1] * y - values[a + 2] * z) * values[a]
            local[pivot], local[pivot + 1], local[pivot + 2] = x, y, z
        for column in range(width):
            for i in range(3):
                vector[_at(columns[first + column]), i] = local[_at(3 * column + i)]
