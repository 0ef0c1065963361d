"""Pictures of how a picture was measured."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from parti.compute.progress import track
from parti.errors import ModelUnavailableError, PartiError


@dataclass(frozen=True)
class Analysis:
    """One kind of picture. A slow one runs SAM or ZoeDepth."""

    kind: str
    title: str
    slow: bool = False


ANALYSES = (
    Analysis("parts", "Parts"),
    Analysis("scaled-parts", "Scaled parts"),
    Analysis("connectivity", "Connectivity"),
    Analysis("box-count", "Box counting"),
    Analysis("subject", "Subject"),
    Analysis("sam-parts", "Parts (SAM)", slow=True),
    Analysis("sam-scaled-parts", "Scaled parts (SAM)", slow=True),
    Analysis("sam-connectivity", "Connectivity (SAM)", slow=True),
    Analysis("depth", "Depth bands", slow=True),
)


def analysis_picture(
    path: str | PathLike[str], kind: str, *, subject_only: bool = False, normalise_exposure: bool = False
) -> bytes:
    """A PNG of one of `ANALYSES`. The figures on it are those that measuring gives."""
    return next(_draw(Path(path), [kind], subject_only, normalise_exposure))


def write_analyses(
    paths: Iterable[str | PathLike[str]],
    folder: Path,
    kinds: Sequence[str],
    *,
    subject_only: bool = False,
    normalise_exposure: bool = False,
) -> tuple[list[Path], list[PartiError]]:
    """Write `NAME.KIND.png` for each picture and kind. Returns the files and the problems."""
    from parti.compute.atomic import write_atomically
    from parti.images.sheet import is_sheet
    from parti.workflows.images_batch import find_pictures

    files, problems = find_pictures(paths)
    files = [path for path in files if not is_sheet(path)]  # or a second run would explain the first
    written = []
    taken: Counter[str] = Counter()
    for path in track(files, "Drawing", len(files)):
        name = path.stem
        while taken[name.casefold()]:
            taken[path.stem.casefold()] += 1
            name = f"{path.stem} ({taken[path.stem.casefold()]})"
        taken[name.casefold()] += 1
        try:
            for kind, png in zip(kinds, _draw(path, kinds, subject_only, normalise_exposure), strict=True):
                target = folder / f"{name}.{kind}.png"
                if target.exists() and not is_sheet(target):  # renderers name their depth pass like this
                    problems.append(
                        PartiError(f"{target} is not Parti's, so it is kept. Write to another folder.")
                    )
                else:
                    write_atomically(target, png)
                    written.append(target)
        except ModelUnavailableError:
            raise
        except PartiError as error:
            problems.append(PartiError(f"{path}: {str(error).removeprefix(f'{path.name}: ')}"))
    return written, problems


def _draw(path: Path, kinds: Sequence[str], subject_only: bool, normalise_exposure: bool) -> Iterator[bytes]:
    from parti.formats.pictures import read_picture
    from parti.images import analysis
    from parti.images.preparation import WORKING_SIZE, Options, require_measurable

    known = [each.kind for each in ANALYSES]
    if unknown := [kind for kind in kinds if kind not in known]:
        raise PartiError(f"There is no analysis '{unknown[0]}'. There are: {', '.join(known)}.")
    measured, shown = read_picture(path, WORKING_SIZE), read_picture(path, analysis.SHOWN_SIZE)
    try:
        require_measurable(measured)
    except PartiError as error:
        raise PartiError(f"{path.name}: {error}") from error
    for kind in kinds:
        yield analysis.draw(kind, measured, shown, Options(subject_only, normalise_exposure))
