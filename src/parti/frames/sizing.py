"""Loading a frame and choosing a tube for each bar. SI units."""

from dataclasses import dataclass

import numpy as np

from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.arrays import Floats, Indices, point_text
from parti.frames.frame import Frame
from parti.frames.solver import Solver
from parti.frames.truss import Truss

WEIGHT_FACTOR, LOAD_FACTOR = 1.35, 1.5
JOINT_ALLOWANCE = 0.15  # joints and end cones, as a share of the tubes' mass
GRAVITY = 9.81
MAX_BARS_AT_JOINT = 500
_HEADROOM = 1.1  # a new tube is chosen for this much more force, since a stiffer bar draws more
_FREE_ROUNDS = 2  # after these, tubes only grow, so sizing always ends


@dataclass(frozen=True, eq=False)
class Structure:
    """A frame with its tubes, and how it answers self-weight and the roof load."""

    frame: Frame
    lengths: Floats  # (m,)
    sizes: Indices  # (m,) into the catalogue
    loads: Floats  # (n, 3), not factored, like the next two
    displacements: Floats  # (n, 3)
    forces: Floats  # (m,), tension positive
    utilisation: Floats  # (m,) factored force over resistance, or slenderness over its limit if that fails

    @property
    def masses(self) -> Floats:
        """Of each tube, in kg."""
        masses: Floats = tubes.DENSITY * tubes.AREAS[self.sizes] * self.lengths
        return masses

    @property
    def truss(self) -> Truss:
        """The model that was solved."""
        frame, moduli = self.frame, np.full(len(self.sizes), tubes.MODULUS)
        return Truss(frame.joints, frame.ends, frame.held, self.loads, tubes.AREAS[self.sizes], moduli)


def plan_areas(frame: Frame) -> Floats:
    """The area of each panel seen from above."""
    a, b, c, d = frame.joints[frame.panels.T]
    areas: Floats = np.abs((c - a)[:, 0] * (d - b)[:, 1] - (c - a)[:, 1] * (d - b)[:, 0]) / 2
    return areas


def roof_loads(frame: Frame, roof_load: float) -> Floats:
    """(n, 3) loads in N from a roof load in kN/m², each panel's shared equally among its corners."""
    corners = np.ones(frame.panels.shape)
    corners[:, 3] = frame.panels[:, 3] != frame.panels[:, 2]
    shares = corners * (plan_areas(frame) / corners.sum(axis=1))[:, None]
    loads = np.zeros_like(frame.joints)
    loads[:, 2] = -1000 * roof_load * np.bincount(frame.panels.ravel(), shares.ravel(), len(loads))
    return loads


def self_weight(frame: Frame, masses: Floats) -> Floats:
    """(n, 3) loads from tubes of these masses and their joints, half of each at either end."""
    weight = np.zeros_like(frame.joints)
    halves = masses * (GRAVITY * (1 + JOINT_ALLOWANCE) / 2)
    weight[:, 2] = -np.bincount(frame.ends.ravel(), halves.repeat(2), len(weight))
    return weight


def size_frame(frame: Frame, imposed: Floats) -> Structure:
    """Analyse and resize in turn until every tube carries its factored force, or is the largest there is."""
    bars_at = np.bincount(frame.ends.ravel())
    if bars_at.max() > MAX_BARS_AT_JOINT:
        raise PartiError(
            f"{bars_at.max():,} bars meet at {point_text(frame.joints[bars_at.argmax()])}. "
            f"The limit for a joint is {MAX_BARS_AT_JOINT}."
        )
    solver = Solver(frame.joints, frame.ends, frame.held)
    lengths, bars, largest = solver.lengths, np.arange(len(frame.ends)), len(tubes.AREAS) - 1
    tension = tubes.AREAS * tubes.YIELD_STRENGTH
    compression = tubes.compression_resistance(lengths, tubes.AREAS[:, None], tubes.GYRATION_RADII[:, None])
    least = np.minimum(np.searchsorted(tubes.GYRATION_RADII, lengths / tubes.MAX_SLENDERNESS), largest)
    sizes, rounds = least, 0
    while True:
        areas = tubes.AREAS[sizes]
        weight = self_weight(frame, areas * lengths * tubes.DENSITY)
        dead, live = solver.load(areas * tubes.MODULUS, weight, imposed)
        demand = WEIGHT_FACTOR * dead.forces + LOAD_FACTOR * live.forces
        usage = np.maximum(demand / tension[sizes], -demand / compression[sizes, bars])
        needed = np.maximum(
            np.searchsorted(tension, _HEADROOM * demand), (compression < -_HEADROOM * demand).sum(axis=0)
        ).clip(least, largest)
        rounds += 1
        if rounds > _FREE_ROUNDS:
            needed = np.maximum(needed, sizes) if (usage[sizes < largest] > 1).any() else sizes
        if np.array_equal(needed, sizes):
            break
        sizes = needed
    slenderness = lengths / (tubes.GYRATION_RADII[sizes] * tubes.MAX_SLENDERNESS)
    usage = np.where(slenderness > 1, np.maximum(usage, slenderness), usage)
    moves, forces = dead.displacements + live.displacements, dead.forces + live.forces
    return Structure(frame, lengths, sizes, weight + imposed, moves, forces, usage)
