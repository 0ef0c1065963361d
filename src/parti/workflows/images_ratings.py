"""Which picture has which rating: from a user's table, or from AVA as it is distributed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from statistics import fmean
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.formats.pictures import PICTURE_SUFFIXES
from parti.formats.tables import Table, read_table
from parti.formats.text import decode
from parti.study.records import LIKING
from parti.workflows.images_batch import find_pictures

_PICTURE_HEADINGS = ("image|img.*|picture|photo", r"path|file[ _]?(name)?", "name")
_RATING_HEADINGS = ("rating", "mean", "score")
_AVA_COLUMNS = 15  # index, picture, ten counts of votes, two tags, challenge
_NAMES_SHOWN = 10


@dataclass
class Rated:
    """The mean rating of each picture, and an error for each rating whose picture was not found."""

    criterion: str
    ratings: dict[Path, float] = field(default_factory=dict)
    problems: list[PartiError] = field(default_factory=list)


def read_ratings(path: Path, folder: Path, column: str | None, criterion: str | None) -> Rated:
    """A table with a column of picture names and one of ratings. Several rows for a picture are averaged."""
    table = read_table(path, expect=(*_PICTURE_HEADINGS, *_RATING_HEADINGS))
    names = table.text(_first_column(table, _PICTURE_HEADINGS, "the picture's name ('name' or 'image')"))
    if column is None and criterion and not table.find("criterion") and table.find(re.escape(criterion)):
        column = criterion  # or another column's ratings would pass under its name
    if column is None:
        ratings = table.numbers(
            _first_column(table, _RATING_HEADINGS, "the rating ('rating', or see --column)")
        )
    else:
        ratings = table.numbers(table.column(re.escape(column)))
    criteria = [name.casefold() or LIKING for name in table.optional("criterion")]
    chosen = _choose(table, criteria, criterion)
    rated = Rated(criterion or (column if column and not table.find("criterion") else chosen))
    pictures = _Pictures(folder, names)
    votes: dict[Path, list[float]] = defaultdict(list)
    unknown = set()
    for line, name, rating, asked in zip(table.lines, names, ratings, criteria, strict=True):
        if rating is not None and asked == chosen and name not in unknown:
            try:
                votes[pictures.named(name)].append(rating)
            except PartiError as error:
                unknown.add(name)
                rated.problems.append(PartiError(f"{table.name}, line {line}: {error}"))
    rated.ratings = {picture: fmean(given) for picture, given in votes.items()}
    return rated


def read_ava(path: Path, folder: Path, tags: Sequence[str], lists: Sequence[Path]) -> Rated:
    """The pictures of `AVA.txt` that have one of the tags and are in one of the `.jpgl` lists.

    With neither, the tag is Architecture. The tag "all" takes every picture.
    """
    rows = _whole_numbers(path, _AVA_COLUMNS)
    if lists:
        rows = rows[np.isin(rows[:, 1], np.concatenate([_whole_numbers(each, 1) for each in lists]))]
    if (tags or not lists) and "all" not in map(str.casefold, tags):
        wanted = _tag_numbers(path.with_name("tags.txt"), tags or ["Architecture"])
        rows = rows[np.isin(rows[:, 12:14], wanted).any(axis=1)]
    rows = rows[rows[:, 2:12].sum(axis=1) > 0]
    if len(rows) == 0:
        raise PartiError(f"{path.name} has no rated picture with these tags and lists. Try --tag all.")
    means = rows[:, 2:12] @ np.arange(1, 11) / rows[:, 2:12].sum(axis=1)
    by_number = {picture.stem: picture for picture in find_pictures(folder)[0]}
    numbers = [str(number) for number in rows[:, 1]]
    rated = Rated(LIKING)
    rated.ratings = {
        by_number[n]: float(mean) for n, mean in zip(numbers, means, strict=True) if n in by_number
    }
    if not rated.ratings:
        raise PartiError(f"None of AVA's pictures are in {folder}. Say where they are with --pictures.")
    if missing := [number for number in numbers if number not in by_number]:
        examples = ", ".join(missing[:_NAMES_SHOWN]) + (", …" if len(missing) > _NAMES_SHOWN else "")
        rated.problems.append(
            PartiError(f"{len(missing):,} of AVA's pictures are not in {folder}: {examples}")
        )
    return rated


class _Pictures:
    """Finds a picture under a folder by the end of its path, in any letter case, with or without a suffix."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder = folder
        self._homes: dict[str, set[str]] = defaultdict(set)  # the folders that the table gives each stem
        for given in map(PureWindowsPath, set(names)):
            if given.parent.name:
                self._homes[_loose(_stem(given))].add(_loose(given.parent.name))
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._known: dict[str, Path] = {}
        files, problems = find_pictures(folder)
        if not files and not any(map(self._as_written, names)):
            raise PartiError(f"{problems[0]} Say where they are with --pictures.")
        for path in files:
            self._by_stem[_loose(path.stem)].append(path)

    def named(self, name: str) -> Path:
        if name not in self._known:
            self._known[name] = self._find(name)
        return self._known[name]

    def _as_written(self, name: str) -> Path | None:
        """The file that a whole path names, which may lie outside the folder."""
        path = self._folder / name.replace("\\", "/")
        local = not PureWindowsPath(name).drive.startswith("\\")  # a table must not make us call a server
        return path if local and path.suffix.lower() in PICTURE_SUFFIXES and path.is_file() else None

    def _find(self, name: str) -> Path:
        if path := self._as_written(name):
            return path
        given = PureWindowsPath(name)
        stem, home = _stem(given), _loose(given.parent.name)
        found = self._by_stem.get(_loose(stem), [])
        if home and len(self._homes[_loose(stem)]) > 1:  # a lost south/view.png is not north/view.png
            found = [path for path in found if _loose(path.parent.name) == home]

        def likeness(path: Path) -> tuple[int, bool, bool]:
            pairs = zip(reversed(path.parent.parts), reversed(given.parent.parts), strict=False)
            folders = sum(_loose(ours) == _loose(theirs) for ours, theirs in pairs)
            return folders, path.stem == stem, path.suffix.lower() == given.suffix.lower()

        if not found:
            raise PartiError(f"there is no picture '{name}' in {self._folder}.")
        best = max(map(likeness, found))
        found = [path for path in found if likeness(path) == best]
        if len(found) > 1:
            raise PartiError(f"'{name}' could be {found[0]} or {found[1]}. Give its folder and suffix too.")
        return found[0]


