"""A volume as 64³ tiles at one scale, and tiles as one volume again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parti.buildings.volume import TILE, Volume, check_size
from parti.errors import PartiError


def split_tiles(volume: Volume) -> dict[tuple[int, ...], Volume]:
    """The tiles that hold material, by their place in the grid of tiles."""
    counts = [-(-side // TILE) for side in volume.labels.shape]
    tiles = ((index, volume.window(tuple(TILE * i for i in index))) for index in np.ndindex(*counts))
    return {index: tile for index, tile in tiles if tile.labels.any()}


def join_tiles(tiles: Sequence[Volume]) -> Volume:
    """The volume that the tiles' origins put together, trimmed to its material."""
    if not tiles:
        raise PartiError("There are no tiles to join.")
    pitch = tiles[0].pitch
    if not np.allclose([tile.pitch for tile in tiles], pitch):
        pitches = ", ".join(sorted({f"{tile.pitch:g} m" for tile in tiles}))
        raise PartiError(f"Tiles of different pitches ({pitches}) cannot be joined.")
    origins = np.array([tile.origin for tile in tiles])
    origin = origins.min(axis=0)
    places = (origins - origin) / pitch
    if np.abs(places - places.round()).max() > 0.01 or len(np.unique(places.round(), axis=0)) < len(tiles):
        raise PartiError("These tiles do not lie side by side on one grid, so they are not of one building.")
    starts = places.round().astype(np.int64)
    stops = starts + [tile.labels.shape for tile in tiles]
    shape = tuple(stops.max(axis=0).tolist())
    check_size(shape)
    labels = np.zeros(shape, np.uint8)
    for tile, start, stop in zip(tiles, starts, stops, strict=True):
        np.copyto(labels[tuple(map(slice, start, stop))], tile.labels, where=tile.labels > 0)
    return replace(tiles[0], labels=labels, origin=origin).trimmed()
