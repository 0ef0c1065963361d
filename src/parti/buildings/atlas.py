"""The paper's encoding: 64³ voxels as 512 × 512 pixels.

The 64 levels lie in 8 rows of 8, the lowest at the top left. Each reads as a plan: x right, y up.
"""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from parti.buildings.volume import DEFAULT_PITCH, OTHER, PAPER_COLOURS, TILE, Labels, Volume, check_pitch
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.pictures import read_picture

SIDE = 512
_ROW = SIDE // TILE
_KEY = "parti-volume"


def to_atlas(labels: Labels, *, plain: bool = False) -> NDArray[np.uint8]:
    """RGB pixels, (512, 512, 3). A `plain` atlas is white wherever there is material."""
    if labels.shape != (TILE,) * 3:
        raise PartiError(f"An atlas holds 64 × 64 × 64 voxels, not {' × '.join(map(str, labels.shape))}.")
    levels = labels[:, ::-1].T.reshape(_ROW, _ROW, TILE, TILE).swapaxes(1, 2).reshape(SIDE, SIDE)
    return np.take(PAPER_COLOURS, OTHER * (levels > 0) if plain else levels, axis=0)


def from_atlas(pixels: NDArray[np.uint8]) -> Labels:
    """The label whose colour is nearest to each pixel, so that a generated atlas decodes too."""
    colours = PAPER_COLOURS.astype(np.float32)
    levels = ((colours**2).sum(axis=1) - 2 * pixels.astype(np.float32) @ colours.T).argmin(axis=2)
    labels = levels.reshape(_ROW, TILE, _ROW, TILE).swapaxes(1, 2).reshape((TILE,) * 3).T[:, ::-1]
    return np.ascontiguousarray(labels, np.uint8)


def atlas_bytes(volume: Volume, *, plain: bool = False) -> bytes:
    """A PNG file that also records the pitch and the origin."""
    place = {"pitch": volume.pitch, "origin": volume.origin.tolist(), "conservative": volume.conservative}
    info = PngImagePlugin.PngInfo()
    info.add_text(_KEY, json.dumps({"version": 1} | place))
    buffer = BytesIO()
    Image.fromarray(to_atlas(volume.labels, plain=plain)).save(buffer, "png", pnginfo=info, compress_level=3)
    return buffer.getvalue()


def read_atlas(path: Path, pitch: float | None = None) -> Volume:
    """The volume in an atlas. `pitch` serves a picture that records none."""
    picture = read_picture(path).convert("RGB")
    if picture.size != (SIDE, SIDE):
        raise PartiError(
            f"{path.name}: an atlas has 512 × 512 pixels, not {picture.width} × {picture.height}."
        )
    labels = from_atlas(np.asarray(picture))
    with Image.open(path) as stored:
        text = stored.info.get(_KEY)
    if text is None:
        if pitch is None:
            pitch = DEFAULT_PITCH
            notes.info(
                "%s states no pitch, so %g m was assumed. Give another with --pitch.", path.name, pitch
            )
        check_pitch(pitch)
        return Volume(labels, pitch)
    try:
        place = json.loads(text)
        check_pitch(place["pitch"])
        origin = np.array(place["origin"], np.float64).reshape(3)
        return Volume(labels, place["pitch"], origin, bool(place["conservative"]))
    except (ValueError, LookupError, TypeError, PartiError) as error:
        raise PartiError(f"{path.name}: its record of the pitch and the origin is damaged.") from error
