"""Estimates of an imported study's measures at parameters that it has not run."""

import numpy as np
from scipy.spatial.distance import cdist

from parti.taste.arrays import Floats


class Surrogate:
    """Kernel ridge regression of measures on parameters, with each ridge chosen on left-out rows."""

    def __init__(self, inputs: Floats, outputs: Floats) -> None:
        self._centre, self._scale = np.nanmean(inputs, axis=0), np.nanstd(inputs, axis=0) + 1e-12
        self._points = self._standardised(inputs)
        self._level = np.nan_to_num(np.ma.masked_invalid(outputs).mean(axis=0).filled(np.nan))
        targets = np.nan_to_num(outputs - self._level)
        values, vectors = np.linalg.eigh(self._kernel(self._points))
        self._weights, least = np.zeros_like(targets), np.full(targets.shape[1], np.inf)
        for ridge in np.logspace(-5, 1, 7):
            inverse = 1 / (values.clip(0) + ridge)
            weights = vectors @ (inverse[:, None] * (vectors.T @ targets))
            errors = ((weights / (vectors**2 @ inverse)[:, None]) ** 2).sum(axis=0)
            self._weights[:, errors < least] = weights[:, errors < least]
            least = np.minimum(least, errors)

    def __call__(self, inputs: Floats) -> Floats:
        estimates: Floats = self._level + self._kernel(self._standardised(inputs)) @ self._weights
        return estimates

    def _standardised(self, inputs: Floats) -> Floats:
        scaled: Floats = np.nan_to_num((inputs - self._centre) / self._scale) / np.sqrt(inputs.shape[1])
        return scaled

    def _kernel(self, points: Floats) -> Floats:
        kernel: Floats = np.exp(-cdist(points, self._points, "sqeuclidean") / 4) + points @ self._points.T
        return kernel
