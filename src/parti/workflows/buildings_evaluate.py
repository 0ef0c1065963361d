"""Generated buildings against real ones, from folders, data sets and studies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import isclose
from os import PathLike
from pathlib import Path
from statistics import median_low

from parti.buildings.evaluation.figures import window_figures
from parti.buildings.evaluation.joins import Join, compare_joins
from parti.buildings.evaluation.judging import Evaluation, judge
from parti.buildings.evaluation.likeness import Figures
from parti.buildings.pieces import rescaled
from parti.buildings.storage import read_massing, read_volume
from parti.buildings.volume import TILE, Volume
from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.study.store import Study, is_study, stored_suffix
from parti.workflows.buildings import VOLUME_SUFFIXES, Reading, load_volume
from parti.workflows.buildings_batch import BUILDING_SUFFIXES, files_in
from parti.workflows.buildings_dataset import read_tiles, training_sources

Place = str | PathLike[str]
Named = Iterator[tuple[str, Volume]]
_ENOUGH_SAMPLES, _ENOUGH_BUILDINGS, _ENOUGH_JOINS = 16, 6, 8
_SAME_PITCH = 0.01
_COARSEST = 1.34  # times the samples' pitch; a coarser volume lacks the detail that they are judged on


def evaluate_buildings(
    samples: Place,
    real: Place,
    training: Place | Sequence[Place] = (),
    joins: Sequence[Join] = (),
    *,
    procedural: bool = False,
) -> Evaluation:
    """Judge a folder or study of volumes. Of a data set, `real` takes what it holds out, `training` the rest.

    `procedural` adds the procedural buildings to `training`. `joins` replace those of Parti's own assemblies.
    A file that cannot be used is left out, and named in the result's `problems`.
    """
    places = [training] if isinstance(training, str | PathLike) else training
    sample_files, real_files = _files(samples, VOLUME_SUFFIXES), _real_files(real)
    trained_on = {str(file): file for place in places for file in _training_files(place)}
    if both := {*map(Path.resolve, real_files.values())} & {*map(Path.resolve, trained_on.values())}:
        notes.warning("%s is both real and training. Real buildings should be unseen.", min(both).name)

    reader = _Reader()
    volumes = reader.samples(sample_files)
    reader.require(volumes, samples)
    join_test = compare_joins(
        (volume, joins or _own_joins(volume, sample_files[name])) for name, volume in volumes.items()
    )
    if joins and not join_test:
        raise PartiError("No join runs through the building with a tile's middle beside it.")
    rows = {name: window_figures(volume) for name, volume in reader.real(real_files)}
    reader.require(rows, real)
    searched = chain(reader.training(trained_on), procedural_buildings() if procedural else ())
    evaluation = judge(volumes, Figures.of(list(rows.values())), searched)

    if len(volumes) < _ENOUGH_SAMPLES or len(rows) < _ENOUGH_BUILDINGS:
        notes.warning(
            "The figures are rough with fewer than %d samples or %d real buildings.",
            _ENOUGH_SAMPLES,
            _ENOUGH_BUILDINGS,
        )
    if join_test and join_test.joins < _ENOUGH_JOINS:
        notes.warning("With fewer than %d joins, a seam may go unnoticed.", _ENOUGH_JOINS)
    return replace(evaluation, joins=join_test, problems=reader.problems)


def procedural_buildings() -> Named:
    """All those that `parti buildings train` draws from."""
    from parti.buildings.flow.fitting import PROCEDURAL
    from parti.buildings.synthetic.building import synthetic_building

    for number in track(range(PROCEDURAL), "Searching procedural buildings", PROCEDURAL):
        yield f"procedural {number}", synthetic_building(number)[0]


def tile_joins(volume: Volume) -> list[Join]:
    """Where the tiles meet in an untrimmed volume from Parti's generator."""
    from parti.buildings.flow.sampling import tile_spans

    return [(axis, end) for axis in range(2) for _, end in tile_spans(volume.labels.shape[axis])[:-1]]


def _own_joins(volume: Volume, file: Path) -> list[Join]:
    """Only a generated building is saved with its massing."""
    assembled = max(volume.labels.shape[:2]) > TILE and file.suffix == ".npz" and read_massing(file)
    return tile_joins(volume) if assembled else []


