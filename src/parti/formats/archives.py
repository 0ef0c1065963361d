"""Zip files, unpacked only inside the folder given and only up to a size."""

import shutil
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from pathvalidate import sanitize_filename

from parti.errors import PartiError
from parti.formats.text import decode

MAX_BYTES = 50_000_000_000
MAX_FILES = 500_000
MAX_EXPANSION = 200  # models and tables shrink about tenfold, zip bombs a thousandfold
_SMALL = 50_000_000
_UTF8_NAMES = 0x800
_NAME_ENCODINGS = ("utf_8", "cp850", "gb18030", "cp866")  # Windows zips names in its DOS code page
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def check_expansion(path: Path, limit: int = MAX_BYTES) -> None:
    """Refuse a zip, or a format that is one, whose contents are absurdly large. Other files pass."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except _DAMAGE:  # whoever reads it next names the cause
        return
    size = sum(member.file_size for member in members)
    if len(members) > MAX_FILES or size > min(limit, max(_SMALL, MAX_EXPANSION * path.stat().st_size)):
        raise PartiError(
            f"{path.name} would unpack to {len(members):,} files and {size / 1e6:,.0f} MB. The limits are "
            f"{MAX_FILES:,} files, {limit / 1e9:g} GB and {MAX_EXPANSION} times its own size."
        )


def unpack(path: Path, folder: Path) -> list[PartiError]:
    """Unpack into `folder`, and return what was wrong with the members that were left out."""
    check_expansion(path)
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGE as error:
        raise PartiError(f"{path.name} is damaged, or not a zip file.") from error
    problems = []
    with archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        if sum(member.file_size for member in members) > shutil.disk_usage(folder).free:
            raise PartiError(f"{path.name}: there is not enough room on the disk to unpack it.")
        for member, name in zip(members, _names(members, path), strict=True):
            try:
                with archive.open(member) as source, place_inside(folder, name).open("xb") as target:
                    shutil.copyfileobj(source, target)
            except _DAMAGE as error:
                cause = "it is locked by a password" if member.flag_bits & 1 else str(error)
                problems.append(PartiError(f"{path.name}: {name} was left out: {cause}."))
    return problems


def _names(members: list[zipfile.ZipInfo], path: Path) -> list[str]:
    """Windows and macOS write names in their own encoding without saying so."""
    names = [member.filename for member in members]
    unmarked = {
        row: member.orig_filename.replace("\n", " ")
        for row, member in enumerate(members)
        if not member.flag_bits & _UTF8_NAMES
        and member.filename == zipfile.ZipInfo(member.orig_filename).filename  # else a Unicode field gave it
    }
    raw = "\n".join(unmarked.values()).encode("cp437")
    for row, name in zip(unmarked, decode(raw, path.name, _NAME_ENCODINGS).split("\n"), strict=False):
        names[row] = name
    return names


def place_inside(folder: Path, name: str) -> Path:
    """A free, safe place in `folder` for a file that came with this relative path."""
    inner = PureWindowsPath(name)  # takes both kinds of slash
    if not inner.parts or inner.anchor or ".." in inner.parts:
        raise ValueError("its path leads outside its folder")
    target = first = folder.joinpath(*(sanitize_filename(part, "_") or "_" for part in inner.parts))
    target.parent.mkdir(parents=True, exist_ok=True)
    copy = 1
    while target.exists():
        copy += 1
        target = first.with_stem(f"{first.stem} ({copy})")
    return target
