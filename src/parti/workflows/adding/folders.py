"""A folder or zip as a tree of files, and which of them belong together as one design."""

import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from parti.errors import PartiError
from parti.formats.archives import unpack
from parti.study.records import Draft, Origin
from parti.study.store import is_study
from parti.workflows.adding.entries import Entry, kind_of

Subfolders = Literal["auto", "entries", "flat"]
MAX_ZIP_DEPTH = 2  # a zip of entries, each of them zipped
MAX_FOLDER_DEPTH = 32
_USUAL_ENTRY = 24  # subfolders that mostly hold more files than this are collections, not entries
_LARGEST_ENTRY = 100
_SORTS_FILES = re.compile(
    r"(im(a?ge?)|picture|pic|photo|render(ing)?|board|drawing|plan|section|model|output|result|export"
    r"|option|design|3d|pdf|png|jpe?g|texture)s?|图片|效果图|模型",
    re.IGNORECASE,
)
_LITTER = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|~\$.*", re.IGNORECASE)
_OF_A_STUDY = re.compile(r"files|cache|study\.sqlite.*")


@dataclass
class Folder:
    """Files and subfolders in natural order. A zip counts as a folder."""

    name: str
    files: list[Path] = field(default_factory=list)
    folders: list["Folder"] = field(default_factory=list)
    bounds: Path | None = None  # a table here may name no file outside this

    def walk(self) -> Iterator[Path]:
        """Every file, however deep."""
        yield from self.files
        for folder in self.folders:
            yield from folder.walk()

    def leave_out(self, paths: set[Path]) -> None:
        """Forget these files, however deep."""
        self.files = [path for path in self.files if path not in paths]
        for folder in self.folders:
            folder.leave_out(paths)


@dataclass
class Scanner:
    """Lists folders, unpacking zips into `scratch`."""

    scratch: Path
    problems: list[PartiError]

    def scan(self, path: Path, bounds: Path | None, zips: int = 0, depth: int = 0) -> Folder:
        """The tree under a folder or in a zip. What cannot be listed becomes a problem."""
        folder = Folder(path.name if path.is_dir() else path.stem, bounds=bounds)
        try:
            if depth > MAX_FOLDER_DEPTH or (zips >= MAX_ZIP_DEPTH and not path.is_dir()):
                raise PartiError(f"{path.name} is nested too deeply. Unpack it and add it on its own.")
            if not path.is_dir():
                folder.bounds, zips = Path(tempfile.mkdtemp(dir=self.scratch)), zips + 1
                self.problems.extend(unpack(path, folder.bounds))
                path = folder.bounds
            children = sorted(path.iterdir(), key=_natural_order)
        except PartiError as error:
            self.problems.append(error)
            return folder
        except PermissionError:
            self.problems.append(PartiError(f"{path}: there is no permission to read it."))
            return folder
        in_study = is_study(path)
        for child in children:
            if _LITTER.fullmatch(child.name) or (in_study and _OF_A_STUDY.fullmatch(child.name)):
                continue
            if child.is_dir():
                loops = child.is_symlink() and path.resolve().is_relative_to(child.resolve())
                if not loops and not is_study(child):
                    folder.folders.append(self.scan(child, folder.bounds, zips, depth + 1))
            elif child.suffix.lower() == ".zip":
                folder.folders.append(self.scan(child, folder.bounds, zips, depth + 1))
            elif child.is_file():
                folder.files.append(child)
        return folder


def belongs_to_a_design(path: Path) -> bool:
    """Whether a file met in a folder is meant to be added. Notes and settings lie there too."""
    if path.suffix.lower() == ".json":
        with suppress(OSError), path.open("rb") as file:  # if it cannot be read, adding it says why
            return b'"geometries"' in file.read(4096)
    return kind_of(path) is not None and path.suffix.lower() not in (".txt", ".csv")


def loose_entries(files: list[Path]) -> list[Entry]:
    """One entry a file, except that a model goes with the one picture that shares its name."""
    namesakes: dict[tuple[Path, str], list[Path]] = {}
    for path in files:
        namesakes.setdefault((path.parent, path.stem), []).append(path)
    entries = []
    for paths in namesakes.values():
        pictured = sum(kind_of(path) in ("picture", "board") for path in paths)
        for group in [paths] if pictured == 1 else [[path] for path in paths]:
            draft = Draft(group[0].stem, origin=Origin(source=group[0].name), named_by="file")
            entries.append(Entry(draft, group))
    return entries


def subfolder_entries(parent: Folder, candidates: list[Folder], subfolders: Subfolders) -> dict[int, Entry]:
    """The candidates that each hold one design, by their place in the list."""
    contents = {
        place: paths
        for place, folder in enumerate(candidates)
        if (paths := list(filter(belongs_to_a_design, folder.walk())))
    }
    if subfolders == "flat" or not contents:
        return {}
    if len(parent.folders) == 1 and not any(map(belongs_to_a_design, parent.files)):
        return {}  # only a wrapper, as zips often have
    if subfolders == "auto":
        if statistics.median(map(len, contents.values())) > _USUAL_ENTRY:
            return {}
        contents = {
            place: paths
            for place, paths in contents.items()
            if len(paths) <= _LARGEST_ENTRY and _looks_like_an_entry(candidates[place])
        }
    return {
        place: Entry(Draft(name, origin=Origin(source=name), named_by="file"), paths)
        for place, paths in contents.items()
        for name in [candidates[place].name]
    }


def _looks_like_an_entry(folder: Folder) -> bool:
    if _SORTS_FILES.fullmatch(folder.name):
        return False
    named = [inner for inner in folder.folders if not _SORTS_FILES.fullmatch(inner.name)]
    return len(named) < 2 or any(map(belongs_to_a_design, folder.files))


def _natural_order(path: Path) -> list[str | int]:
    """So that `board 2` comes before `board 10`."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [*(int(part) if place % 2 else part for place, part in enumerate(parts)), -1, path.name]
