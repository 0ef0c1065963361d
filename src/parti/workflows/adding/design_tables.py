"""Tables of designs in Design Explorer's convention."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.pictures import PICTURE_SUFFIXES
from parti.formats.tables import Table, read_table
from parti.study.generator import Value
from parti.study.records import Draft, Origin
from parti.study.store import Study
from parti.workflows.adding.entries import Entry, kind_of
from parti.workflows.manifest import Manifest

_PARAMETER, _MEASURE = r"in\s*[:：].*", r"out\s*[:：].*"
_PICTURE, _MODEL, _NAME = r"img.*", r"three\s?d", "name"
_PLAIN_PICTURE = "image|picture"
_SPECIAL = "description|rating|scid|"  # the last choice is a column with no heading
_CONVENTION = (_PARAMETER, _MEASURE, _PICTURE, _MODEL)
_NUMBERS_IN_MESSAGE = 5


def read_design_table(path: Path) -> Table:
    """A table that may be one of designs."""
    return read_table(path, expect=(*_CONVENTION, _NAME, "description", "shown", "picked"))


def follows_convention(table: Table) -> bool:
    """Whether the headings mark this as a table of designs."""
    return bool(table.find("|".join(_CONVENTION)))


class Neighbours:
    """Finds the files that a table's cells name, which were often written on another computer."""

    def __init__(self, folder: Path, files: Iterable[Path], bounds: Path | None) -> None:
        self.folder, self._files, self._bounds = folder, files, bounds

    def find(self, cell: str) -> Path | None:
        """The file at the path in the cell, else the one of that name beside or below the table."""
        if re.match(r"[a-z]{2,}://", cell, re.IGNORECASE):
            cell = unquote(urlsplit(cell.replace("[", "%5B").replace("]", "%5D")).path)
        elif not cell.startswith(("\\\\", "//")) and (path := self._at(cell.replace("\\", "/"))):
            return path  # a network path is never followed: Windows would send the user's credentials
        written = PureWindowsPath(cell)
        namesakes = self._by_name.get(_folded(written.name), [])
        if len(namesakes) > 1:
            within = [path for path in namesakes if _folded(path.parent.name) == _folded(written.parent.name)]
            namesakes = within or [path for path in namesakes if path.parent == self.folder]
        return namesakes[0] if len(namesakes) == 1 else None

    def _at(self, written: str) -> Path | None:
        try:
            path = (self.folder / written).resolve()
            return path if path.is_file() and path.is_relative_to(self._bounds or path) else None
        except (OSError, ValueError, RuntimeError):
            return None

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index: dict[str, list[Path]] = {}
        for path in self._files:
            index.setdefault(_folded(path.name), []).append(path)
            if path.suffix.lower() in PICTURE_SUFFIXES:
                index.setdefault(_folded(path.stem), []).append(path)
        return index


def table_entries(study: Study, table: Table, neighbours: Neighbours) -> list[Entry]:
    """One entry a row. A row whose picture or model is not found stays, and the user is told."""
    if holds_votes(table):
        raise PartiError(f"{table.name} holds picks or ratings, not designs. Import it with `parti picks`.")
    picture_columns = table.find(_PICTURE) or table.find(_PLAIN_PICTURE)
    model_columns = table.find(_MODEL)
    parameter_columns, measure_columns = _value_columns(table, picture_columns + model_columns)
    if not table.rows:
        raise PartiError(f"{table.name} has headings but no rows.")
    parameters = _values(study, table, parameter_columns, "in:")
    measures = _values(study, table, measure_columns, "out:")
    names, remarks = table.optional(_NAME), table.optional("description")
    manifest = Manifest.beside(neighbours.folder)
    missing: dict[str, list[int]] = {"picture": [], "model": []}
    entries = []
    for row, cells in enumerate(table.rows):
        written = [cells[column] for column in picture_columns if cells[column]]
        name = names[row] or (_file_stem(written[0]) if written else "")
        draft = Draft(
            name or str(row + 1),
            parameters=parameters[row],
            measures=measures[row],
            origin=Origin(source=table.name, remark=remarks[row]),
            named_by="user" if name else "row",
        )
        models = [cells[column] for column in model_columns if cells[column]]
        if restored := manifest.restore(study, draft):
            draft, models = restored, []
        found = {"picture": list(map(neighbours.find, written)), "model": list(map(neighbours.find, models))}
        for kind, paths in found.items():
            if None in paths:
                missing[kind].append(table.lines[row])
        if name and not picture_columns and (namesake := neighbours.find(name)) and kind_of(namesake):
            found["picture"] = [namesake]
        entries.append(Entry(draft, [path for paths in found.values() for path in paths if path]))
    for kind, lines in missing.items():
        if lines:
            notes.warning(
                "%s: the %s is missing for %d of %d rows (line %s). The rows are kept. Files are looked for "
                "beside the table; put them there and add it again.",
                *(table.name, kind, len(lines), len(table.rows), some(lines)),
            )
    return _numbered_apart(entries)


