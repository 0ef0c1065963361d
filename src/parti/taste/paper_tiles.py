"""Matrix products and Adam's update on tiles small enough to stay in registers.

Numba does not keep a tile in registers by itself, so these functions are written as LLVM vector
instructions, which LLVM fits to whatever processor it runs on. None checks bounds. Every array is
two-dimensional, C-ordered float32, and comes with the row and column at which its tile starts.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config

LANES = 32
"""Columns of a tile. A tile that needs no more than half of them computes only that half."""

_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = codegen.get_host_cpu_features() if _ASKED is None else _ASKED  # what Numba compiles for
ROWS = 8 if "+avx512f" in _FEATURES else 2
"""Rows of a tile: as many as the registers hold, and a divisor of `SIDE`."""

SIDE = 8
"""Side of the tile that `transpose` turns."""

MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999
"""Adam's two betas."""

_FLOOR = (
    1e-30  # far below Adam's epsilon; keeps the moments of idle weights from decaying into slow denormals
)
_CACHE_LINE = 16  # floats
_ROWS_AHEAD = 32
_INDEX = ir.IntType(64)
_intrinsic: Callable[..., Callable[..., None]] = extending.intrinsic  # callers leave out `_typing`


class _Vectors:
    """Emits instructions on vectors of `lanes` floats."""

    def __init__(self, context: Any, builder: Any, lanes: int) -> None:
        self.context, self.builder, self.lanes = context, builder, lanes
        self.type = ir.VectorType(ir.FloatType(), lanes)

    def tile(self, array: Any, row: Any, column: Any) -> Callable[[Any, Any], Any]:
        """A function from a position within the tile to its address."""
        builder = self.builder
        fields = self.context.make_array(types.float32[:, ::1])(self.context, builder, array)
        stride = builder.extract_value(fields.shape, 1)
        corner = builder.gep(fields.data, [builder.add(builder.mul(row, stride), column)])

        def address(*position: Any) -> Any:
            down, across = (_INDEX(step) if isinstance(step, int) else step for step in position)
            return builder.gep(builder.gep(corner, [builder.mul(down, stride)]), [across])

        return address

    def load(self, address: Any) -> Any:
        return self.builder.load(self.builder.bitcast(address, self.type.as_pointer()), align=4)

    def store(self, value: Any, address: Any) -> None:
        self.builder.store(value, self.builder.bitcast(address, self.type.as_pointer()), align=4)

    def repeat(self, number: Any) -> Any:
        if isinstance(number, float):
            return self.type([number] * self.lanes)
        first = self.builder.insert_element(self.type(ir.Undefined), number, _INDEX(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), self.lanes)(None))

    def call(self, name: str, *values: Any) -> Any:
        signature = ir.FunctionType(self.type, [self.type] * len(values))
        name = f"llvm.{name}.v{self.lanes}f32"
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), values)

    def prefetch(self, tile: Any, row: int, columns: int) -> None:
        """Ask for a row that a later tile will need. An address past the array's end is harmless."""
        number = ir.IntType(32)
        for column in range(0, columns, _CACHE_LINE):
            address = tile(row + _ROWS_AHEAD, column)
            signature = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
            function = cgutils.get_or_insert_function(self.builder.module, signature, "llvm.prefetch.p0")
            self.builder.call(function, [address, number(0), number(3), number(1)])  # read, keep close, data

    def product(self, start: Sequence[Any], left: Any, right: Any, depth: Any) -> list[Any]:
        """The rows of `start + left @ right`."""
        builder = self.builder
        sums = [cgutils.alloca_once_value(builder, row) for row in start]
        with cgutils.for_range(builder, depth) as loop:
            vector = self.load(right(loop.index, 0))
            for row, total in enumerate(sums):
                factor = self.repeat(builder.load(left(row, loop.index)))
                builder.store(self.call("fmuladd", factor, vector, builder.load(total)), total)
        return [builder.load(total) for total in sums]