@dataclass
class _Reader:
    """Reads buildings at the samples' `pitch`, and keeps the problems that it meets."""

    pitch: float | None = None
    problems: list[str] = field(default_factory=list)

    def samples(self, files: Mapping[str, Path]) -> dict[str, Volume]:
        """An empty one is kept, since leaving it out would flatter a generator that has collapsed."""
        volumes = dict(self._read(files, "Reading samples", keep_empty=True))
        if volumes:
            self.pitch = median_low(volume.pitch for volume in volumes.values())
        for name in [name for name, volume in volumes.items() if self._scale(volume) != 1]:
            self._misfit(name, volumes.pop(name), "Judge each pitch by itself.")
        return volumes

    def real(self, files: Mapping[str, Path]) -> Named:
        for name, volume in self._read(files, "Measuring real buildings"):
            if self._scale(volume) * _COARSEST >= 1:
                yield name, rescaled(volume, self._scale(volume))
            else:
                self._misfit(name, volume, "Give the building's own file or a finer volume.")

    def training(self, files: Mapping[str, Path]) -> Named:
        """A generator may have learned a volume voxel for voxel, or metre for metre. Both are searched."""
        for name, volume in self._read(files, "Searching for copies"):
            yield name, volume
            if (scale := self._scale(volume)) != 1 and scale * _COARSEST >= 1:
                yield f"{name} at {self.pitch:g} m", rescaled(volume, scale)

    def require(self, found: Mapping[str, object], place: Place) -> None:
        if not found:
            raise PartiError(f"No building in {place} could be used. {self.problems[-1]}")

    def _read(self, files: Mapping[str, Path], label: str, *, keep_empty: bool = False) -> Named:
        for name, file in track(files.items(), label, len(files)):
            try:
                stored = file.suffix.lower() in VOLUME_SUFFIXES
                volume = read_volume(file, self.pitch) if stored else load_volume(file, Reading(self.pitch))
                if not (keep_empty or volume.labels.any()):
                    raise PartiError(f"{file.name}: it holds no material.")
            except PartiError as error:
                self.problems.append(str(error))
            else:
                yield name, volume

    def _scale(self, volume: Volume) -> float:
        scale = (self.pitch or volume.pitch) / volume.pitch
        return 1 if isclose(scale, 1, rel_tol=_SAME_PITCH) else scale

    def _misfit(self, name: str, volume: Volume, cure: str) -> None:
        self.problems.append(
            f"{name}: its pitch is {volume.pitch:.3g} m, and the samples' is {self.pitch:.3g} m. {cure}"
        )


def _files(place: Place, suffixes: frozenset[str] = BUILDING_SUFFIXES) -> dict[str, Path]:
    """By name: a study's volumes, a folder's files, or one file."""
    path = Path(place).expanduser()
    if not path.exists():
        raise PartiError(f"There is no folder or file at {place}.")
    if not is_study(path):
        root = path if path.is_dir() else path.parent
        return {file.relative_to(root).as_posix(): file for file in files_in([path], suffixes)}
    with Study(path) as study:
        found = {
            design.name: study.path(file)
            for design in study.designs.all()
            for file in design.files
            if stored_suffix(file) == ".npz"
        }
    if not found:
        raise PartiError(f"The study {place} holds no buildings. `parti buildings generate` makes some.")
    return found


def _real_files(place: Place) -> dict[str, Path]:
    folder = Path(place).expanduser()
    if not read_tiles(folder):
        return _files(place)
    held_out = sorted({*folder.glob("sources/*.npz")} - {*training_sources(folder)})
    if not held_out:
        raise PartiError(
            f"The data set {place} holds no building out. Give other buildings as the real ones."
        )
    return {file.name: file for file in held_out}


def _training_files(place: Place) -> list[Path]:
    """Of a data set, the whole buildings too: training crops them anywhere, and not only at their tiles."""
    folder = Path(place).expanduser()
    if tiles := read_tiles(folder):
        return training_sources(folder) + [folder / tile.volume for tile in tiles if tile.split == "train"]
    return list(_files(place).values())
