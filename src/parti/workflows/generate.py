"""Making designs with any generator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import orjson

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.generator import Parameters, Value
from parti.study.records import Draft, Origin
from parti.study.store import Study, content_digest
from parti.workflows.drafts import Added, Prepared, prepare, store, with_made
from parti.workflows.generators import generator_named

MAX_COUNT = 100_000


@dataclass(frozen=True)
class Order:
    """One design to make. Without a name it is called after its generator and content."""

    parameters: Parameters
    origin: Origin
    name: str = ""

    @property
    def recipe(self) -> str:
        """The same for any two orders that give the same design."""
        values = {name: v if isinstance(v, str) else float(v) for name, v in self.parameters.items()}
        identity = [self.origin.generator, self.origin.seed, self.origin.setting, values]
        return content_digest(orjson.dumps(identity, option=orjson.OPT_SORT_KEYS))


def generate(
    study: Study,
    generator: str = "frames",
    count: int = 24,
    seed: int = 0,
    *,
    fixed: Mapping[str, Value] | None = None,
    setting: str = "",
) -> Added:
    """Add `count` random designs. Each has its own seed, so a larger count extends a smaller one."""
    check_count(count, MAX_COUNT)
    check_seed(seed)
    maker = generator_named(generator)
    orders = []
    for number in range(1, count + 1):
        rng = np.random.default_rng([seed, number])
        origin = Origin(generator, int(rng.integers(2**31)), setting)
        name = f"{generator}-{seed}-{number:03}" if seed else f"{generator}-{number:03}"
        orders.append(Order(maker.sample(rng, fixed or {}, setting), origin, name))
    return make(study, orders)


def check_count(count: int, most: int) -> None:
    """Refuse a number of designs that is not from 1 to `most`."""
    if not 1 <= count <= most:
        raise PartiError(f"The number of designs must be from 1 to {most:,}, not {count}.")


def check_seed(seed: int) -> None:
    """Refuse a negative seed."""
    if seed < 0:
        raise PartiError(f"A seed is a whole number from 0 up, not {seed}.")


def make(study: Study, orders: Sequence[Order]) -> Added:
    """Make and add these designs, skipping those that the study has."""
    known = study.designs.recipes()
    added = Added(repeated=[known[order.recipe] for order in orders if order.recipe in known])
    wanted = [order for order in orders if order.recipe not in known]
    return store(study, parallel_map(partial(_make, study), wanted, "Drawing designs"), added)


def _make(study: Study, order: Order) -> Prepared:
    origin = order.origin
    name = order.name or f"{origin.generator}-{order.recipe[:6]}"
    try:
        made = generator_named(origin.generator).make(order.parameters, origin.seed, origin.setting)
    except PartiError as error:
        raise PartiError(f"{name}: {error}") from error
    for note in made.notes:
        notes.info("%s: %s", name, note)
    draft = Draft(name, parameters=order.parameters, origin=origin, recipe=order.recipe)
    return prepare(study, with_made(study, draft, made))