def _half_or_whole(emit: Callable[..., None]) -> Callable[..., None]:
    """Emit the code for both tile widths. The last argument chooses between them at run time."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        *others, columns = arguments
        with builder.if_else(builder.icmp_signed("<=", columns, _INDEX(LANES // 2))) as branches:
            for branch, lanes in zip(branches, (LANES // 2, LANES), strict=True):
                with branch:
                    emit(_Vectors(context, builder, lanes), *others)

    return generate


_MATRIX = types.float32[:, ::1]
_TILE = types.Tuple((_MATRIX, types.int64, types.int64))


@_intrinsic
def add_product(_typing: Any, total: Any, left: Any, right: Any, depth: Any, columns: Any) -> Any:
    """`total[:ROWS, :columns] += left[:ROWS, :depth] @ right[:depth, :columns]`."""

    def emit(vectors: _Vectors, *arguments: Any) -> None:
        *tiles, depth = arguments
        total, left, right = (vectors.tile(*cgutils.unpack_tuple(vectors.builder, tile)) for tile in tiles)
        start = [vectors.load(total(row, 0)) for row in range(ROWS)]
        for row, value in enumerate(vectors.product(start, left, right, depth)):
            vectors.store(value, total(row, 0))

    return types.void(_TILE, _TILE, _TILE, types.int64, types.int64), _half_or_whole(emit)


@_intrinsic
def adam_update(
    _typing: Any,
    weights: Any,
    moments: Any,
    rates: Any,
    inputs: Any,
    deltas: Any,
    epsilon: Any,
    depth: Any,
    columns: Any,
) -> Any:
    """One Adam step on `weights[:ROWS, :columns]`. Its gradient, `inputs.T @ deltas`, is never stored.

    `moments` holds the decayed sums of gradients and of their squares side by side. `rates[0, :ROWS]` are
    the rows' learning rates; they and `epsilon` already include the factors that turn sums into means.
    """

    def emit(vectors: _Vectors, *arguments: Any) -> None:
        builder = vectors.builder
        *tiles, epsilon, depth = arguments
        weights, moments, rates, inputs, deltas = (
            vectors.tile(*cgutils.unpack_tuple(builder, tile)) for tile in tiles
        )
        floor = vectors.repeat(_FLOOR)
        gradients = vectors.product([floor] * ROWS, lambda row, k: inputs(k, row), deltas, depth)
        for row, gradient in enumerate(gradients):
            vectors.prefetch(weights, row, vectors.lanes)
            vectors.prefetch(moments, row, 2 * LANES)
            mean, square = vectors.load(moments(row, 0)), vectors.load(moments(row, LANES))
            mean = vectors.call("fmuladd", vectors.repeat(MEAN_DECAY), mean, gradient)
            squared = vectors.call("fmuladd", gradient, gradient, floor)
            square = vectors.call("fmuladd", vectors.repeat(SQUARE_DECAY), square, squared)
            vectors.store(mean, moments(row, 0))
            vectors.store(square, moments(row, LANES))
            step = builder.fdiv(mean, builder.fadd(vectors.call("sqrt", square), vectors.repeat(epsilon)))
            rate = builder.fneg(vectors.repeat(builder.load(rates(0, row))))
            vectors.store(vectors.call("fmuladd", rate, step, vectors.load(weights(row, 0))), weights(row, 0))

    return types.void(*[_TILE] * 5, types.float32, types.int64, types.int64), _half_or_whole(emit)


@_intrinsic
def prefetch_weights(_typing: Any, weights: Any) -> Any:
    """Start loading the weights that lie a few tiles below this one."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        vectors = _Vectors(context, builder, LANES)
        tile = vectors.tile(*cgutils.unpack_tuple(builder, arguments[0]))
        for row in range(ROWS):
            vectors.prefetch(tile, row, LANES)

    return types.void(_TILE), generate


@_intrinsic
def transpose(_typing: Any, target: Any, source: Any) -> Any:
    """`target[:SIDE, :SIDE] = source[:SIDE, :SIDE].T`, by three rounds of interleaving rows."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        vectors, half = _Vectors(context, builder, SIDE), SIDE // 2
        target, source = (vectors.tile(*cgutils.unpack_tuple(builder, tile)) for tile in arguments)
        order = [lane + other for lane in range(SIDE) for other in (0, SIDE)]
        masks = [ir.VectorType(ir.IntType(32), SIDE)(part) for part in (order[:SIDE], order[SIDE:])]
        rows = [vectors.load(source(row, 0)) for row in range(SIDE)]
        for _ in range(3):
            rows = [
                builder.shuffle_vector(rows[i], rows[i + half], mask) for i in range(half) for mask in masks
            ]
        for row, value in enumerate(rows):
            vectors.store(value, target(row, 0))

    return types.void(_TILE, _TILE), generate
