"""Do pictures show what their briefs ask for? Counted on label maps, for written briefs and random ones.

`python -m benchmarks.garden_scenes_accuracy [COUNT] [FIRST_SEED]`. The scenery was tuned on seeds below 1000.
"""

import sys

import numpy as np

from benchmarks import briefs
from benchmarks.common import show
from parti.gardens.brief.record import Brief
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.generator import GardenGenerator, garden_of
from parti.gardens.scenery.inspection import SHOWN_BY
from parti.gardens.scenery.wishes import KINDS, NEED_WATER, Wishes, setting_of
from parti.render.tracing import maps
from parti.workflows.gardens_brief import read

SIZE = (512, 341)
LEAST_PIXELS = 25  # a patch of 10 × 10 in the full picture


def random_brief(seed):
    """One to five wanted elements, up to two others ruled out, and perhaps a view and a second building."""
    rng, ids = np.random.default_rng(seed), load_vocabulary().ids

    def perhaps(field, chance):
        return str(rng.choice(ids(field))) if rng.random() < chance else None

    category, elements = perhaps("category", 1), rng.permutation(ids("element")).tolist()
    wanted = tuple(elements[: rng.integers(1, 6)])
    implied = Wishes.of(Brief(wanted=wanted + ("pond",) * (category in NEED_WATER))).wanted
    free = [id for id in elements[6:] if implied.isdisjoint((id, *KINDS.get(id, ())))]
    return Brief(
        category=category,
        second=perhaps("category", 0.15),
        wanted=wanted,
        unwanted=tuple(free[: rng.integers(3)]),
        composition=tuple(filter(None, [perhaps("composition", 0.3)])),
        viewpoint=perhaps("viewpoint", 0.5),
    )


def check(brief, seed):
    """The wanted elements that are missing, the unwanted that show, and the share of the building in view."""
    setting = setting_of(brief)
    parameters = GardenGenerator().sample(np.random.default_rng(seed), {}, setting)
    garden = garden_of(parameters, seed, setting)
    seen = maps(garden.stage, garden.plan.view, SIZE)

    def pixels(labels):
        return sum(map(seen.share, labels)) * seen.labels.size

    missing = [id for id in brief.wanted if pixels(SHOWN_BY.get(id, (id,))) < LEAST_PIXELS]
    intruding = [id for id in brief.unwanted if pixels((id, *KINDS.get(id, ())))]
    if missing or intruding or garden.inspection.faults:
        view = (parameters[name] for name in ("category", "viewpoint", "siting"))
        print(seed, *view, *brief.composition, missing, intruding, *garden.notes, file=sys.stderr)
    return missing, intruding, garden.inspection.visible


def row(name, asked, first):
    missing, intruding, visible = zip(*(check(one, first + n) for n, one in enumerate(asked)), strict=True)
    wanted, unwanted = sum(len(one.wanted) for one in asked), sum(len(one.unwanted) for one in asked)
    return [
        f"{len(asked)} {name}",
        f"{wanted - sum(map(len, missing))} of {wanted}",
        f"{unwanted - sum(map(len, intruding))} of {unwanted}",
        f"{np.mean([not (lack or extra) for lack, extra in zip(missing, intruding, strict=True)]):.0%}",
        f"{np.median(visible):.0%}, {min(visible):.0%}",
    ]


def main(count=50, first=1000):
    cases = np.random.default_rng(0).permutation(briefs.load("held-out"))[:count]
    written = [read(case["text"]) for case in cases]
    rows = [
        row("written", [brief for brief in written if brief.choices], first),
        row("random", [random_brief(first + number) for number in range(count)], first),
    ]
    headings = [
        "Briefs",
        "Wanted, and seen",
        "Ruled out, and absent",
        "Met in full",
        "In view: median, least",
    ]
    show("Briefs in pictures", headings, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
