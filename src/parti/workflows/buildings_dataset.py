"""A folder of buildings to the paper's three data sets. Each building is recorded as it is finished."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pathvalidate import sanitize_filename

from parti.buildings.atlas import atlas_bytes
from parti.buildings.cutaway import bare_stairs, cutaway, lidless
from parti.buildings.drawings import contact_sheet
from parti.buildings.pieces import SETS, cut_pieces
from parti.buildings.storage import read_volume, volume_bytes
from parti.buildings.volume import DEFAULT_PITCH, Volume
from parti.compute.atomic import write_atomically
from parti.compute.parallel import parallel_map
from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.formats.pictures import encode
from parti.formats.table_writing import write_table
from parti.workflows.buildings import Reading, load_volume, naming
from parti.workflows.buildings_batch import files_in

VERSION = 1
_SHEET_TILES = 48
_COLUMNS = ("set", "split", "building", "source", "volume", "atlas", "pitch", "x", "y", "z")


@dataclass(frozen=True)
class Tile:
    """One row of a data set's table. Paths are relative to its folder; x, y and z are the tile's origin."""

    set: str
    split: str
    building: str
    source: str
    volume: str
    atlas: str
    pitch: float
    x: float
    y: float
    z: float


def read_tiles(folder: Path) -> list[Tile]:
    """The tiles of a data set."""
    return [Tile(**tile) for record in _records(folder).values() for tile in record["tiles"]]


def training_sources(folder: Path) -> list[Path]:
    """The whole volumes of the buildings that a data set does not hold out; none if it is no data set."""
    paths = sorted((folder / "sources").glob("*.json")) if (folder / "dataset.json").is_file() else []
    return [path.with_suffix(".npz") for path in paths if _read_json(path)["split"] == "train"]


def build_dataset(
    paths: Sequence[Path], out: Path, reading: Reading, *, plain: bool = False, test_share: float = 0.2
) -> tuple[list[Tile], list[PartiError]]:
    """Cut the buildings that `out` does not hold yet. Returns all its tiles, and the bad files' errors."""
    files = [file for file in files_in(paths) if not file.resolve().is_relative_to(out.resolve())]
    if not files:
        raise PartiError(f"There are no buildings outside {out}. Keep the data set in a folder of its own.")
    reading = replace(reading, pitch=DEFAULT_PITCH if reading.pitch is None else reading.pitch)
    _agree(out, {"version": VERSION, "plain": plain} | asdict(reading))
    records, problems = _records(out), list[PartiError]()
    waiting: dict[str, Path] = {}
    for file in files:
        try:
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()[:10]
        except OSError as error:
            problems.append(PartiError(f"{file.name}: it cannot be opened ({error.strerror})."))
            continue
        if digest not in records and waiting.setdefault(digest, file) != file:
            notes.info("%s is a copy of %s, and was left out.", file.name, waiting[digest].name)

    def cut(digest: str) -> tuple[Volume, dict[str, list[Volume]]]:
        volume = load_volume(waiting[digest], replace(reading, fit=False))
        with naming(waiting[digest]):
            if not reading.fit and volume.pitch != reading.pitch:
                raise PartiError(
                    f"Its pitch is {volume.pitch:g} m, and the data set's is {reading.pitch:g} m."
                )
            return volume, cut_pieces(volume, fit=reading.fit)

    order = sorted(waiting)  # by content, so that names do not decide the split
    for digest, result in zip(order, parallel_map(cut, order, "Cutting buildings"), strict=True):
        if isinstance(result, PartiError):
            problems.append(result)
            continue
        split = _split(waiting[digest].stem.casefold(), records, test_share)
        _forget(out, records, waiting[digest])
        records[digest] = _store(out, waiting[digest], digest, split, *result, plain=plain)
    tiles = read_tiles(out)
    if waiting or not (out / "tiles.csv").exists() or _is_stale(out):
        _write_sheets(out, tiles)
        rows = [[getattr(tile, column) for column in _COLUMNS] for tile in tiles]
        write_atomically(out / "tiles.csv", write_table(_COLUMNS, rows, ".csv"))
    if not tiles and not problems:
        problems.append(
            PartiError("No tile holds a room or a stair. Use buildings with interiors, or a finer pitch.")
        )
    return tiles, problems


