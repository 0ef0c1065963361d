"""Training on procedural buildings, real ones or both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from torch import Tensor

from parti.buildings.flow.examples import Example, random_batch
from parti.buildings.flow.network import Network
from parti.buildings.flow.objective import loss_on, optimisers_for
from parti.buildings.synthetic.building import synthetic_building
from parti.compute.training import Outcome, Schedule, train

PROCEDURAL = 4096  # the buildings numbered below this are trained on
_RECENT = 256  # each step makes one procedural building, and draws from this many of the latest
_WARM_UP = 60  # steps
_COOL_DOWN = 0.45  # share of the run


@dataclass(frozen=True)
class Course:
    """What a run learns from, how fast and how long."""

    real: Sequence[Example]
    real_share: float
    rate: float
    schedule: Schedule
    seed: int


def fit(network: Network, course: Course, checkpoint: Path, watch: Callable[[Outcome], None]) -> Outcome:
    optimisers, outcome, schedule = optimisers_for(network), Outcome(), course.schedule
    # A large building has more to teach than a small one, but one office block must not drown ten houses.
    sizes = np.sqrt([len(example.places) for example in course.real])

    def draw(step: int, rng: np.random.Generator) -> Example:
        if rng.random() < course.real_share:
            return course.real[rng.choice(len(sizes), p=sizes / sizes.sum())]
        return _procedural((1000 * course.seed + step + int(rng.integers(_RECENT))) % PROCEDURAL)

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        left = 1 - max(step / schedule.steps, outcome.seconds / schedule.seconds)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = course.rate * min((step + 1) / _WARM_UP, 1, left / _COOL_DOWN)
        return loss_on(random_batch(partial(draw, step), rng), network, rng)

    return train(
        network,
        optimisers,
        loss,
        schedule,
        seed=course.seed,
        label="Training",
        checkpoint=checkpoint,
        keep_checkpoint=True,
        max_gradient_norm=0.5,
        watch=watch,
        outcome=outcome,
    )


@lru_cache(2 * _RECENT)
def _procedural(number: int) -> Example:
    return Example.of(*synthetic_building(number), real=False)
