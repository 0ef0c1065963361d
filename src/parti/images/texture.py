"""Measures of edges, spectrum and self-similarity. Definitions follow Redies et al. (2025) where named."""

import math
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

_GABOR_PIXELS = 120_000
_STRONGEST = 10_000
_CYCLES = (4, 64)  # per long side: coarse enough for a thumbnail to hold them
_DIRECTIONS = 16
_CELLS = 8


def gabor_edges(grey: Image.Image, subject: NDArray[np.bool_] | None) -> tuple[float, float]:
    """Edge density and first-order edge-orientation entropy, from 24 odd Gabor filters."""
    scale = math.sqrt(_GABOR_PIXELS / math.prod(grey.size))
    size = int(grey.width * scale), int(grey.height * scale)
    values = np.asarray(grey.resize(size, Image.Resampling.LANCZOS), dtype=np.float32)
    # A filter turned half a circle is its negative, and one mirrored shares its two separable terms.
    responses: list[NDArray[Any]] = []
    for turn, (even_x, odd_x, even_y, odd_y) in enumerate(_gabor_factors()):
        if turn > 0:
            across = cv2.sepFilter2D(values, -1, odd_x, even_y, borderType=cv2.BORDER_REFLECT).ravel()
        if turn < 6:
            down = cv2.sepFilter2D(values, -1, even_x, odd_y, borderType=cv2.BORDER_REFLECT).ravel()
        responses += [down] if turn == 0 else [across] if turn == 6 else [down + across, down - across]
    strength = np.abs(responses[0])
    for response in responses[1:]:
        np.maximum(strength, np.abs(response), out=strength)
    share = 1.0
    if subject is not None:
        inside = np.asarray(Image.fromarray(subject).resize(size)).ravel()
        strength, share = strength * inside, max(float(inside.mean()), 1e-3)
    cutoff = max(float(np.partition(strength, -_STRONGEST)[-_STRONGEST]), 0.01)
    strongest = np.flatnonzero(strength >= cutoff)
    chosen = np.stack([response[strongest] for response in responses], axis=1)
    nearest = np.abs(chosen).argmax(axis=1)
    orientation = 2 * nearest + (chosen[np.arange(len(nearest)), nearest] > 0)
    weights = np.bincount(orientation, strength[strongest])
    shares = weights[weights > 0] / max(weights.sum(), 1e-9)
    return float(strength.mean()) / share, float(np.sum(shares * np.log2(1 / shares)))


@cache
def _gabor_factors() -> list[tuple[NDArray[np.float64], ...]]:
    """The one-dimensional factors of the filters from 0° to 90°: 8 pixels a cycle, 4 octaves wide."""
    frequency = 1 / 8
    sigma = math.sqrt(math.log(2) / 2) / (math.pi * frequency) * 17 / 15
    taps = np.arange(-7, 8)
    bell = np.exp(-(taps**2) / (2 * sigma**2))
    phase = 2 * np.pi * frequency * taps
    return [
        tuple(
            bell * wave(phase * part) for part in (np.sin(angle), np.cos(angle)) for wave in (np.cos, np.sin)
        )
        for angle in np.radians(np.arange(0, 91, 15))
    ]


def fourier_slope(grey: NDArray[np.uint8]) -> float:
    """The log-log slope of the radial power spectrum of the whole picture; about -2 for natural scenes."""
    window, rings = _spectrum_layout(*grey.shape)
    values = (grey - np.float32(grey.mean())) * window
    spectrum = np.fft.fft(np.fft.rfft(values)[:, : _CYCLES[1] + 1], axis=0)
    power = np.bincount(rings, (np.abs(spectrum) ** 2).ravel()) / np.maximum(np.bincount(rings), 1)
    cycles = np.arange(_CYCLES[0], _CYCLES[1] + 1)
    # Weights of 1/f give each octave the same say.
    return float(np.polyfit(np.log(cycles), np.log(power[cycles] + 1e-3), 1, w=cycles**-0.5)[0])


@lru_cache(16)
def _spectrum_layout(height: int, width: int) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """A window that fades the outer eighths, and each frequency's ring in cycles per long side."""

    def fade(length: int) -> NDArray[np.float64]:
        inward = np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5
        return np.asarray(np.sin(np.pi / 2 * np.minimum(1, 8 * inward / length)) ** 2)

    radius = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)[: _CYCLES[1] + 1])
    rings = np.rint(radius * max(height, width)).astype(np.intp).ravel()
    return np.outer(fade(height), fade(width)).astype(np.float32), rings


def self_similarity(lab: list[NDArray[np.float32]]) -> float:
    """How like the whole picture's histogram of gradients are those of its 4, 16 and 64 cells (PHOG)."""
    planes = [np.rint(lab[0] * 2.55), np.floor(lab[1] + 128), np.floor(lab[2] + 128)]
    across, down = (_steepest(planes, axis) for axis in (1, 0))
    strength, angle = cv2.cartToPolar(across, down)
    height, width = strength.shape
    rows, columns = (
        np.repeat(np.arange(_CELLS), np.diff(np.rint(np.linspace(0, length, _CELLS + 1)).astype(int)))
        for length in (height, width)
    )
    bins = (angle * np.float32(_DIRECTIONS / (2 * np.pi)) + np.float32(0.5)).astype(np.uint8) % _DIRECTIONS
    slots = (rows[:, None] * _CELLS + columns) * _DIRECTIONS + bins
    cells = np.bincount(slots.ravel(), strength.ravel(), _CELLS**2 * _DIRECTIONS)
    total = cells.sum()
    if total == 0:
        return 0.0
    whole = cells.reshape(-1, _DIRECTIONS).sum(axis=0) / total
    levels = []
    for across_count in (2, 4, 8):
        merged = cells.reshape(across_count, _CELLS // across_count, across_count, -1, _DIRECTIONS)
        histograms = merged.sum(axis=(1, 3)).reshape(-1, _DIRECTIONS)
        sums = np.maximum(histograms.sum(axis=1), 1e-12)
        overlap = np.minimum(histograms / sums[:, None], whole).sum(axis=1)
        relative = sums * across_count**2 / total
        levels.append(np.median(overlap * np.minimum(relative, 1 / relative)))
    return float(np.mean(levels))


def _steepest(planes: list[NDArray[np.float32]], axis: int) -> NDArray[np.float32]:
    """At each pixel, the slope of whichever plane changes most."""
    first, second, third = (np.gradient(plane, axis=axis) for plane in planes)
    high, low = np.maximum(np.maximum(first, second), third), np.minimum(np.minimum(first, second), third)
    return np.asarray(high + (low - high) * (-low > high))
