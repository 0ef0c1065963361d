"""Linear analysis of pin-jointed frames. A mechanism is named and never given numbers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from parti.errors import PartiError
from parti.frames.arrays import Flags, Floats, Indices, dot, norm, point_text, spans, sum_at
from parti.frames.factors import Factor, factoriser
from parti.frames.truss import Truss, check_connections, check_truss

LEAST_STRETCH = 1e-5  # a motion that stretches bars less than this, for how far it turns them, is a mechanism
_SURELY_STABLE = 3e7  # responses to the probe below this rule such a motion out
_SURELY_ACCURATE = 1e6  # and below this, rounding stays under 1e-10 without refinement
_SHIFT = 1e-14  # makes a singular matrix just positive
_ACCURACY = 1e-10
_MAX_STEPS = 60


class MechanismError(PartiError):
    """The frame can move without stretching any bar."""

    def __init__(self, message: str, joint: int = -1, direction: tuple[float, ...] = ()) -> None:
        super().__init__(message)
        self.joint = joint
        self.direction = direction


@dataclass(frozen=True, eq=False)
class Solution:
    """How a truss answers its loads."""

    displacements: Floats  # (n, 3)
    forces: Floats  # (m,), tension positive


def solve(truss: Truss, *, once: bool = False) -> Solution:
    """Check a truss and solve it. Raises `MechanismError`, or `PartiError` naming any other fault.

    Pass `once` if the process will solve no other: a small truss then does not wait for compiled code.
    """
    check_truss(truss)
    solver = Solver(truss.joints, truss.ends, truss.held, once=once)
    return solver.load(truss.areas * truss.moduli, truss.loads)[0]


class Solver:
    """One geometry, to be solved for any sections and loads. `ends` must be numbers of its joints."""

    def __init__(self, joints: Floats, ends: Indices, held: Flags, *, once: bool = False) -> None:
        self._joints = np.asarray(joints, np.float64)
        self._ends = np.ascontiguousarray(ends, np.int64)
        vectors = spans(self._joints, self._ends)
        self.lengths = norm(vectors)
        check_connections(self._joints, self._ends, held, self.lengths)
        self._directions = vectors / self.lengths[:, None]
        self._free = np.logical_not(held).astype(np.float64, order="C")
        self._factorise = factoriser(self._ends, self._directions, self._free, once)
        self._stable = False

    def load(self, rigidities: Floats, *cases: Floats) -> list[Solution]:
        """Solve (n, 3) load cases, given each bar's area times its modulus."""
        stiffness = rigidities / self.lengths
        scale = stiffness.max()
        stiffness /= scale
        factor = self._factorise(stiffness, 0.0)
        # A random load excites every mode, even those that the real loads leave at rest.
        softness = np.linalg.norm(factor.solve(self._probe())) if factor.positive else np.inf
        if not (self._stable or softness < _SURELY_STABLE):
            self._refuse_mechanism()
        self._stable = True
        if not factor.positive:
            raise self._too_uneven(stiffness)
        solutions = []
        for loads in cases:
            moves = factor.solve(loads * self._free)
            forces = stiffness * self._stretch(moves)
            if not softness < _SURELY_ACCURATE:
                self._refine(factor, stiffness, loads, moves, forces)
            solutions.append(Solution(moves / scale + 0.0, forces + 0.0))
        return solutions

    def _probe(self) -> Floats:
        return _noise(len(self._joints)) * self._free

    def _stretch(self, moves: Floats) -> Floats:
        return dot(spans(moves, self._ends), self._directions)

    def _gather(self, pulls: Floats) -> Floats:
        """The loads on joints that (m, 3) pulls along bars balance."""
        count = len(self._joints)
        return sum_at(self._ends[:, 1], pulls, count) - sum_at(self._ends[:, 0], pulls, count)

    def _refine(
        self, factor: Factor, stiffness: Floats, loads: Floats, moves: Floats, forces: Floats
    ) -> None:
        """Correct `moves` and `forces` in place until the joints balance.

        Forces are corrected, not recomputed: a very stiff bar's stretch is lost in the rounding of `moves`.
        """
        for _ in range(_MAX_STEPS):
            residual = (loads - self._gather(forces[:, None] * self._directions)) * self._free
            step = factor.solve(residual)
            change = stiffness * self._stretch(step)
            moves += step
            forces += change
            errors = ((step, moves), (change, forces), (residual, forces))
            if all(np.abs(error).max() <= _ACCURACY * np.abs(whole).max() for error, whole in errors):
                return
        raise self._too_uneven(stiffness)

    def _refuse_mechanism(self) -> None:
        """Find, by inverse iteration, the motion that stretches bars least for how far it turns them.

        All bars are given one stiffness, so the verdict depends on geometry alone. Stretch is compared with
        turning and not with displacement, so a long, slender truss is not taken for a mechanism.
        """
        ones, shift = np.ones(len(self._ends)), _SHIFT
        while not (factor := self._factorise(ones, shift)).positive:
            shift *= 10
        mode = factor.solve(self._probe())
        slide = 1 / len(self._joints) ** 2  # sliding as a whole turns nothing, and must count too
        for _ in range(8):
            mode /= np.linalg.norm(mode)
            turns = spans(mode, self._ends)
            if np.square(self._stretch(mode)).sum() < LEAST_STRETCH**2 * (np.square(turns).sum() + slide):
                raise self._mechanism(mode)
            mode = factor.solve((self._gather(turns) + slide * mode) * self._free)

    def _mechanism(self, mode: Floats) -> MechanismError:
        travel = norm(mode)
        joint = int(travel.argmax())
        direction = mode[joint] / travel[joint]
        axis = int(np.abs(direction).argmax())
        direction = np.round(direction * np.sign(direction[axis]), 2)
        way = "xyz"[axis] if direction[axis] == 1 else f"{point_text(direction)}, mostly {'xyz'[axis]},"
        others = int((travel > 1e-3 * travel[joint]).sum()) - 1
        company = f", and {others:,} more can move with it" if others else ""
        return MechanismError(
            f"The frame is a mechanism: joint {joint} at {point_text(self._joints[joint])} can move in "
            f"direction {way} without stretching any bar{company}. Add a bar or a support that holds it.",
            joint,
            tuple(direction.tolist()),
        )

    def _too_uneven(self, stiffness: Floats) -> PartiError:
        return PartiError(
            "The frame is too slender, or its bars too uneven, to be solved accurately: bar "
            f"{stiffness.argmax()} is {1 / stiffness.min():.3g} times as stiff as bar {stiffness.argmin()}."
        )


@lru_cache(maxsize=64)
def _noise(count: int) -> Floats:
    """Fixed random loads, none near zero."""
    rng = np.random.default_rng(0)
    loads = rng.uniform(-1, 1, (count, 3))
    return np.copysign(0.5, loads) + loads