def _agree(out: Path, settings: dict[str, Any]) -> None:
    path = out / "dataset.json"
    if _records(out) and (earlier := _read_json(path)) != settings:
        changes = [
            f"{key} {earlier.get(key)}, not {value}"
            for key, value in settings.items()
            if earlier.get(key) != value
        ]
        raise PartiError(
            f"{out} was made with {'; '.join(changes)}. Use the same options, or another folder."
        )
    write_atomically(path, json.dumps(settings, indent=1).encode())


def _records(folder: Path) -> dict[str, Any]:
    return {path.stem[-10:]: _read_json(path) for path in sorted((folder / "sources").glob("*.json"))}


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise PartiError(f"{path} is damaged. Delete it, and run the command again.") from error


def _is_stale(out: Path) -> bool:
    """Whether a run was stopped between its last building and its table."""
    return any(
        path.stat().st_mtime > (out / "tiles.csv").stat().st_mtime for path in out.glob("sources/*.json")
    )


def _split(building: str, records: dict[str, Any], test_share: float) -> str:
    """Files of one name are one building, and a building never changes sides."""
    splits: dict[str, str] = {record["building"]: record["split"] for record in records.values()}
    due = list(splits.values()).count("test") + 0.5 < test_share * (len(splits) + 1)
    return splits.get(building, "test" if due and splits else "train")


def _forget(out: Path, records: dict[str, Any], file: Path) -> None:
    """Remove the tiles of an earlier version of this file."""
    for digest in [digest for digest, record in records.items() if record["path"] == str(file.resolve())]:
        del records[digest]
        for pattern in (f"sources/*-{digest}.*", *(f"{name}/*/*-{digest}-*.*" for name in SETS)):
            for path in out.glob(pattern):
                path.unlink()


def _store(
    out: Path,
    file: Path,
    digest: str,
    split: str,
    whole: Volume,
    pieces: dict[str, list[Volume]],
    *,
    plain: bool,
) -> dict[str, Any]:
    name, building, tiles = f"{sanitize_filename(file.stem)[:60]}-{digest}", file.stem.casefold(), []
    for kind, volumes in pieces.items():
        for number, volume in enumerate(volumes, 1):
            stem = f"{kind}/{split}/{name}-{number:03}"
            write_atomically(out / f"{stem}.npz", volume_bytes(volume))
            write_atomically(out / f"{stem}.png", atlas_bytes(volume, plain=plain))
            place = volume.pitch, *volume.origin.round(4).tolist()
            tiles.append(asdict(Tile(kind, split, building, file.name, f"{stem}.npz", f"{stem}.png", *place)))
    write_atomically(out / "sources" / f"{name}.npz", volume_bytes(whole))
    record = {
        "version": VERSION,
        "path": str(file.resolve()),
        "building": building,
        "split": split,
        "tiles": tiles,
    }
    write_atomically(out / "sources" / f"{name}.json", json.dumps(record, indent=1).encode())
    return record


def _write_sheets(out: Path, tiles: list[Tile]) -> None:
    for kind in SETS:
        draw = {"buildings": cutaway, "sequences": lidless, "circulation": bare_stairs}[kind]
        members = [tile for tile in tiles if tile.set == kind]
        count = min(len(members), _SHEET_TILES)
        shown, pictures = [members[index * len(members) // count] for index in range(count)], []
        for tile in track(shown, f"Drawing {kind}", count):
            volume = read_volume(out / tile.volume).trimmed()
            pictures.append(draw(volume, (240, 190)))
        if pictures:
            sheet = contact_sheet(pictures, [f"{tile.building} {tile.volume[-7:-4]}" for tile in shown])
            write_atomically(out / f"{kind}.jpg", encode(sheet, "jpeg"))
