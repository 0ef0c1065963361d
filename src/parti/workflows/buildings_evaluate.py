"""Generated buildings against real ones, from folders, data sets and studies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isclose
from os import PathLike
from pathlib import Path
from statistics import median_low

from parti.buildings.evaluation.figures import window_figures
from parti.buildings.evaluation.joins import Join
from parti.buildings.evaluation.judging import Evaluation, judge
from parti.buildings.evaluation.likeness import Figures
from parti.buildings.storage import read_volume
from parti.buildings.volume import Volume
from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.study.store import Study, is_study, stored_suffix
from parti.workflows.buildings import VOLUME_SUFFIXES, Reading, load_volume
from parti.workflows.buildings_batch import BUILDING_SUFFIXES, files_in
from parti.workflows.buildings_dataset import read_tiles

Place = str | PathLike[str]
_ENOUGH_SAMPLES = 16
_ENOUGH_BUILDINGS = 6


def evaluate_buildings(
    samples: Place, real: Place, training: Place | Sequence[Place] = (), joins: Sequence[Join] = ()
) -> Evaluation:
    """Judge a folder or study of volumes. Of a data set, `real` takes the test tiles and `training` the rest.

    A file that cannot be read is left out, and named in the result's `problems`.
    """
    places = [training] if isinstance(training, str | PathLike) else training
    sample_files, real_files = _files(samples, VOLUME_SUFFIXES), _real_files(real)
    trained_on = {str(file): file for place in places for file in _training_files(place)}
    if both := {*map(Path.resolve, real_files)} & {*map(Path.resolve, trained_on.values())}:
        notes.warning("%s is both real and training. Real buildings should be unseen.", min(both).name)

    reader = _Reader()
    volumes = dict(reader.read(sample_files, "Reading samples", keep_empty=True))
    reader.require(volumes, samples)
    reader.pitch = median_low(volume.pitch for volume in volumes.values())
    rows = defaultdict[str, list[dict[str, float]]](list)
    for name, volume in reader.read({str(file): file for file in real_files}, "Measuring real buildings"):
        rows[real_files[Path(name)]] += window_figures(volume)
    reader.require(rows, real)
    reference = Figures.of(list(rows.values()))
    evaluation = judge(volumes, reference, reader.read(trained_on, "Searching for copies"), joins)

    if not isclose(min(reader.pitches), max(reader.pitches), rel_tol=0.01):
        notes.warning(
            "The pitches run from %.3g to %.3g m, so windows differ in size and a copy may be missed. "
            "`parti buildings voxelize --pitch` gives buildings one pitch.",
            min(reader.pitches),
            max(reader.pitches),
        )
    if len(volumes) < _ENOUGH_SAMPLES or len(rows) < _ENOUGH_BUILDINGS:
        notes.warning(
            "The figures are rough with fewer than %d samples or %d real buildings.",
            _ENOUGH_SAMPLES,
            _ENOUGH_BUILDINGS,
        )
    return replace(evaluation, problems=reader.problems)


@dataclass
class _Reader:
    """Voxelizes models at `pitch`, and keeps the pitches and problems that it meets."""

    pitch: float | None = None
    pitches: set[float] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def read(
        self, files: Mapping[str, Path], label: str, *, keep_empty: bool = False
    ) -> Iterator[tuple[str, Volume]]:
        """An empty sample is kept, since leaving it out would flatter a generator that has collapsed."""
        for name, file in track(files.items(), label, len(files)):
            try:
                stored = file.suffix.lower() in VOLUME_SUFFIXES
                volume = read_volume(file, self.pitch) if stored else load_volume(file, Reading(self.pitch))
                if not (keep_empty or volume.labels.any()):
                    raise PartiError(f"{file.name}: it holds no material.")
            except PartiError as error:
                self.problems.append(str(error))
                continue
            self.pitches.add(volume.pitch)
            yield name, volume

    def require(self, found: Mapping[str, object], place: Place) -> None:
        if not found:
            raise PartiError(f"No building in {place} could be read. {self.problems[-1]}")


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


def _real_files(place: Place) -> dict[Path, str]:
    """Each file, and the building that it belongs to."""
    folder = Path(place).expanduser()
    if not (tiles := read_tiles(folder)):
        return {file: name for name, file in _files(place).items()}
    held_out = {folder / t.volume: t.building for t in tiles if (t.set, t.split) == ("buildings", "test")}
    if not held_out:
        raise PartiError(
            f"The data set {place} holds no building out. Give other buildings as the real ones."
        )
    return held_out


def _training_files(place: Place) -> list[Path]:
    folder = Path(place).expanduser()
    if tiles := read_tiles(folder):
        return [folder / tile.volume for tile in tiles if tile.split == "train"]
    return list(_files(place).values())
