"""Finding a design by a name as someone typed it, or as a spreadsheet changed it."""

import difflib
import re
from functools import cached_property
from pathlib import PureWindowsPath

from parti.errors import PartiError
from parti.study.designs import clean_name
from parti.study.records import Design
from parti.study.store import Study

_SUGGESTION_LIMIT = 5_000  # comparing with more names than this would delay the message


class Names:
    """An exact name wins. Failing that: any letter case, a path or extension, or lost leading zeros."""

    def __init__(self, study: Study) -> None:
        self._designs = study.designs.all()
        self._exact = study.designs.aliases() | {design.name: design.id for design in self._designs}

    def id_of(self, name: str) -> int:
        """The id of the one design that `name` can mean."""
        if name in self._exact:
            return self._exact[name]
        if not name.strip():
            raise PartiError("The design's name is missing.")
        name = clean_name(name)
        path = PureWindowsPath(name)
        for form in (
            (name, path.name, path.stem) if re.fullmatch(r"\.[A-Za-z]\w{1,3}", path.suffix) else (name,)
        ):
            if form in self._exact:
                return self._exact[form]
            matches = self._loose.get(_loosely(form), [])
            if len({self._exact[match] for match in matches}) == 1:
                return self._exact[matches[0]]
            if matches:
                raise PartiError(f"'{name}' could be any of these designs: {', '.join(matches[:5])}.")
        close = (
            difflib.get_close_matches(name, self._exact, 1, 0.8)
            if len(self._exact) < _SUGGESTION_LIMIT
            else []
        )
        raise PartiError(
            f"The study has no design '{name}'." + (f" The nearest is '{close[0]}'." if close else "")
        )

    @cached_property
    def _loose(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._exact:
            index.setdefault(_loosely(name), []).append(name)
        for design in self._designs:  # "roof.png" may be "roof (2)", if "roof.jpg" came first
            source = clean_name(design.origin.source)
            if source.rpartition(".")[0] in (design.name, design.name.rpartition(" (")[0] or design.name):
                index.setdefault(_loosely(source), []).append(design.name)
        return index


def design_named(study: Study, name: str) -> Design:
    """The design with this name."""
    return study.designs.get(Names(study).id_of(name))


def _loosely(name: str) -> str:
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", name)
    return number[1] if number else name.casefold()
