"""New buildings from those in a study: a variation, a blend of two, or one part generated again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from parti.buildings.designs import volume_design
from parti.buildings.flow.model import Model, open_model
from parti.buildings.flow.sampling import Start
from parti.buildings.generator import placed
from parti.buildings.massing.derived import with_massing
from parti.buildings.massing.massing import INSIDE, PITCH, Massing
from parti.buildings.massing.morph import Parent, between
from parti.buildings.site import Site, site_of
from parti.buildings.storage import read_massing
from parti.buildings.volume import CIRCULATION, FLOOR, Volume
from parti.compute.parallel import parallel_map
from parti.errors import PartiError
from parti.study.records import Design, Draft, Origin
from parti.study.store import Study, content_digest
from parti.workflows.buildings import naming
from parti.workflows.buildings_generate import at_model_pitch, with_model
from parti.workflows.buildings_storeys import volume_path
from parti.workflows.drafts import Added, Prepared, prepare, store, with_made
from parti.workflows.generate import check_count, check_seed
from parti.workflows.names import design_named

MAX_COUNT = 1000
_LIKENESS = (0.5, 0.04)  # at strength 0 and 1; higher copies the building, and lower forgets it
_BLEND_LIKENESS = 0.33  # higher keeps the walls of both parents, and makes a maze
_Building = tuple[Volume, Massing]


@dataclass(frozen=True)
class _Edit:
    """One design to make. `what` tells it from all other edits of the same parents."""

    name: str
    remark: str
    what: tuple[object, ...]
    work: Callable[[Model, int], _Building]


def vary_building(
    study: Study, name: str, count: int = 4, seed: int = 0, strength: float = 0.5, model: Path | None = None
) -> Added:
    """Buildings in the same massing: nearly the same at strength 0, with quite other rooms at 1."""
    if not 0 <= strength <= 1:
        raise PartiError(f"The strength must be from 0 to 1, not {strength}.")
    design = design_named(study, name)
    volume, massing = _building(study, design)
    kept = None
    if read_massing(volume_path(study, design)) is None:  # the model cannot redraw an architect's own shell
        kept = (massing.guide() != INSIDE) | np.isin(volume.labels, (FLOOR, CIRCULATION))
    start = Start(((volume.labels, 1.0),), float(np.interp(strength, (0, 1), _LIKENESS)), kept)

    def work(model: Model, seed: int) -> _Building:
        return replace(volume, labels=model.generate(massing, seed, start=start)), massing

    remark = f"A variation of {design.name}, at strength {strength:g}"
    edits = [_Edit(f"{design.name}-varied-{n}", remark, ("vary", strength, n), work) for n in _numbers(count)]
    return _add(study, [design], edits, seed, model)


def regenerate_box(
    study: Study, name: str, box: tuple[float, ...], count: int = 4, seed: int = 0, model: Path | None = None
) -> Added:
    """Buildings that differ only within `box`: x, y and z of two opposite corners, in metres."""
    design = design_named(study, name)
    volume, massing = _building(study, design)
    if len(box) != 6 or not np.isfinite(box).all():
        raise PartiError("A box is six numbers: x, y and z of one corner, then of the opposite one.")
    corners = np.sort((np.reshape(box, (2, 3)) - volume.origin) / PITCH, axis=0)
    low, high = corners.round().clip(0, volume.labels.shape).astype(int).tolist()
    kept = np.ones(volume.labels.shape, np.bool_)
    kept[*map(slice, low, high)] = False
    if not (massing.mass & ~kept).any():
        built = volume.trimmed()
        ends = built.origin, built.origin + np.multiply(built.labels.shape, PITCH)
        spans = ", ".join(f"{axis} from {a:.1f} to {b:.1f}" for axis, a, b in zip("xyz", *ends, strict=True))
        raise PartiError(f"The box holds no part of {design.name}, which has {spans} m.")
    start = Start(((volume.labels, 1.0),), kept=kept)

    def work(model: Model, seed: int) -> _Building:
        return replace(volume, labels=model.generate(massing, seed, start=start)), massing

    remark = f"{design.name}, generated again in the box {', '.join(f'{end:.1f}' for end in box)}"
    edits = [_Edit(f"{design.name}-redone-{n}", remark, ("box", low, high, n), work) for n in _numbers(count)]
    return _add(study, [design], edits, seed, model)


def blend_buildings(
    study: Study, first: str, second: str, count: int = 5, seed: int = 0, model: Path | None = None
) -> Added:
    """Buildings at even steps between two, in outer form and in rooms."""
    one, other = designs = [design_named(study, name) for name in (first, second)]
    if one.id == other.id:
        raise PartiError("A blend needs two different buildings.")
    parents = [Parent(volume.labels, massing) for volume, massing in (_building(study, d) for d in designs)]

    def edit(share: float) -> _Edit:
        def work(model: Model, _: int) -> _Building:  # one seed for all steps, so that they form a series
            massing, stretched = between(parents[0], parents[1], share, np.random.default_rng(seed))
            start = Start(tuple(zip(stretched, (1 - share, share), strict=True)), _BLEND_LIKENESS)
            return placed(model.generate(massing, seed, start=start), Site()), massing

        remark = f"A blend, {share:.0%} of the way from {one.name} to {other.name}"
        return _Edit(f"{one.name}-to-{other.name}-{round(100 * share, 1):g}", remark, ("blend", share), work)

    return _add(study, designs, [edit(number / (count + 1)) for number in _numbers(count)], seed, model)


def _numbers(count: int) -> range:
    check_count(count, MAX_COUNT)
    return range(1, count + 1)


def _building(study: Study, design: Design) -> _Building:
    path = volume_path(study, design)
    volume = at_model_pitch(path)
    massing = read_massing(path)
    with naming(Path(design.name)):
        return (
            (volume, massing)
            if massing and massing.mass.shape == volume.labels.shape
            else with_massing(volume)
        )


def _add(study: Study, parents: list[Design], edits: list[_Edit], seed: int, model: Path | None) -> Added:
    """Make the edits that the study lacks, with `model` or else the one that made the first parent."""
    check_seed(seed)
    inherited = site_of(parents[0].origin.setting if parents[0].origin.generator in ("", "buildings") else "")
    site = with_model(Site(), model or inherited.model)
    opened, known = open_model(site.model, site.digest), study.designs.recipes()
    source = [*(volume_path(study, parent).name for parent in parents), site.digest, seed]
    recipes = {content_digest(repr((source, edit.what)).encode()): edit for edit in edits}

    def make(recipe: str) -> Prepared:
        edit, own_seed = recipes[recipe], int(recipe[:7], 16)
        origin = Origin(seed=own_seed, setting=site.to_setting(), remark=edit.remark)
        made = volume_design(*edit.work(opened, own_seed))
        return prepare(study, with_made(study, Draft(edit.name, origin=origin, recipe=recipe), made))

    added = Added(repeated=[known[recipe] for recipe in recipes if recipe in known])
    wanted = [recipe for recipe in recipes if recipe not in known]
    return store(study, parallel_map(make, wanted, "Generating buildings"), added)
