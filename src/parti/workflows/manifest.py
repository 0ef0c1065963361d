"""`parti.json`: what an exported folder says about its designs beyond what Design Explorer's table can."""

from collections.abc import Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import orjson

from parti.errors import PartiError
from parti.formats.pictures import PICTURE_SUFFIXES
from parti.geometry.read import MODEL_SUFFIXES
from parti.study.records import Design, Draft, Origin
from parti.study.store import STORED_NAME, Study, content_digest, stored_suffix
from parti.workflows.buildings import VOLUME_SUFFIXES

MANIFEST_NAME = "parti.json"
FORMAT_VERSION = 1
_FILE_SUFFIXES = PICTURE_SUFFIXES | MODEL_SUFFIXES | set(VOLUME_SUFFIXES) | {".pdf"}


@dataclass(frozen=True)
class Manifest:
    """By design name: its origin and its files."""

    folder: Path
    designs: dict[str, Any]

    @classmethod
    def beside(cls, folder: Path) -> Self:
        """The manifest in a folder; an empty one if it has none."""
        path = folder / MANIFEST_NAME
        if not path.is_file():
            return cls(folder, {})
        try:
            content = orjson.loads(path.read_bytes())
            if content["version"] > FORMAT_VERSION:
                raise PartiError(f"{folder.name} was exported by a newer Parti. Update Parti to read it.")
            return cls(folder, dict(content["designs"]))
        except (ValueError, KeyError, TypeError) as error:
            raise PartiError(f"{path} is damaged. Delete it to add the table without it.") from error

    def record(self, design: Design, exported: dict[str, str]) -> None:
        """Note a design whose stored files were written under the names in `exported`."""
        self.designs[design.name] = {
            "origin": design.origin,
            "files": [[exported[stored], stored] for stored in design.files],
            "model": design.model and [exported[design.model], design.model],
        }

    def to_bytes(self) -> bytes:
        """The file's content."""
        return orjson.dumps({"version": FORMAT_VERSION, "designs": self.designs})

    def restore(self, study: Study, draft: Draft) -> Draft | None:
        """The draft with its origin and files. None unless they are all there, as they were exported."""
        try:
            record = self.designs[draft.name]
            origin = record["origin"]
            return replace(
                draft,
                origin=Origin(**{key: type(getattr(Origin(), key))(value) for key, value in origin.items()}),
                files=[self._put(study, _FILE_SUFFIXES, *pair) for pair in record["files"]],
                model=record["model"] and self._put(study, {".glb"}, *record["model"]),
            )
        except (KeyError, TypeError, ValueError, AttributeError, OSError):
            return None

    def _put(self, study: Study, suffixes: Set[str], exported: str, stored: str) -> str:
        # The digest must match, so a manifest cannot pull in a file whose content its author does not know.
        path = (self.folder / exported).resolve()
        if not (STORED_NAME.fullmatch(stored) and path.is_relative_to(self.folder.resolve())):
            raise ValueError(exported)
        if Path(stored).suffix not in suffixes or content_digest(data := path.read_bytes()) not in stored:
            raise ValueError(exported)
        return study.put(data, stored_suffix(stored))
