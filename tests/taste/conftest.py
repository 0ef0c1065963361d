import numpy as np
import pytest

from parti.taste.evidence import Pick
from parti.taste.space import Block, Space


class Simulation:
    """200 designs with measures a to f, and simulated jurors to pick among them."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.values = self.rng.standard_normal((200, 6))
        self.a, self.b = self.values.T[:2]
        self.blocks = [Block("measures", tuple("abcdef"), self.values)]
        self.space = Space(200, self.blocks)

    def answer(self, utility, shown, juror=0, take=1):
        shown = np.asarray(shown)
        order = np.argsort(-utility[shown] - self.rng.gumbel(size=len(shown)))
        return Pick(juror, tuple(shown.tolist()), tuple(shown[order[:take]].tolist()))

    def picks(self, utility, count, juror=0, size=6, take=1):
        ballots = [self.rng.choice(len(utility), size, replace=False) for _ in range(count)]
        return [self.answer(utility, shown, juror, take) for shown in ballots]

    def idle_picks(self, count, juror, place=0):
        return [Pick(juror, pick.shown, (pick.shown[place],)) for pick in self.picks(self.a, count)]


@pytest.fixture
def simulation():
    return Simulation()


@pytest.fixture(scope="session")
def simulate():
    """Make a simulation from a seed."""
    return Simulation


@pytest.fixture(scope="session")
def correlation():
    return lambda first, second: np.corrcoef(first, second)[0, 1]
