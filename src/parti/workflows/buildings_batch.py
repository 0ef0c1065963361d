"""Many building files at once: which files, what to call their results, and tiles and atlases on disk."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from parti.compute.atomic import write_atomically
from parti.errors import PartiError
from parti.geometry.read import MODEL_SUFFIXES, REFUSED
from parti.workflows.buildings import VOLUME_SUFFIXES, Reading, draw, load_volume, naming, save

if TYPE_CHECKING:
    from parti.buildings.volume import Volume

Result = TypeVar("Result")
BUILDING_SUFFIXES = (MODEL_SUFFIXES - {".json"}) | VOLUME_SUFFIXES | REFUSED.keys()


def files_in(paths: Sequence[Path], suffixes: frozenset[str] = BUILDING_SUFFIXES) -> list[Path]:
    """The files named, and those with one of `suffixes` anywhere inside the folders named."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in suffixes and file.is_file() and not file.name.startswith(".")
        ]
        if not inside:
            raise PartiError(
                f"{path} holds no files that end in {', '.join(sorted(suffixes - REFUSED.keys()))}."
            )
        files += inside
    return list(dict.fromkeys(files))


def for_each(
    work: Callable[[Path], Result], files: Sequence[Path], label: str
) -> tuple[dict[Path, Result], list[PartiError]]:
    """Each good file's result, and what was wrong with the others."""
    if len(files) == 1:  # the parallel map takes a tenth of a second to start
        try:
            return {files[0]: work(files[0])}, []
        except PartiError as error:
            return {}, [error]
    from parti.compute.parallel import parallel_map

    results = dict(zip(files, parallel_map(work, files, label), strict=True))
    problems = [result for result in results.values() if isinstance(result, PartiError)]
    return {file: result for file, result in results.items() if not isinstance(result, PartiError)}, problems


def targets(files: Sequence[Path], out: Path, suffixes: Sequence[str]) -> dict[Path, Path]:
    """Where each file's result goes: `out` itself for one file, else into that folder. No two clash."""
    if out.suffix and not out.is_dir():
        if out.suffix.lower() not in suffixes:
            raise PartiError(f"{out.name}: use the ending {' or '.join(suffixes)}, or name a folder.")
        if len(files) > 1:
            raise PartiError(f"{len(files)} files cannot all be saved as {out.name}. Give a folder with -o.")
        found = {files[0]: out}
    else:
        stems, seen, found = Counter(file.stem.casefold() for file in files), Counter[str](), {}
        for file in files:
            name = file.stem if stems[file.stem.casefold()] == 1 else file.name.replace(".", "-")
            seen[name.casefold()] += 1
            copy = seen[name.casefold()]
            found[file] = out / f"{name}{f' ({copy})' * (copy > 1)}{suffixes[0]}"
    if clash := {path.resolve() for path in files} & {path.resolve() for path in found.values()}:
        raise PartiError(
            f"{min(clash).name} would be overwritten by its own result. Give another place with -o."
        )
    return found


def save_tiles(
    volume: "Volume", folder: Path, name: str, *, atlases: bool, plain: bool = False
) -> list[Path]:
    """Write each 64³ tile that holds material as NAME_x_y_z.npz, or as an atlas."""
    from parti.buildings.atlas import atlas_bytes
    from parti.buildings.storage import volume_bytes
    from parti.buildings.tiles import split_tiles

    written = []
    for (x, y, z), tile in split_tiles(volume).items():
        written.append(folder / f"{name}_{x}_{y}_{z}{'.png' if atlases else '.npz'}")
        write_atomically(written[-1], atlas_bytes(tile, plain=plain) if atlases else volume_bytes(tile))
    return written


def join_files(paths: Sequence[Path], out: Path) -> "Volume":
    """Join tiles or their atlases, and save the whole."""
    from parti.buildings.tiles import join_tiles

    files = files_in(paths, frozenset({".npz", ".png"}))
    # A tile saved both ways counts once, as its .npz, which has labels even if the atlas is plain.
    once = {
        file.with_suffix(""): file for file in sorted(files, key=lambda file: file.suffix.lower() == ".npz")
    }
    (out,) = targets(files[:1], out, (".npz", ".vox")).values()
    whole = join_tiles([load_volume(file) for file in once.values()])
    save(whole, out)
    return whole


def save_atlas(path: Path, out: Path, reading: Reading, *, plain: bool = False) -> "Volume":
    """Write one atlas: of a 64³ volume as it is, and of anything else fitted to 64³."""
    from dataclasses import replace

    from parti.buildings.atlas import atlas_bytes
    from parti.buildings.pieces import fit_to_tile
    from parti.buildings.volume import TILE

    is_model = path.suffix.lower() in MODEL_SUFFIXES
    volume = load_volume(path, replace(reading, fit=is_model and reading.pitch is None))
    with naming(path):
        if max(volume.labels.shape) > TILE:
            if is_model:
                raise PartiError(
                    "At this pitch it needs several atlases: use `parti buildings tiles --atlases`."
                )
            volume = fit_to_tile(volume)
        write_atomically(out, atlas_bytes(volume.window((0, 0, 0)), plain=plain))
    return volume


def save_pictures(volume: "Volume", base: Path, views: tuple[str, ...]) -> list[Path]:
    """Write each picture beside `base`, with the picture's name after its own."""
    from parti.formats.pictures import encode

    written = []
    for name, picture in draw(volume, views).items():
        written.append(base.with_stem(f"{base.stem}-{name}"))
        write_atomically(written[-1], encode(picture, "png"))
    return written


def save_example(out: Path) -> None:
    """Write the example house as a model."""
    from parti.buildings.example import example_house
    from parti.geometry.write import write_scene

    write_atomically(out, write_scene(example_house(), out.suffix))
