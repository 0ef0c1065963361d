"""A study: one movable folder, with a SQLite file and the pictures and models that it names."""

import hashlib
import re
from os import PathLike
from pathlib import Path
from typing import Self

from parti.compute.atomic import write_atomically
from parti.errors import PartiError
from parti.study.database import Database
from parti.study.designs import Designs
from parti.study.jury import Jury
from parti.study.measured import Measured
from parti.study.votes import Votes

DATABASE_NAME = "study.sqlite"
STORED_NAME = re.compile(r"files/[0-9a-f]{2}/[0-9a-f]{24}(\.[a-z0-9]{1,10}){1,2}")


class Study:
    """The designs, what was measured of them, the jury and its votes. Threads may share one."""

    def __init__(self, folder: str | PathLike[str], *, create: bool = False) -> None:
        """Open the study in `folder`; with `create`, start one there if there is none."""
        self.folder = Path(folder).expanduser().resolve()
        if self.folder.name == DATABASE_NAME:
            self.folder = self.folder.parent
        if self.folder.is_file():
            raise PartiError(f"{folder} is a file, but a study is a folder. The study's name comes first.")
        if not create and not is_study(self.folder):
            raise PartiError(f"There is no study at {folder}. `parti add` starts one.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._database = Database(self.folder / DATABASE_NAME)
        self.transaction = self._database.transaction
        self.designs = Designs(self._database)
        self.measured = Measured(self._database)
        self.jury = Jury(self._database)
        self.votes = Votes(self._database)

    @property
    def name(self) -> str:
        """The folder's name."""
        return self.folder.name

    @property
    def cache(self) -> Path:
        """A folder for thumbnails and unpacked zips, which may be deleted at any time."""
        (self.folder / "cache").mkdir(exist_ok=True)
        return self.folder / "cache"

    def put(self, data: bytes, suffix: str) -> str:
        """Keep a picture or file under a name made from its content, and return its relative path."""
        digest = content_digest(data)
        relative = f"files/{digest[:2]}/{digest}{suffix.lower()}"
        path = self.path(relative)
        if not path.is_file() or path.stat().st_size != len(data):
            try:
                write_atomically(path, data)
            except PermissionError:  # on Windows, when another thread has just stored and opened the same
                if not path.is_file() or path.stat().st_size != len(data):
                    raise
        return relative

    def path(self, relative: str) -> Path:
        """Where one of the study's pictures or files is now."""
        if not STORED_NAME.fullmatch(relative):
            raise PartiError(f"The study names a file outside its folder: {relative}.")
        return self.folder / relative

    def close(self) -> None:
        """Let go of the folder."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"


def is_study(folder: Path) -> bool:
    """Whether `folder` holds a study."""
    return (folder / DATABASE_NAME).is_file()


def content_digest(data: bytes) -> str:
    """The name that a study gives this content."""
    return hashlib.sha256(data).hexdigest()[:24]


def stored_suffix(relative: str) -> str:
    """The whole suffix of a stored file, such as ".forces.glb"."""
    return relative[relative.index(".") :]
