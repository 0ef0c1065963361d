"""Ballots for a competition, in which every design is shown equally often."""

from collections import Counter
from itertools import permutations

import numpy as np

from parti.errors import PartiError

SWEEPS = 30
TRIES = 12  # exchanges weighed for each design that meets another too often
MAX_EXCHANGES = 150_000


def balanced_ballots(count: int, size: int, showings: int, rng: np.random.Generator) -> list[list[int]]:
    """Ballots that show each of `count` designs `showings` times, with pairs meeting as seldom as found.

    Ballots differ in size by at most one and hold at most `size`, except that an odd total in pairs needs
    one ballot of three. Each design comes up about once before any comes up again.
    """
    if count < 2 or size < 2 or showings < 1:
        raise PartiError(
            "Balanced ballots need at least 2 designs, 2 to a ballot and 1 showing, "
            f"not {count}, {size} and {showings}."
        )
    total = count * showings
    number = min(-(-total // min(size, count)), total // 2)
    queue: list[int] = []
    ballots = []
    for index in range(number):
        wanted = total // number + (index < total % number)
        ballot, queue = queue[:wanted], queue[wanted:]
        if len(ballot) < wanted:
            queue = rng.permutation(count).tolist()
            fresh = [design for design in queue[:wanted] if design not in ballot][: wanted - len(ballot)]
            queue = [design for design in queue if design not in fresh]
            ballot += fresh
        ballots.append(ballot)
    _separate(ballots, count, rng)
    return [rng.permutation(ballot).tolist() for ballot in ballots]


def _separate(ballots: list[list[int]], count: int, rng: np.random.Generator) -> None:
    """Exchange designs between nearby ballots while that lowers the sum of squared meetings."""
    met = Counter(pair for ballot in ballots for pair in permutations(ballot, 2))
    fair = -(-met.total() // (count * (count - 1)))
    window = max(count // len(ballots[0]), 4)
    budget = MAX_EXCHANGES
    for _ in range(SWEEPS):
        if max(met.values()) <= fair:
            return
        for index, ballot in enumerate(ballots):
            for place in range(len(ballot)):
                design, mates = ballot[place], ballot[:place] + ballot[place + 1 :]
                if all(met[design, mate] <= fair for mate in mates):
                    continue
                if (budget := budget - TRIES) < 0:
                    return
                for near in rng.integers(
                    max(index - window, 0), min(index + window + 1, len(ballots)), TRIES
                ):
                    other = ballots[near]
                    partner = other[spot := int(rng.integers(len(other)))]
                    if design in other or partner in ballot:
                        continue
                    here = [mate for mate in mates if mate not in other]
                    there = [mate for mate in other if mate != partner and mate not in ballot]
                    lost = [(design, mate) for mate in here] + [(partner, mate) for mate in there]
                    made = [(partner, mate) for mate in here] + [(design, mate) for mate in there]
                    if sum(met[pair] + 1 for pair in made) <= sum(met[pair] for pair in lost):
                        met.subtract(lost + [pair[::-1] for pair in lost])
                        met.update(made + [pair[::-1] for pair in made])
                        ballot[place], other[spot] = partner, design
                        break
