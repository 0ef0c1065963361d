"""The user's footprint or massing and model, which designs inherit as their `setting`."""

import base64
import math
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import orjson

from parti.buildings.volume import Floats, Mask, check_size
from parti.errors import PartiError

VERSION = 1


@dataclass(frozen=True, eq=False)
class Site:
    """`form` is a footprint [x, y] or a solid [x, y, z] whose low corner is at `origin`."""

    form: Mask | None = None
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    model: Path | None = None  # instead of the shipped one
    digest: str = ""  # of that model's file, so that one trained again gives new designs

    def to_setting(self) -> str:
        """JSON, or "" if there is nothing to say."""
        data: dict[str, object] = {"model": str(self.model), "digest": self.digest} if self.model else {}
        if self.form is not None:
            packed = base64.b64encode(zlib.compress(np.packbits(self.form).tobytes())).decode()
            data |= {"form": packed, "shape": self.form.shape, "origin": self.origin.tolist()}
        return orjson.dumps({"version": VERSION, **data}).decode() if data else ""


@lru_cache(maxsize=4)
def site_of(setting: str) -> Site:
    """The site that `Site.to_setting` wrote."""
    if not setting:
        return Site()
    try:
        data, form = orjson.loads(setting), None
        if data["version"] != VERSION:
            raise PartiError(
                f"The building's setting has version {data['version']}; this Parti reads {VERSION}."
            )
        if "form" in data:
            check_size(shape := tuple(data["shape"]))
            bits = zlib.decompressobj().decompress(base64.b64decode(data["form"]), math.prod(shape) // 8 + 1)
            form = (
                np.unpackbits(np.frombuffer(bits, np.uint8))[: math.prod(shape)].reshape(shape).view(np.bool_)
            )
        origin = np.array(data.get("origin", [0, 0, 0]), np.float64).reshape(3)
        return Site(form, origin, Path(data["model"]) if "model" in data else None, data.get("digest", ""))
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise PartiError(f"The building's setting is not a footprint, massing or model ({error}).") from error
