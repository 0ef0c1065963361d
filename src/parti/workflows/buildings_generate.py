"""What the user brings to the building generator: a footprint, a massing model, or a model of their own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from parti.buildings.generator import decided_by
from parti.buildings.massing.given import footprint_of, solid_of
from parti.buildings.massing.massing import PITCH
from parti.buildings.parameters import WIDEST, checked
from parti.buildings.pieces import rescaled
from parti.buildings.site import Site
from parti.buildings.volume import Volume, check_size
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.generator import Value
from parti.study.store import content_digest
from parti.workflows.buildings import VOLUME_SUFFIXES, Reading, load_volume, naming

_AS_IT_IS = Reading()


def building_setting(
    fixed: Mapping[str, Value],
    footprint: Path | None = None,
    massing: Path | None = None,
    model: Path | None = None,
    reading: Reading = _AS_IT_IS,
) -> str:
    """Check the fixed parameters, and read the files into a `setting` for `generate`."""
    checked(fixed)
    if footprint and massing:
        raise PartiError("Give a footprint or a massing model, not both.")
    site = _footprint(footprint, reading) if footprint else _massing(massing, reading) if massing else Site()
    if (file := footprint or massing) and site.form is not None:
        if (across := max(site.form.shape[:2]) * PITCH) > WIDEST:
            raise PartiError(
                f"{file.name} is {across:g} m across, over the limit of {WIDEST:g} m. Is --unit needed?"
            )
        if clashes := [name for name in decided_by(site) if name in fixed and name != "storeys"]:
            raise PartiError(f"{', '.join(clashes)} cannot be set, because {file.name} decides that.")
    return with_model(site, model).to_setting()


def with_model(site: Site, model: Path | None) -> Site:
    """The site with a model from `train_model`, which is checked here."""
    if model is None:
        return site
    from parti.buildings.flow.model import read_network

    read_network(model)
    return replace(site, model=model.resolve(), digest=content_digest(model.read_bytes()))


def _footprint(path: Path, reading: Reading) -> Site:
    from parti.frames.site_files import read_outline

    rings = read_outline(path, reading.unit)
    with naming(path):
        plan, corner, angle = footprint_of(rings, turn=reading.turn)
    if angle:
        notes.info("%s was turned by %+.1f° to its main axes. --no-turn keeps it as drawn.", path.name, angle)
    return Site(plan, corner)


def _massing(path: Path, reading: Reading) -> Site:
    shell = at_model_pitch(path, replace(reading, keep_surroundings=True))
    with naming(path):
        return Site(*solid_of(shell))


def at_model_pitch(path: Path, reading: Reading = _AS_IT_IS) -> Volume:
    """A model or a voxel array, with the voxels that the generator works in."""
    volume = load_volume(
        path, reading if path.suffix.lower() in VOLUME_SUFFIXES else replace(reading, pitch=PITCH)
    )
    with naming(path):
        check_size(tuple(side * volume.pitch / PITCH for side in volume.labels.shape))
    return volume if volume.pitch == PITCH else replace(rescaled(volume, PITCH / volume.pitch), pitch=PITCH)
