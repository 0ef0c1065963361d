"""Running measures and the embedding over many picture files, past bad ones, with each result cached."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes, track
from parti.errors import ModelUnavailableError, PartiError
from parti.formats.pictures import PICTURE_SUFFIXES, read_picture
from parti.images import embedding
from parti.images.preparation import Options, prepare
from parti.workflows.images_cache import Cache

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Step = Literal["quick", "embedding", "phr2"]
_LABELS = {"quick": "Measuring pictures", "embedding": "Looking at pictures", "phr2": "SAM and depth"}


@dataclass
class Computed:
    """What the steps gave for the files that could be read, in order, and what was wrong with the others."""

    paths: list[Path] = field(default_factory=list)
    digests: list[bytes] = field(default_factory=list)
    measures: list[dict[str, float]] = field(default_factory=list)
    embeddings: list[NDArray[np.float16]] = field(default_factory=list)
    problems: list[PartiError] = field(default_factory=list)


def find_pictures(paths: Paths) -> tuple[list[Path], list[PartiError]]:
    """The files named, and the pictures at any depth in the folders named, each once."""
    files: list[Path] = []
    problems: list[PartiError] = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        if path.is_file():
            files.append(path)
        elif not path.is_dir():
            problems.append(PartiError(f"{path}: there is no such file or folder."))
        elif found := list(_walk(path, problems)):
            files += found
        else:
            problems.append(PartiError(f"{path}: the folder holds no pictures."))
    return list(dict.fromkeys(files)), problems


def versions(steps: Iterable[Step]) -> dict[str, int]:
    """The version of each step's definitions."""
    return {step: _module(step).VERSION for step in steps}


def compute(files: Sequence[Path], steps: Sequence[Step], options: Options) -> Computed:
    """Run the steps on each file. Files with the same bytes are worked on once."""
    digests = dict(zip(files, parallel_map(_digest, files, "Reading files"), strict=True))
    waiting = {digest: path for path, digest in digests.items() if isinstance(digest, bytes)}
    results: dict[Step, dict[bytes, bytes]] = {}
    failures: dict[bytes, str] = {}
    with closing(Cache()) as cache:
        for step in steps:
            key = f"{step} {_module(step).VERSION} {options}"
            done = results[step] = {d: value for d in waiting if (value := cache.get(d, key)) is not None}
            missing = {digest: path for digest, path in waiting.items() if digest not in done}
            for digest, result in zip(missing, _run(step, list(missing.values()), options), strict=True):
                if isinstance(result, PartiError):
                    failures[digest] = str(result).removeprefix(f"{waiting.pop(digest).name}: ")
                else:
                    cache.put(digest, key, result)
                    done[digest] = result
    computed = Computed()
    for path, found in digests.items():
        if isinstance(found, PartiError) or found in failures:
            cause = found if isinstance(found, PartiError) else failures[found]
            computed.problems.append(PartiError(f"{path}: {cause}"))
        else:
            _record(computed, path, found, {step: done[found] for step, done in results.items()})
    return computed


def _record(computed: Computed, path: Path, digest: bytes, results: dict[Step, bytes]) -> None:
    computed.paths.append(path)
    computed.digests.append(digest)
    computed.measures.append({})
    for step, result in results.items():
        if step == "embedding":
            computed.embeddings.append(np.frombuffer(result, np.float16))
        else:
            names = (measure.name for measure in _module(step).MEASURES)
            computed.measures[-1].update(zip(names, np.frombuffer(result).tolist(), strict=True))


def _run(step: Step, files: list[Path], options: Options) -> Iterator[bytes | PartiError]:
    if not files:
        return
    work = partial(_run_one, step, options)
    if step == "phr2":  # one picture at a time: each fills every core, and gigabytes of memory
        minutes = max(1, round(_module(step).estimate_seconds(len(files)) / 60))
        notes.info("SAM and depth take about %d min for %d picture(s).", minutes, len(files))
        yield from map(partial(_attempt, work), track(files, _LABELS[step], len(files)))
    else:
        with embedding.one_thread_each() if step == "embedding" and len(files) > 1 else nullcontext():
            for result in parallel_map(work, files, _LABELS[step]):
                if isinstance(result, ModelUnavailableError):
                    raise result
                yield result


def _attempt(work: Callable[[Path], bytes], path: Path) -> bytes | PartiError:
    try:
        return work(path)
    except ModelUnavailableError:
        raise
    except PartiError as error:
        return error


def _run_one(step: Step, options: Options, path: Path) -> bytes:
    module = _module(step)
    picture: Image = read_picture(path, module.WORKING_SIZE)
    if step == "embedding":
        return embedding.embed([prepare(picture, options)[0]]).astype(np.float16).tobytes()
    values = (
        module.measure(picture, options) if step == "quick" else module.measure(*prepare(picture, options))
    )
    return np.array([values[measure.name] for measure in module.MEASURES], np.float64).tobytes()


def _module(step: Step) -> Any:
    if step == "embedding":
        return embedding
    from parti.images import phr2, quick

    return quick if step == "quick" else phr2


def _digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise PartiError(f"{error.strerror or error}.") from error


def _walk(folder: Path, problems: list[PartiError]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        problems.append(PartiError(f"{error.filename}: {error.strerror}."))

    def shown(names: list[str]) -> list[str]:
        visible = (name for name in names if not name.startswith((".", "__MACOSX")))
        return sorted(visible, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name.casefold()))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = shown(folders)
        paths = (Path(parent, name) for name in shown(names))
        yield from (path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES and path.is_file())
