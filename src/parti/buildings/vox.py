"""MagicaVoxel's .vox: models of up to 256³ voxels, placed by a scene graph. Like ours, its z is up."""

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.buildings.volume import MODEL_COLOURS, OTHER, Indices, Volume, check_size
from parti.errors import PartiError

_SIDE = 256
_MOST_NODES = 100_000
Properties = dict[str, str]
Node = tuple[bytes, Properties, list[int], Properties]  # kind, own properties, children or models, frame


def vox_bytes(volume: Volume) -> bytes:
    """A .vox file whose colour indices are the labels. Its root records the pitch and the origin."""
    models, nodes, count = b"", b"", 0
    for index in np.ndindex(*(-(-side // _SIDE) for side in volume.labels.shape)):
        block = volume.labels[tuple(slice(i * _SIDE, (i + 1) * _SIDE) for i in index)]
        voxels = np.column_stack([*np.nonzero(block), block[block > 0]]).astype(np.uint8)
        if len(voxels):
            models += _chunk(b"SIZE", _ints(*block.shape)) + _chunk(
                b"XYZI", _ints(len(voxels)) + voxels.tobytes()
            )
            centre = " ".join(str(i * _SIDE + side // 2) for i, side in zip(index, block.shape, strict=True))
            nodes += _transform(2 + 2 * count, {}, 0, {"_t": centre})
            nodes += _chunk(b"nSHP", _ints(3 + 2 * count, 0, 1, count, 0))
            count += 1
    place = " ".join(map(repr, [float(volume.pitch), *volume.origin.tolist()]))
    root = _transform(0, {"_name": f"Parti 1 {place} {int(volume.conservative)}"}, -1, {})
    group = _chunk(b"nGRP", _ints(1, 0, count, *range(2, 2 + 2 * count, 2)))
    palette = np.full((256, 4), 255, np.uint8)
    palette[:OTHER, :3] = MODEL_COLOURS[1:]
    body = models + root + group + nodes + _chunk(b"RGBA", palette.tobytes())
    return b"VOX " + _ints(150) + b"MAIN" + _ints(0, len(body)) + body


def read_vox(data: bytes) -> dict[str, NDArray[Any]]:
    """The arrays of a volume file. Only files that Parti wrote have labels, a pitch and an origin."""
    stream = BytesIO(data)
    if stream.read(4) != b"VOX ":
        raise PartiError("it is not a MagicaVoxel file.")
    if _take(stream, 4)[3] > len(data) - 20:
        raise PartiError("it is cut short.")
    sizes, models, nodes = [], [], dict[int, Node]()
    while kind := stream.read(4):
        chunk = BytesIO(stream.read(_take(stream, 2)[0]))
        if kind == b"SIZE":
            sizes.append(np.array(_take(chunk, 3)))
        elif kind == b"XYZI":
            models.append(np.frombuffer(chunk.read(4 * _take(chunk, 1)[0]), np.uint8).reshape(-1, 4))
        elif kind in (b"nTRN", b"nGRP", b"nSHP"):
            number, own = _take(chunk, 1)[0], _properties(chunk)
            if kind == b"nTRN":
                nodes[number] = kind, own, _take(chunk, 4)[:1], _properties(chunk)
            else:
                count = _take(chunk, 1)[0]
                nodes[number] = kind, own, _take(chunk, count if kind == b"nGRP" else 1), {}
    placed = list(_placed(nodes)) if nodes else [(0, np.eye(3, dtype=np.int64), sizes[0] // 2)]
    check_size((32 * sum(len(models[model]) for model, _, _ in placed),))
    # A model turns about the corner nearest its centre, so voxel centres are turned, doubled to stay whole.
    cells = [
        (2 * (models[model][:, :3] - sizes[model] // 2) + 1) @ turn.T // 2 + shift
        for model, turn, shift in placed
    ]
    if not sum(map(len, cells)):
        raise PartiError("it holds no voxels.")
    points = np.concatenate(cells)
    low = points.min(axis=0)
    shape = tuple((points.max(axis=0) - low + 1).tolist())
    check_size(shape)
    grid = np.zeros(shape, np.uint8)
    grid[tuple((points - low).T)] = np.concatenate([models[model][:, 3] for model, _, _ in placed])
    match nodes[0][1].get("_name", "").split() if nodes else []:
        case ["Parti", version, pitch, x, y, z, conservative]:
            origin = np.array([x, y, z], np.float64) + low * float(pitch)
            stated = {"version": int(version), "pitch": float(pitch), "conservative": conservative == "1"}
            labels = np.minimum(grid, OTHER)
            return {"labels": labels, "origin": origin} | {
                key: np.array(value) for key, value in stated.items()
            }
    return {"material": grid > 0}


def _placed(nodes: dict[int, Node]) -> Iterator[tuple[int, Indices, Indices]]:
    """Each visible model with its rotation and translation."""
    waiting = [(0, np.eye(3, dtype=np.int64), np.zeros(3, np.int64))]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        number, turn, shift = waiting.pop()
        kind, own, children, frame = nodes[number]
        if kind == b"nSHP":
            yield children[0], turn, shift
        elif own.get("_hidden") != "1":
            shift = shift + turn @ np.array(frame.get("_t", "0 0 0").split(), np.int64)
            bits = int(frame.get("_r", "4"))
            first, second = bits & 3, bits >> 2 & 3
            signs = np.array([[1 - 2 * (bits >> bit & 1)] for bit in (4, 5, 6)])
            turn = turn @ (np.eye(3, dtype=np.int64)[[first, second, 3 - first - second]] * signs)
            waiting += [(child, turn, shift) for child in children]
    raise PartiError(f"its scene loops, or has more than {_MOST_NODES:,} objects.")


def _ints(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _take(stream: BytesIO, count: int) -> list[int]:
    return list(struct.unpack(f"<{count}i", stream.read(4 * count)))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return kind + _ints(len(content), 0) + content


def _properties(stream: BytesIO) -> Properties:
    texts = [
        stream.read(_take(stream, 1)[0]).decode(errors="replace") for _ in range(2 * _take(stream, 1)[0])
    ]
    return dict(zip(texts[::2], texts[1::2], strict=True))


def _transform(number: int, own: Properties, layer: int, frame: Properties) -> bytes:
    def packed(properties: Properties) -> bytes:
        texts = [text.encode() for pair in properties.items() for text in pair]
        return _ints(len(properties)) + b"".join(_ints(len(text)) + text for text in texts)

    return _chunk(b"nTRN", _ints(number) + packed(own) + _ints(number + 1, -1, layer, 1) + packed(frame))