def _stem(given: PureWindowsPath) -> str:
    return given.stem if given.suffix.lower() in PICTURE_SUFFIXES else given.name


def _loose(name: str) -> str:
    """Spreadsheets drop leading zeros, and macOS decomposes accents."""
    return name.lstrip("0") if name.isdigit() else normalize("NFC", name).casefold()


def _first_column(table: Table, patterns: Sequence[str], meaning: str) -> int:
    for pattern in patterns:
        if table.find(pattern):
            return table.column(pattern)
    raise PartiError(
        f"{table.name} has no column for {meaning}. It has: {', '.join(table.headings[:20])[:400]}."
    )


def _choose(table: Table, criteria: list[str], wanted: str | None) -> str:
    present = list(dict.fromkeys(criteria)) or [LIKING]
    if not table.find("criterion") or (wanted is None and len(present) == 1):
        return present[0]
    if (chosen := (wanted or LIKING).casefold()) not in present:
        raise PartiError(
            f"{table.name} has no ratings of {chosen}. Use --criterion with: {', '.join(present[:20])}."
        )
    return chosen


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        raise PartiError(f"{path}: there is no such file.")
    return decode(path.read_bytes(), path.name).splitlines()


def _whole_numbers(path: Path, columns: int) -> NDArray[np.int64]:
    rows = []
    for line, text in enumerate(_lines(path), 1):
        if cells := text.split():
            if len(cells) != columns or not all(cell.isdecimal() and len(cell) < 12 for cell in cells):
                raise PartiError(
                    f"{path.name}, line {line}: AVA has {columns} whole number(s) on each line here."
                )
            rows.append(list(map(int, cells)))
    return np.array(rows, np.int64).reshape(len(rows), columns)


def _tag_numbers(path: Path, tags: Sequence[str]) -> list[int]:
    pairs = (line.split(maxsplit=1) for line in _lines(path))
    known = {
        pair[1].strip().casefold(): int(pair[0]) for pair in pairs if len(pair) == 2 and pair[0].isdecimal()
    }
    if unknown := [tag for tag in tags if tag.casefold() not in known]:
        raise PartiError(f"{path.name} has no tag '{unknown[0]}'. Its tags are: {', '.join(sorted(known))}.")
    return [known[tag.casefold()] for tag in tags]
