"""Do pictures show what their briefs ask for? By label maps, for briefs drawn at random.

`python -m benchmarks.garden_scenes [COUNT] [FIRST_SEED]`
"""

import sys

import numpy as np

from benchmarks.common import show
from parti.gardens.brief.record import Brief
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.generator import GardenGenerator, garden_of
from parti.gardens.scenery.wishes import KINDS, NEED_WATER, Wishes, setting_of


def random_brief(seed):
    """One to five wanted elements, up to two others ruled out, and perhaps a view and a second building."""
    rng, ids = np.random.default_rng(seed), load_vocabulary().ids

    def perhaps(field, chance):
        return str(rng.choice(ids(field))) if rng.random() < chance else None

    category, elements = perhaps("category", 1), rng.permutation(ids("element")).tolist()
    wanted = tuple(elements[: rng.integers(1, 6)])
    implied = (
        Wishes.of(Brief(wanted=wanted)).wanted | {"water"}
        if category in NEED_WATER
        else Wishes.of(Brief(wanted=wanted)).wanted
    )
    free = [id for id in elements[6:] if implied.isdisjoint((id, *KINDS.get(id, ())))]
    return Brief(
        category=category,
        second=perhaps("category", 0.15),
        wanted=wanted,
        unwanted=tuple(free[: rng.integers(3)]),
        composition=tuple(filter(None, [perhaps("composition", 0.3)])),
        viewpoint=perhaps("viewpoint", 0.5),
    )


def main(count=60, first=1000):
    met, intruders, visible = 0, 0, []
    for seed in range(first, first + count):
        brief = random_brief(seed)
        setting = setting_of(brief)
        parameters = GardenGenerator().sample(np.random.default_rng(seed), {}, setting)
        garden = garden_of(parameters, seed, setting)
        present = {label for id in brief.unwanted for label in (id, *KINDS.get(id, ()))} & set(
            garden.stage.labels
        )
        if garden.inspection.faults or present:
            view = parameters["category"], parameters["viewpoint"], parameters["siting"], *brief.composition
            print(seed, *view, brief.wanted, *garden.inspection.faults, *present)
        met += not garden.inspection.faults
        intruders += bool(present)
        visible.append(garden.inspection.visible)
    headings = ["briefs", "met in full", "with something ruled out", "building in view: median", "least"]
    show("Briefs in pictures", headings, [[count, met, intruders, np.median(visible), min(visible)]])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
