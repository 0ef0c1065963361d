"""Searching a source's parameters for designs that are liked, meet the limits, and are not alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.formats.tables import write_table
from parti.study.generator import Parameters
from parti.study.records import LIKING, Design, Origin
from parti.study.store import Study
from parti.workflows.features import Features, features_of
from parti.workflows.generate import Order, make
from parti.workflows.generators import GENERATORS, generator_named
from parti.workflows.names import design_named
from parti.workflows.ranking import standing
from parti.workflows.suggesting.forecast import forecaster
from parti.workflows.suggesting.limits import Limit, parse_limit
from parti.workflows.suggesting.pool import Pool, Suggestion
from parti.workflows.suggesting.sources import Candidate, GeneratorSource, Source, TableSource

MAX_COUNT = 200
_STRENGTHS = (0.4, 0.35, 0.3, 0.25, 0.2, 0.2)  # of the variations in each generation
_LIKE_STRENGTHS = (0.15, 0.3)
_CLEARLY_FIXED = 8  # a value shared by this many designs, and all of them, was set by the user


def suggest(
    study: Study,
    count: int = 6,
    seed: int = 0,
    *,
    criterion: str = LIKING,
    juror: str | None = None,
    limits: Sequence[str] = (),
    like: str | None = None,
    surprise: float = 0.2,
    generator: str | None = None,
) -> list[Suggestion]:
    """Propose designs from the taste so far, and add them to the study if a generator can make them.

    `limits` read like "steel < 40". `like` names a design to stay near. `surprise` is the share that is
    chosen for being uncertain and different. The generator and site are those of the best-liked design.
    """
    origin, suggestions = propose(study, count, seed, criterion, juror, limits, like, surprise, generator)
    if not origin.generator:
        return suggestions
    orders = [
        Order(each.parameters, replace(origin, seed=each.seed, remark=_reason(each, like)))
        for each in suggestions
    ]
    for problem in make(study, orders).problems:
        notes.warning("%s", problem)
    made = study.designs.recipes()
    return [
        replace(each, name=study.designs.get(made[order.recipe]).name)
        for each, order in zip(suggestions, orders, strict=True)
        if order.recipe in made
    ]


def suggestions_table(suggestions: Sequence[Suggestion], suffix: str = ".csv") -> bytes:
    """The suggested parameters under `in:` headings, to be run in Grasshopper and added back."""
    names = list(dict.fromkeys(name for each in suggestions for name in each.parameters))
    rows = [[each.parameters.get(name) for name in names] for each in suggestions]
    return write_table([f"in:{name}" for name in names], rows, suffix)


def propose(
    study: Study,
    count: int,
    seed: int,
    criterion: str = LIKING,
    juror: str | None = None,
    limits: Sequence[str] = (),
    like: str | None = None,
    surprise: float = 0.2,
    generator: str | None = None,
) -> tuple[Origin, list[Suggestion]]:
    """The search alone: the generator and setting that were searched, and what was found."""
    if not 1 <= count <= MAX_COUNT:
        raise PartiError(f"The number of suggestions must be from 1 to {MAX_COUNT}, not {count}.")
    if not 0 <= surprise <= 1:
        raise PartiError(f"The share of surprises must be from 0 to 1, not {surprise}.")
    features = features_of(study)
    model_design = design_named(study, like) if like else None
    origin, rows = _family(study, features, criterion, juror, model_design, generator)
    family = [features.designs[row] for row in rows]
    source = _source(study, features, origin, family, rows)
    model = forecaster(study, criterion, origin.generator, source.measure_names)
    if not model.votes.jurors and not like:
        notes.warning("There are no picks or ratings for %s yet, so these are only varied.", criterion)
    bounds = [parse_limit(text, source.units, source.choices) for text in limits]
    number = model.votes.number_of(study.jury.juror(juror) if juror else None)
    rng = np.random.default_rng([seed, len(features.designs)])
    pool = Pool(source, model, number, bounds, _fixed(source, family, bounds), family, rng)
    brood = 100 + 5 * count
    pool.add(
        [
            (source.sample(rng, pool.fixed), int(rng.integers(2**31)))
            for _ in range(brood * (1 if like else 2))
        ]
    )
    if model_design:
        parents = [Candidate(model_design.parameters, model_design.origin.seed, {})]
        for strength in track(_LIKE_STRENGTHS, "Searching", len(_LIKE_STRENGTHS)):
            pool.breed(parents, strength, brood, alike=True)
    else:
        best = sorted(zip(-model.taste.scores(number)[rows], range(len(family)), strict=True))[:count]
        pool.breed(
            [Candidate(family[i].parameters, family[i].origin.seed, {}) for _, i in best], 0.3, brood // 2
        )
        for strength in track(_STRENGTHS, "Searching", len(_STRENGTHS)):
            pool.breed(pool.elite(count + 4), strength, brood)
    chosen = pool.choose(count, int(count * surprise + 0.25), model_design)
    if len(chosen) < count:
        notes.warning("Only %d new designs were found within the limits.", len(chosen))
    return origin, chosen


def _family(
    study: Study,
    features: Features,
    criterion: str,
    juror: str | None,
    like: Design | None,
    generator: str | None,
) -> tuple[Origin, list[int]]:
    """The generator and setting to search, and the rows of the designs that share them, leader first."""
    leader = like
    if leader is None:
        ranked = (features.designs[row] for row in standing(study, criterion, juror).order)
        leader = next((d for d in ranked if d.parameters and generator in (None, d.origin.generator)), None)
    if leader is None and generator:
        return Origin(generator), []
    if leader is None or not leader.parameters:
        subject = f"'{like.name}' has" if like else "The study's designs have"
        raise PartiError(
            f"{subject} no parameters to vary. "
            "Suggestions need generated designs, or a table with `in:` columns."
        )
    rows = [
        row
        for row, design in enumerate(features.designs)
        if (design.origin.generator, design.origin.setting)
        == (leader.origin.generator, leader.origin.setting)
        and (leader.origin.generator or design.parameters.keys() & leader.parameters.keys())
    ]
    rows.sort(key=lambda row: features.designs[row].id != leader.id)
    known = leader.origin.generator in GENERATORS
    return Origin(leader.origin.generator, setting=leader.origin.setting) if known else Origin(), rows


def _source(
    study: Study, features: Features, origin: Origin, family: list[Design], rows: list[int]
) -> Source:
    if origin.generator:
        return GeneratorSource(generator_named(origin.generator), origin.setting)
    measures = [column for column in features.columns if column.kind == "measures"]
    return TableSource(family, measures, rows, study.designs.units())


def _fixed(source: Source, family: list[Design], limits: list[Limit]) -> Parameters:
    leader = family[0].parameters if family else {}
    first = leader if len(family) >= _CLEARLY_FIXED else {}
    shared = {
        name: value for name, value in first.items() if all(d.parameters.get(name) == value for d in family)
    }
    shared |= {name: leader[name] for name in source.brief if name in leader}
    limited = {limit.name for limit in limits}
    return {name: value for name, value in shared.items() if name not in limited} | {
        limit.name: limit.bound
        for limit in limits
        if limit.sign == "=" and limit.name in source.parameter_names
    }


def _reason(suggestion: Suggestion, like: str | None) -> str:
    if like:
        return f"More like {like}"
    return "Suggested as a surprise" if suggestion.surprising else "Suggested from the taste so far"