def some(items: Iterable[object]) -> str:
    """The first few of many, for a message."""
    listed = [str(item) for item in items]
    return ", ".join(listed[:_NUMBERS_IN_MESSAGE]) + (", ..." if len(listed) > _NUMBERS_IN_MESSAGE else "")


def holds_votes(table: Table) -> bool:
    """Whether the headings are those of picks or ratings."""
    if follows_convention(table):
        return False
    known = len(table.find("juror|criterion|name|rating|")) == len(table.headings)
    return len(table.find("shown|picked")) == 2 or (known and bool(table.find("rating")))


def _value_columns(table: Table, file_columns: list[int]) -> tuple[list[int], list[int]]:
    parameters, measures = table.find(_PARAMETER), table.find(_MEASURE)
    used = {*parameters, *measures, *file_columns, *table.find(f"{_NAME}|{_SPECIAL}")}
    others = [column for column in range(len(table.headings)) if column not in used]
    headings = some(table.headings[column] for column in others)
    if parameters or measures:
        if others:
            notes.warning("%s: columns without `in:` or `out:` were left out: %s.", table.name, headings)
        return parameters, measures
    if not file_columns and len(others) + len(table.find(_NAME)) < 2 and not table.find(_NAME):
        raise PartiError(
            f"{table.name} is not a table of designs: it has no `in:`, `out:`, `img` or `name` column."
        )
    if others:  # Design Explorer's own export drops the prefixes
        notes.warning(
            "%s has no `in:` or `out:` headings, so these are parameters: %s.", table.name, headings
        )
    return others, []


def _values(study: Study, table: Table, columns: list[int], prefix: str) -> list[dict[str, Value]]:
    rows: list[dict[str, Value]] = [{} for _ in table.rows]
    seen = set()
    for column in columns:
        heading = table.headings[column]
        name = re.sub(r"^(in|out)\s*[:：]\s*", "", heading, flags=re.IGNORECASE) or f"column {column + 1}"
        if name in seen:
            raise PartiError(f"{table.name} has two columns called '{heading}'. Rename one of them.")
        seen.add(name)
        values, unit = table.values(column, study.designs.units().get(prefix + name, ""))
        if unit:
            study.designs.set_units({prefix + name: unit})
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[name] = value
    return rows


def _numbered_apart(entries: list[Entry]) -> list[Entry]:
    """Rows that share a name but not their values are different designs, even where blanks hide it."""
    kinds: dict[str, dict[str, int]] = {}
    for place, entry in enumerate(entries):
        draft = entry.draft
        variants = kinds.setdefault(draft.name, {})
        copy = variants.setdefault(str((draft.parameters, draft.measures, entry.paths)), len(variants) + 1)
        if copy > 1:
            entries[place] = replace(entry, draft=replace(draft, name=f"{draft.name} ({copy})"))
    return entries


def _file_stem(cell: str) -> str:
    path = PureWindowsPath(unquote(re.split("[?#]", cell)[0]) if "://" in cell else cell)
    return path.stem if kind_of(Path(path.name)) else path.name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
