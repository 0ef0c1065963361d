"""From the paths that a user gives to designs in the study."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.formats.tables import TABLE_SUFFIXES, Table
from parti.study.store import Study, is_study
from parti.workflows.adding import design_tables, folders
from parti.workflows.adding.companions import companions
from parti.workflows.adding.design_tables import some
from parti.workflows.adding.entries import Entry, ModelReading, read_entry
from parti.workflows.adding.folders import Folder, Scanner, Subfolders
from parti.workflows.adding.neighbours import Neighbours
from parti.workflows.drafts import Added, Prepared, store
from parti.workflows.manifest import MANIFEST_NAME

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def add(
    study: Study,
    paths: Paths,
    *,
    subfolders: Subfolders = "auto",
    unit: str | None = None,
    up: str | None = None,
    keep_surroundings: bool = False,
    bounds: Path | None = None,
) -> Added:
    """Add pictures, PDF boards, 3D models, folders, zips and tables of designs.

    `subfolders` says whether each subfolder is one design ("entries") or just holds files ("flat").
    `unit`, `up` and `keep_surroundings` override what is assumed of 3D models.
    With `bounds`, tables may name only files inside that folder. Bad files are returned as problems.
    """
    given = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    added = Added()
    with tempfile.TemporaryDirectory(dir=study.cache, ignore_cleanup_errors=True) as scratch:
        finder = _Finder(
            study, Scanner(Path(scratch), added.problems), subfolders, bounds and bounds.resolve()
        )
        entries = finder.entries_in(given)
        if not any(entry.paths for entry in entries):  # nothing to read, so threads would only cost
            rows = track((Prepared(entry.draft) for entry in entries), "Adding designs", len(entries))
            return store(study, rows, added)
        read = partial(read_entry, study, study.designs.recipes(), ModelReading(unit, up, keep_surroundings))
        return store(study, parallel_map(read, entries, "Adding designs"), added)


@dataclass
class _Finder:
    study: Study
    scanner: Scanner
    subfolders: Subfolders
    bounds: Path | None
    skipped: list[Path] = field(default_factory=list)

    def entries_in(self, given: list[Path]) -> list[Entry]:
        entries, files = [], []
        for path in given:
            try:
                if not path.exists():
                    raise PartiError(f"{path}: there is no such file or folder.")
                path = path.absolute()
                if path.is_dir() or path.suffix.lower() == ".zip":
                    entries += self._in_container(path)
                elif path.suffix.lower() in TABLE_SUFFIXES:
                    table = design_tables.read_design_table(path)
                    near = Neighbours(path.parent, _files_near(path.parent), self.bounds)
                    entries += design_tables.table_entries(self.study, table, near)
                else:
                    files.append(path)
            except PartiError as error:
                self.scanner.problems.append(error)
        if self.skipped:
            names = some(path.name for path in self.skipped)
            notes.info("Left out %d files that are not designs: %s.", len(self.skipped), names)
        claimed = {path.resolve() for entry in entries for path in entry.paths} if files else set()
        claimed |= {path.resolve() for path in companions(files)}
        return entries + folders.loose_entries([path for path in files if path.resolve() not in claimed])

    def _in_container(self, path: Path) -> list[Entry]:
        problems = len(self.scanner.problems)
        folder = self.scanner.scan(path.resolve(), self.bounds)
        folder.leave_out(companions(list(folder.walk())))
        entries = self._in_folder(folder)
        if not entries and is_study(path):
            raise PartiError(
                f"{path} is a study. To bring its designs into another, `parti export` it first."
            )
        if not entries and len(self.scanner.problems) == problems:
            raise PartiError(f"{path.name} holds no pictures, PDFs, 3D models or tables of designs.")
        return entries

    def _in_folder(self, folder: Folder) -> list[Entry]:
        entries, complete = self._in_tables(folder)
        if complete:  # the tables say what the designs are; other pictures here are logos or leftovers
            entries += [e for inner in folder.folders if _has_table(inner) for e in self._in_folder(inner)]
            claimed = {path.resolve() for entry in entries for path in entry.paths}
            spare = [
                p for p in folder.walk() if folders.belongs_to_a_design(p) and p.resolve() not in claimed
            ]
            if spare and not any(path.name == MANIFEST_NAME for path in folder.files):
                notes.info(
                    "Left out %d files that no row names: %s.", len(spare), some(p.name for p in spare)
                )
            return entries
        if claimed := {path.resolve() for entry in entries for path in entry.paths}:
            folder.leave_out({path for path in folder.walk() if path.resolve() in claimed})
        files = list(filter(folders.belongs_to_a_design, folder.files))
        self.skipped += [] if entries else sorted(set(folder.files) - set(files))
        entries += folders.loose_entries(files)
        plain = [inner for inner in folder.folders if not _has_table(inner)]
        grouped = folders.subfolder_entries(folder, plain, self.subfolders)
        if self.subfolders == "auto" and any(len(entry.paths) > 1 for entry in grouped.values()):
            notes.info(
                "Each subfolder of %s is one design. `--subfolders flat` makes each file one.", folder.name
            )
        as_entry = {id(plain[place]): entry for place, entry in grouped.items()}
        for inner in folder.folders:
            entries += [as_entry[id(inner)]] if id(inner) in as_entry else self._in_folder(inner)
        return entries

    def _in_tables(self, folder: Folder) -> tuple[list[Entry], bool]:
        """The rows of the folder's tables of designs, and whether they account for its files."""
        paths = [path for path in folder.files if path.suffix.lower() in TABLE_SUFFIXES]
        paths.sort(key=lambda path: path.name.lower() != "data.csv")
        entries: list[Entry] = []
        complete = False
        for path in paths:
            main = path.name.lower() == "data.csv"  # the one table that Design Explorer reads
            try:
                table = design_tables.read_design_table(path)
                if design_tables.follows_convention(table):
                    near = Neighbours(path.parent, folder.walk(), folder.bounds, given=True)
                    rows = design_tables.table_entries(self.study, table, near)
                    pictured = design_tables.names_pictures(table)
                    complete |= any(row.draft.files or (pictured and row.paths) for row in rows)
                    entries += rows
            except PartiError as error:
                self.scanner.problems.append(error)
                if main:
                    return [], True
            if main and entries:
                if others := paths[1:]:
                    notes.info("Read data.csv and left out %s.", some(other.name for other in others))
                break
        return entries, complete


def _has_table(folder: Folder) -> bool:
    tables = (_readable(path) for path in folder.walk() if path.suffix.lower() in TABLE_SUFFIXES)
    return any(table is not None and design_tables.follows_convention(table) for table in tables)


def _readable(path: Path) -> Table | None:
    try:
        return design_tables.read_design_table(path)
    except PartiError:
        return None


def _files_near(folder: Path) -> Iterable[Path]:
    """Beside a table and one level down: it may lie in a home folder, which is too large to search."""
    for pattern in ("*", "*/*"):
        yield from (path for path in folder.glob(pattern) if path.is_file())
