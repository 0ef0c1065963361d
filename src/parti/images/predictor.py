"""A fitted predictor of a rating, and its file. Running one needs only NumPy."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from parti.errors import PartiError

Floats = NDArray[np.floating[Any]]
Measures = Sequence[Mapping[str, float]]
Layer = tuple[Floats, Floats]

_FORMAT, _VERSION = "parti-predictor", 1
_FORMULA = ("connection_length", "connections", "parts")
_FORMULA_FLOORS = (0.01, 1.0, 1.0)  # so that a picture with no parts has a logarithm


@dataclass(frozen=True, eq=False)
class Inputs:
    """The measures that a predictor is given. With none, it is given the embedding."""

    measures: Sequence[str] = ()
    calibrations: Mapping[str, Sequence[float]] = field(default_factory=dict)  # exponents, by "mser" or "sam"

    def matrix(self, measures: Measures) -> Floats:
        """(pictures, inputs), as signed logarithms: counts span decades."""
        columns = [_table(measures, self.measures)]
        for finder, exponents in self.calibrations.items():
            columns.append(np.exp(formula_terms(measures, finder) @ np.array(exponents))[:, None])
        values = np.hstack(columns)
        return np.asarray(np.sign(values) * np.log1p(np.abs(values)), np.float32)


def directions(values: Floats) -> Floats:
    """Rows brought to nearly one length, in place, so that an unusual picture gets no extreme rating."""
    values /= np.sqrt(np.einsum("ni,ni->n", values, values) + 0.25)[:, None]
    return values


def formula_terms(measures: Measures, finder: str) -> Floats:
    """(pictures, 3): the logarithms of the aesthetic measure's length, connections and parts."""
    terms = _table(measures, [f"{finder}_{term}" for term in _FORMULA])
    return np.asarray(np.log(terms + _FORMULA_FLOORS))


def _table(measures: Measures, names: Sequence[str]) -> Floats:
    rows = [[known[name] for name in names] for known in measures]
    return np.array(rows, float).reshape(len(measures), len(names))


@dataclass(frozen=True, eq=False)
class Predictor:
    """Layers with tanh between them. Parti's own method has one layer."""

    method: str
    criterion: str
    inputs: Inputs
    centre: Floats  # taken from each input, which is then multiplied by its scale
    scales: Floats
    layers: Sequence[Layer]  # weights (out, in) and biases
    versions: Mapping[str, int] = field(default_factory=dict)  # of the features that it was fitted on
    options: Mapping[str, bool] = field(default_factory=dict)  # that they were measured with

    def predict(self, embeddings: Floats, measures: Measures = ()) -> NDArray[np.float64]:
        """One rating for each picture, which depends on no other picture."""
        given = self.inputs.matrix(measures) if self.inputs.measures else embeddings
        values: Floats = given - self.centre
        values *= self.scales
        if not self.inputs.measures:
            values = directions(values)
        for depth, (weights, biases) in enumerate(self.layers):
            # Unlike BLAS, einsum sums each row in one order however many rows there are.
            values = np.einsum("ni,oi->no", np.tanh(values) if depth else values, weights) + biases
        return np.asarray(values[:, 0], np.float64)

    def to_bytes(self) -> bytes:
        """A safetensors file."""
        tensors = {"centre": self.centre, "scales": self.scales}
        for depth, (weights, biases) in enumerate(self.layers):
            tensors |= {f"weights.{depth}": weights, f"biases.{depth}": biases}
        about = {
            "version": _VERSION,
            "method": self.method,
            "criterion": self.criterion,
            "inputs": vars(self.inputs),
            "versions": self.versions,
            "options": self.options,
        }
        stored = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}
        return save(stored, {_FORMAT: json.dumps(about)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `to_bytes` wrote."""
        if not path.is_file():
            raise PartiError(f"{path}: there is no such file.")
        try:
            with safe_open(path, "np") as file:
                about = json.loads((file.metadata() or {})[_FORMAT])
                if about["version"] != _VERSION:
                    raise PartiError(f"{path.name} was saved by another version of Parti. Train it again.")
                centre, scales = file.get_tensor("centre"), file.get_tensor("scales")
                layers = [
                    (file.get_tensor(f"weights.{depth}"), file.get_tensor(f"biases.{depth}"))
                    for depth in range(len(file.keys()) // 2 - 1)
                ]
            named = about["method"], about["criterion"], Inputs(**about["inputs"])
            return cls(*named, centre, scales, layers, about["versions"], about["options"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise PartiError(f"{path.name} is damaged, or was not made by `parti images train`.") from error
