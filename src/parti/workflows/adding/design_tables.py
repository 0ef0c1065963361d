"""Tables of designs in Design Explorer's convention."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import Table, read_table
from parti.study.designs import MAX_NAME, clean_name
from parti.study.generator import Value
from parti.study.records import Draft, Origin
from parti.study.store import Study
from parti.workflows.adding.entries import Entry, kind_of
from parti.workflows.adding.neighbours import Neighbours
from parti.workflows.manifest import Manifest

_PARAMETER, _MEASURE = r"in\s*[:：].*", r"out\s*[:：].*"
_PICTURE, _MODEL, _NAME = r"img.*", r"three\s?d", "name"
_PLAIN_PICTURE = "image|picture"
_SPECIAL = "description|rating|scid|"  # the last choice is a column with no heading
_CONVENTION = (_PARAMETER, _MEASURE, _PICTURE, _MODEL)
_PICTURE_HEADING = r"img(?![_ -]?\d{3}|.*\.\w{3,4}$).*"  # not a cell such as IMG_0042.JPG
_NUMBERS_IN_MESSAGE = 5


def read_design_table(path: Path) -> Table:
    """A table that may be one of designs."""
    likely = (_PARAMETER, _MEASURE, _PICTURE_HEADING, _PLAIN_PICTURE, _MODEL, _NAME)
    return read_table(path, expect=(*likely, "description", "shown", "picked"))


def follows_convention(table: Table) -> bool:
    """Whether the headings mark this as a table of designs."""
    return bool(table.find("|".join(_CONVENTION)))


def names_pictures(table: Table) -> bool:
    """Whether the table says which picture is whose."""
    return bool(table.find(f"{_PICTURE}|{_PLAIN_PICTURE}"))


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
        files = [path for paths in found.values() for path in paths if path]
        if name and not picture_columns and not restored:
            files += [path for path in neighbours.called(name) if path not in files]
        entries.append(Entry(draft, files))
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
        known = study.designs.units().get(prefix + name, "")
        values, unit = table.values(column, known)
        if known and unit not in ("", known):
            raise PartiError(
                f"{table.name}: '{heading}' is in {unit}, but the study has it in {known}. "
                "Convert the column, or rename it."
            )
        if unit:
            study.designs.set_units({prefix + name: unit})
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[name] = value
    return rows


def _numbered_apart(entries: list[Entry]) -> list[Entry]:
    """Rows that share a name but not their values are different designs, even where blanks hide it."""
    names = [clean_name(entry.draft.name) for entry in entries]
    taken = set(names)
    copies: Counter[str] = Counter()
    numbered: dict[tuple[str, str], str] = {}
    for place, (name, entry) in enumerate(zip(names, entries, strict=True)):
        draft = entry.draft
        row = name, str((draft.parameters, draft.measures, entry.paths))
        while row not in numbered:
            copies[name] += 1
            unique = f"{name[: MAX_NAME - 12]} ({copies[name]})" if copies[name] > 1 else name
            if copies[name] == 1 or unique not in taken:
                numbered[row] = unique
                taken.add(unique)
        if numbered[row] != name:
            entries[place] = replace(entry, draft=replace(draft, name=numbered[row]))
    return entries


def _file_stem(cell: str) -> str:
    path = PureWindowsPath(unquote(re.split("[?#]", cell)[0]) if "://" in cell else cell)
    return path.stem if kind_of(Path(path.name)) else path.name
