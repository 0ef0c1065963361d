"""One whole training of a dense network in one compiled call.

A layer's weights are stored as panels of `LANES` units, one below the other, so that every pass reads
memory in order. A panel has a row per input, then one for the biases, whose input is always 1. Each update
is put off until the next forward pass, which then finds the new weights still in the cache.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parti.taste.paper_tiles import (
    LANES,
    MEAN_DECAY,
    ROWS,
    SIDE,
    SQUARE_DECAY,
    adam_update,
    add_product,
    prefetch_weights,
    transpose,
)

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

SIGMOID, RELU, TANH = range(3)  # the order of `paper_network.ACTIVATIONS`
BATCH = LANES
EPSILON = 1e-7
_BLOCK = 64  # rows of a panel that are updated and then used while they are in the first-level cache
_ONE, _TWO = np.float32(1), np.float32(2)


@njit(inline="always")
def _expm1(x: np.float32) -> np.float32:
    """exp(x) - 1 in a form that vectorises: a series at x / 64, then six doublings of the argument."""
    x = min(max(x, np.float32(-32)), np.float32(32)) * np.float32(1 / 64)
    u = np.float32(1 / 720) + x * (np.float32(1 / 5040) + x * np.float32(1 / 40320))
    u = np.float32(1 / 6) + x * (np.float32(1 / 24) + x * (np.float32(1 / 120) + x * u))
    u = x + x * x * (np.float32(1 / 2) + x * u)
    for _ in range(6):
        u *= u + _TWO
    return u


@njit(error_model="numpy", fastmath={"contract", "nnan"})
def _activate(values: Floats, count: int, units: int, activation: int) -> None:
    padded = -(-units // 16) * 16
    for design in range(count):
        if activation == RELU:
            for unit in range(padded):
                values[design, unit] = max(values[design, unit], np.float32(0))
        elif activation == SIGMOID:
            for unit in range(padded):
                values[design, unit] = _ONE / (_TWO + _expm1(-values[design, unit]))
        else:
            for unit in range(padded):
                grown = _expm1(_TWO * values[design, unit])
                values[design, unit] = grown / (grown + _TWO)
        values[design, units] = 1


@njit(error_model="numpy")
def _deltas(deltas: Floats, errors: Floats, values: Floats, count: int, units: int, activation: int) -> None:
    """From the loss's derivative by a layer's outputs, `errors[unit, design]`, to that by its sums."""
    for unit in range(0, units, SIDE):
        for design in range(0, count, SIDE):
            transpose((deltas, design, unit), (errors, unit, design))
    for design in range(count):
        for unit in range(units):
            value = values[design, unit]
            smooth = value * (_ONE - value) if activation == SIGMOID else _ONE - value * value
            deltas[design, unit] *= np.float32(value > 0) if activation == RELU else smooth


@njit(error_model="numpy")
def _update_and_forward(
    weights: Floats,
    moments: Floats,
    rates: Floats,
    epsilon: np.float32,
    old_inputs: Floats,
    deltas: Floats,
    old_count: int,
    inputs: Floats,
    outputs: Floats,
    count: int,
    layer: Integers,
) -> None:
    """Apply the update owed for the last batch, of `old_count` designs, and weigh this batch's inputs."""
    start, rows, fan_in, units = layer[0], layer[1], layer[2], layer[3]
    for design in range(BATCH):
        for unit in range(-(-units // LANES) * LANES):
            outputs[design, unit] = 0
    for unit in range(0, units, LANES):
        panel, columns = start + unit // LANES * rows, units - unit
        for block in range(0, rows, _BLOCK):
            for row in range(block, min(block + _BLOCK, rows) if old_count else 0, ROWS):
                here = panel + row
                adam_update(
                    (weights, here, 0),
                    (moments, here, 0),
                    (rates, 0, row),
                    (old_inputs, 0, row),
                    (deltas, 0, unit),
                    epsilon,
                    old_count,
                    columns,
                )
            depth = min(_BLOCK, fan_in + 1 - block)
            for design in range(0, count, ROWS):
                add_product(
                    (outputs, design, unit),
                    (inputs, design, block),
                    (weights, panel + block, 0),
                    depth,
                    columns,
                )


@njit(error_model="numpy")
def _backward(
    weights: Floats, deltas: Floats, count: int, layer: Integers, errors: Floats, turned: Floats
) -> None:
    """`errors[input, design]`: the loss's derivative by each input of a layer. `turned` is scratch."""
    start, rows, fan_in, units = layer[0], layer[1], layer[2], layer[3]
    for row in range(rows):
        for design in range(BATCH):
            errors[row, design] = 0
    for unit in range(0, units, LANES):
        panel, depth = start + unit // LANES * rows, min(LANES, units - unit)
        for design in range(0, count, SIDE):
            for column in range(0, depth, SIDE):
                transpose((turned, column, design), (deltas, design, unit + column))
        for row in range(0, fan_in, ROWS):
            prefetch_weights((weights, panel + row, 0))
            add_product((errors, row, 0), (weights, panel + row, 0), (turned, 0, 0), depth, count)


@njit(cache=True, nogil=True, error_model="numpy")
def run_batches(
    table: Floats,
    targets: Floats,
    batches: Integers,
    counts: Integers,
    steps: int,
    learning_rate: float,
    layers: Integers,
    copies: Floats,
    weights: Floats,
    moments: Floats,
    scratch: Floats,
    errors: Floats,
    predictions: Floats,
) -> None:
    """Learn from the first `steps` batches; then only predict the rest.

    A batch holds `counts[step]` rows of `table`. A row of `layers` is the layer's first row in `weights`,
    rows per panel, inputs, units and activation. `copies[layer, input]` multiplies an input's learning rate.
    `scratch[3, layers + 1, BATCH, :]` is for the values of two batches in turn, and for the deltas.
    """
    last = len(layers)
    deltas, rates, turned = scratch[2], scratch[2, 0], errors[-LANES:]
    for step in range(len(batches)):
        values, old_values = scratch[step % 2], scratch[1 - step % 2]
        count, owed = counts[step], counts[step - 1] * (0 < step <= steps)
        for design in range(count):
            row = batches[step, design]
            for column in range(table.shape[1]):
                values[0, design, column] = table[row, column]
            values[0, design, table.shape[1]] = 1

        mean_scale = (1 - MEAN_DECAY) / (1 - math.pow(MEAN_DECAY, max(step, 1)))
        root_scale = math.sqrt((1 - SQUARE_DECAY) / (1 - math.pow(SQUARE_DECAY, max(step, 1))))
        rate, epsilon = np.float32(learning_rate * mean_scale / root_scale), np.float32(EPSILON / root_scale)
        for index in range(last):
            layer, outputs = layers[index], values[index + 1]
            for row in range(layer[1]):
                rates[0, row] = rate * copies[index, row]
            _update_and_forward(
                weights,
                moments,
                rates,
                epsilon,
                old_values[index],
                deltas[index + 1],
                owed,
                values[index],
                outputs,
                count,
                layer,
            )
            _activate(outputs, count, layer[3], layer[4])

        for design in range(count):
            row = batches[step, design]
            predictions[row] = values[last, design, 0]
            errors[0, design] = 2 * (predictions[row] - targets[row]) / count
        for index in range(last if step < steps else 0, 0, -1):
            layer = layers[index - 1]
            _deltas(deltas[index], errors, values[index], count, layer[3], layer[4])
            if index > 1:
                _backward(weights, deltas[index], count, layer, errors, turned)
