"""Finding the files that a table's cells name, which were often written on another computer."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from parti.formats.pictures import PICTURE_SUFFIXES
from parti.workflows.adding.entries import kind_of
from parti.workflows.adding.folders import belongs_to_a_design

_Index = dict[str, list[Path]]


@dataclass
class Neighbours:
    """The files beside and below a table."""

    folder: Path
    files: Iterable[Path]
    bounds: Path | None
    given: bool = False  # the user added the whole folder, and not only the table

    def find(self, cell: str) -> Path | None:
        """The file at the path in the cell, else the one of that name beside or below the table."""
        if re.match(r"[a-z]{2,}://", cell, re.IGNORECASE):
            cell = unquote(urlsplit(cell.replace("[", "%5B").replace("]", "%5D")).path)
        elif not cell.startswith(("\\\\", "//")) and (path := self._at(cell.replace("\\", "/"))):
            return path  # a network path is never followed: Windows would send the user's credentials
        written = PureWindowsPath(cell)
        name, within = _folded(written.name), _folded(written.parent.name)
        places = [f"{within}/{name}", f"./{name}"]
        if within not in self._by_subfolder:  # if south/1.png is missing, north/1.png is not it
            places.append(name)
        namesakes = next(filter(None, map(self._by_name.get, places)), [])
        return namesakes[0] if len(namesakes) == 1 else None

    def called(self, name: str) -> list[Path]:
        """For a table with no picture column: the subfolder or the files that have a row's name."""
        if self.given:
            paths = self._by_subfolder.get(_folded(name)) or self._by_stem.get(_folded(name), [])
            if paths := list(filter(belongs_to_a_design, paths)):
                return paths
        return [path] if (path := self.find(name)) and kind_of(path) else []

    def _at(self, written: str) -> Path | None:
        try:
            path = (self.folder / written).resolve()
            return path if path.is_file() and path.is_relative_to(self.bounds or path) else None
        except (OSError, ValueError, RuntimeError):
            return None

    @cached_property
    def _by_name(self) -> _Index:
        def spellings(path: Path) -> list[str]:
            names = [path.name, path.stem] if path.suffix.lower() in PICTURE_SUFFIXES else [path.name]
            within = "." if path.parent == self.folder else path.parent.name
            return [*names, *(f"{within}/{name}" for name in names)]

        return self._index(spellings)

    @cached_property
    def _by_stem(self) -> _Index:
        return self._index(lambda path: [path.stem])

    @cached_property
    def _by_subfolder(self) -> _Index:
        depth = len(self.folder.parts)
        return self._index(lambda path: path.parts[depth:-1] if path.is_relative_to(self.folder) else ())

    def _index(self, keys: Callable[[Path], Iterable[str]]) -> _Index:
        self.files = list(self.files)
        index: _Index = {}
        for path in self.files:
            for key in set(map(_folded, keys(path))):
                index.setdefault(key, []).append(path)
        return index


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
